/* An audit's result as JSON, in the shape that docs/results.md gives. */
#ifndef EMO_STUDY_AUDIT_RESULT_H
#define EMO_STUDY_AUDIT_RESULT_H

#include "study/audit/audit_state.h"

enum { AUDIT_FORMAT = 1 };

#define RATING_SCORE "variance explained"

/* What is known before any classifier has answered: the corpus, its topics and their labels. */
void audit_result_start(const audit_subject *whole, json_t *result);

void audit_result_finish(const audit_state *state, json_t *result);

#endif
