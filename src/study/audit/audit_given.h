/* The part of an audit that scores a classifier which exists already. Nothing is trained, so there
 * is one method, the baseline, and no gap. */
#ifndef EMO_STUDY_AUDIT_GIVEN_H
#define EMO_STUDY_AUDIT_GIVEN_H

#include "study/audit/audit_state.h"

/* Fills in `state`, which has `whole` and `given`. */
emo_status audit_given_score(audit_state *state, audit_details **details, emo_error *error);

#endif
