/* How well one division of items into groups agrees with another. */
#ifndef EMO_STATS_CLUSTERS_H
#define EMO_STATS_CLUSTERS_H

#include <stdint.h>

#include "base/memory.h"

/* In points. The first five are scikit-learn's, in its degenerate cases too. */
typedef struct cluster_scores {
    double v_measure, homogeneity, completeness; /* Rosenberg and Hirschberg 2007 */
    double rand, adjusted_rand;                  /* Hubert and Arabie 1985 */
    double
        pairwise_f1; /* of the pairs that `found` puts together, against those that `gold` does */
} cluster_scores;

/* Any number names a group, a negative one too. The order of the items does not matter. */
emo_status clusters_compare(const int32_t *gold, const int32_t *found, size_t count,
                            cluster_scores *out, emo_error *error);

#endif
