/* Which rows and labels each pair of corpora trains and tests on (Wegge, Topic Bias in Emotion
 * Classification, 3.3, after Bostan and Klinger 2018).
 *
 * The corpora's rows, texts and units are numbered one corpus after another, each in its canonical
 * order. */
#ifndef EMO_STUDY_TRANSFER_PLAN_H
#define EMO_STUDY_TRANSFER_PLAN_H

#include "study/fits/fit.h"
#include "study/transfer/transfer.h"

typedef struct corpus_start {
    size_t row, text, unit;
} corpus_start;

typedef struct transfer_pair {
    size_t source, tested_on;   /* the target */
    int labels;                 /* that the two share */
    int *in_source, *in_target; /* [labels]: each one's place among a corpus's own */
    const char *skipped;        /* why the pair cannot be run, or NULL */

    task_kind learnt; /* TASK_MULTI, one yes or no for each label, if either corpus is */
    float *truth;     /* [plan->rows, labels]; zero for the other corpora */
    sample tested;    /* the truth, as the target's kind of label */
    fit_rows rows;
    int32_t *lists;     /* what `rows` points into */
    size_t shared_rows; /* the source's, left out since the target has their text too */
} transfer_pair;

typedef struct transfer_plan {
    const transfer_corpus *corpora; /* borrowed */
    size_t count;
    corpus_start starts[MOST_CORPORA + 1];
    size_t rows;
    const char **texts;
    uint64_t *wordings;       /* for each text; alike if they differ only in case and spacing */
    int32_t *text_of, *units; /* [rows] */

    size_t pair_count;
    transfer_pair *pairs; /* by source, then by target */
} transfer_plan;

/* Fails if no pair can be run. */
emo_status transfer_plan_new(const transfer_request *request, transfer_plan **out,
                             emo_error *error);
void transfer_plan_free(transfer_plan *plan);
DEFINE_AUTO(transfer_plan)

#endif
