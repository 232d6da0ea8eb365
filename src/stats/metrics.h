/* How good a classifier's answers are. Scores are points from 0 to 100, as scikit-learn gives them
 * with zero_division=0. */
#ifndef EMO_STATS_METRICS_H
#define EMO_STATS_METRICS_H

#include <stdint.h>

#include "base/memory.h"
#include "base/task.h"

/* True labels beside decided answers: one-hot, 0 or 1 (not probabilities), or ratings. */
typedef struct answer_sheet {
    task_kind task;
    size_t rows;
    int labels;
    const float *truth, *answers; /* [rows, labels] */
    const int32_t *picked;        /* optional: the `rows` rows to score, out of larger tables */
} answer_sheet;

/* Where the sheet's i-th row starts in its tables. */
static inline size_t sheet_offset(const answer_sheet *sheet, size_t i) {
    return (sheet->picked ? (size_t)sheet->picked[i] : i) * (size_t)sheet->labels;
}

/* The place of the greatest value; the first of equals. */
int argmax(const float *values, int count);

typedef struct label_metrics {
    double precision, recall, f1; /* NaN for ratings */
    size_t support;               /* rows that have the label */
    double rmse, r;               /* ratings only, in their own unit; r is NaN without spread */
} label_metrics;

typedef struct metrics {
    label_metrics *per_label;                       /* [labels] */
    double micro_precision, micro_recall, micro_f1; /* these five are NaN for ratings */
    double macro_f1;   /* over the labels that occur in the truth or in the answers */
    double accuracy;   /* rows whose whole answer is right */
    double rmse, r;    /* ratings only: over all cells; the mean over labels that have one */
    size_t *confusion; /* [true label, answer] for TASK_SINGLE, else NULL */
} metrics;

emo_status metrics_new(const answer_sheet *sheet, metrics **out, emo_error *error);
void metrics_free(metrics *scores);
DEFINE_AUTO(metrics)

/* The one answer that scores best when given to every row: the commonest label, the label set with
 * the highest micro-F1, or the mean ratings. It fills a table that can stand as the sheet's
 * `answers`, which are not read. */
emo_status constant_answers_new(const answer_sheet *sheet, float **out, emo_error *error);

/* The metrics of that answer. */
emo_status constant_metrics_new(const answer_sheet *sheet, metrics **out, emo_error *error);

#endif
