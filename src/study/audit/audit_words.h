/* What an audit's result says in words. */
#ifndef EMO_STUDY_AUDIT_WORDS_H
#define EMO_STUDY_AUDIT_WORDS_H

#include "study/audit/audit_state.h"
#include "study/audit/audit_verdicts.h"

/* A new object: {value, low, high, verdict, reason, explanation, more_rows}. */
json_t *finding_json(finding judged);

/* A new array of sentences on what limits the result. */
json_t *caveats_json(const audit_state *state);

#endif
