/* One method's part of an audit's result. */
#ifndef EMO_STUDY_AUDIT_METHOD_RESULT_H
#define EMO_STUDY_AUDIT_METHOD_RESULT_H

#include "study/audit/audit_state.h"

/* A new object. */
json_t *method_result_json(const audit_state *state, size_t method_index);

#endif
