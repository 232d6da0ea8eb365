/* From a transfer's finished fits to its numbers. */
#ifndef EMO_STUDY_TRANSFER_SCORES_H
#define EMO_STUDY_TRANSFER_SCORES_H

#include "stats/interval.h"
#include "study/transfer/transfer_state.h"

/* One method, on one pair or as the mean over all pairs. */
typedef struct transfer_score {
    estimate micro_f1;
    estimate gain; /* over the baseline */
    estimate over_constant;
    double macro_f1;
    size_t collapsed; /* fits that gave every text one answer */
} transfer_score;

typedef struct transfer_scores {
    double constant_f1, constant_macro_f1;
    transfer_score methods[METHOD_COUNT];
} transfer_scores;

/* `out` receives [pairs + 1], released with free(). The last is the mean of the pairs that ran. */
emo_status transfer_score_pairs(const transfer_state *state, transfer_scores **out,
                                emo_error *error);

#endif
