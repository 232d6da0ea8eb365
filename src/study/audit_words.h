/* What an audit's result says in words. */
#ifndef EMO_STUDY_AUDIT_WORDS_H
#define EMO_STUDY_AUDIT_WORDS_H

#include "study/audit_state.h"
#include "study/audit_verdicts.h"

/* A new object: {value, low, high}. */
json_t *estimate_json(estimate measured);

/* The same with {verdict, reason, explanation, more_rows}. */
json_t *finding_json(finding judged);

/* "+1.2 points (+0.4 to +2.0)", for g_free. */
char *change_text(estimate change);

/* A new array of sentences on what limits the result. */
json_t *caveats_json(const audit_state *state);

#endif
