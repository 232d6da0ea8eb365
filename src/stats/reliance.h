/* Given the true labels, do the answers lean toward the labels that are usual in the topic? */
#ifndef EMO_STATS_RELIANCE_H
#define EMO_STATS_RELIANCE_H

#include "stats/interval.h"
#include "stats/topic_table.h"

/* Regresses the answers and the topics' leanings on the truth, over those of `rows` that have a
 * topic, and sums the products of the residuals, in points of the leanings' summed size. `answers`
 * is [data->rows, labels] and out of sample. `by_label` is NULL or [labels]. */
emo_status reliance_measure(const topic_table *table, row_list rows, const float *answers,
                            estimate *overall, estimate *by_label, emo_error *error);

/* The share, 0 to 1, of the leanings' variance that the truth does not explain. Reliance sees only
 * this part: where topic and label always go together it is 0, whatever the answers follow. */
emo_status reliance_visible_share(const topic_table *table, row_list rows, double *share,
                                  emo_error *error);

/* Wrong labels look like reliance, since topic and answer both follow the right ones. This is the
 * share of rows, 0 to 1, whose labels would have to be random to give all of it. */
emo_status reliance_noise_share(const topic_table *table, row_list rows, const float *answers,
                                double *share, emo_error *error);

#endif
