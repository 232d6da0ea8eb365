/* All that one transfer holds. */
#ifndef EMO_STUDY_TRANSFER_STATE_H
#define EMO_STUDY_TRANSFER_STATE_H

#include "study/fits/runner.h"
#include "study/fixes/method.h"
#include "study/transfer/transfer_plan.h"

typedef struct transfer_state {
    const settings *options;
    method_list methods;
    size_t seeds;
    transfer_plan *plan;
    classifier *model;
    float *embeddings; /* of all texts, for a frozen classifier */
    size_t cut;        /* texts too long for the classifier */
    classifier_inputs *inputs;
    topic_set *topics[MOST_CORPORA]; /* NULL if no fix is tried */
    method_setup setups[MOST_CORPORA][METHOD_COUNT];

    fit_material *materials; /* [pairs that are run, methods] */
    fit *fits;               /* [pairs that are run, methods, seeds] */
    size_t fit_count;
    finished_fits *finished;
} transfer_state;

/* Scores the finished fits, and adds all that docs/transfer.md lists to `result`. */
emo_status transfer_result_write(const transfer_state *state, json_t *result, emo_error *error);

#endif
