/* The answers of a classifier that exists already, from --predictions or --model. */
#ifndef EMO_STUDY_GIVEN_ANSWERS_H
#define EMO_STUDY_GIVEN_ANSWERS_H

#include "study/audit/given/answer_reader.h"

typedef struct given_answers {
    float *values;        /* [rows, labels] in input order, like the corpus's own; 0 if unusable */
    answer_state *states; /* [rows] */
    int32_t *order;       /* the corpus's, with rows that tie sorted by their answers */
    size_t cut;           /* texts that were too long for the model */
    bool in_sample;       /* the model was trained on too many of the rows to rule reliance out */

    json_t *classifier, *account; /* the result's `classifier` and `predictions` */
    json_t *caveats;
} given_answers;

static inline bool answers_are_given(const settings *options) {
    return options->model || options->reading.predictions;
}

/* Refuses options that contradict auditing such a classifier, or that need one. */
emo_status given_answers_check_options(const settings *options, emo_error *error);

/* Fails if under half of the answers can be used, since then they mean something else. */
emo_status given_answers_new(const settings *options, const corpus *data, const progress *listener,
                             given_answers **out, emo_error *error);
void given_answers_free(given_answers *self);
DEFINE_AUTO(given_answers)

#endif
