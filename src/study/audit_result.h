/* An audit's result as JSON, in the shape that docs/results.md gives. */
#ifndef EMO_STUDY_AUDIT_RESULT_H
#define EMO_STUDY_AUDIT_RESULT_H

#include "study/audit_state.h"

void audit_result_write(const audit_state *state, json_t *result);

#endif
