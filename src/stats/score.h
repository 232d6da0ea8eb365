/* The audit's one score, in points: micro-F1, which for single labels is accuracy, or for
 * ratings the share of the whole sample's variance that is explained. That is below 0 for answers
 * worse than the mean. */
#ifndef EMO_STATS_SCORE_H
#define EMO_STATS_SCORE_H

#include "stats/interval.h"
#include "stats/metrics.h"
#include "stats/sample.h"

typedef struct scoring {
    const sample *data;
    row_list rows;
    const float *weights; /* [data->rows, labels], or NULL */
} scoring;

/* `answers` is [data->rows, labels]. NaN without rows. */
double score_of(const scoring *test, const float *answers);

/* The same, and adds `factor` times each row's influence to its unit's. */
double score_with_influence(const scoring *test, const float *answers, double factor,
                            double *influence);

/* The score of `answers` less that of `rival`, paired. */
emo_status score_difference(const scoring *test, const float *answers, const float *rival,
                            estimate *out, emo_error *error);

/* The rows and answers in the form that metrics.h takes, without weights. */
answer_sheet scoring_sheet(const scoring *test, const float *answers);

#endif
