/* Counting and listing the answers that were tidied or could not be used. */
#ifndef EMO_STUDY_ANSWER_TALLY_H
#define EMO_STUDY_ANSWER_TALLY_H

#include "study/audit/given/given_answers.h"

typedef struct answer_tally answer_tally;

answer_tally *answer_tally_new(void);
void answer_tally_free(answer_tally *self);
DEFINE_AUTO(answer_tally)

/* `written` is read only if the answer cannot be used. `number` is its row's, as users count. */
void answer_tally_add(answer_tally *self, answer_state state, const char *written, size_t number);

/* Completes the account and the caveats of `answers`, or fails if too few can be used. */
emo_status answer_tally_settle(answer_tally *self, const corpus *data, given_answers *answers,
                               emo_error *error);

#endif
