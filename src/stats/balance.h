/* One weight for each row, under which the labels are spread alike over all topics. */
#ifndef EMO_STATS_BALANCE_H
#define EMO_STATS_BALANCE_H

#include "stats/topic_table.h"

/* `out` receives [data->rows] weights, for free(), up to MOST_BALANCING_WEIGHT. Rows without a
 * topic weigh 1. A single label's are those of the balanced score. */
emo_status balance_rows(const topic_table *table, float **out, emo_error *error);

/* How far a row's topic is from the overall mean of the labels under these weights (NULL: all 1),
 * in points: the total variation distance for single labels, else the mean over labels. */
emo_status balance_distance(const topic_table *table, const float *weights, double *points,
                            emo_error *error);

#endif
