/* How much a row's topic says about its labels. */
#ifndef EMO_STATS_ASSOCIATION_H
#define EMO_STATS_ASSOCIATION_H

#include "base/progress.h"
#include "stats/interval.h"
#include "stats/topic_table.h"

/* Each shuffle visits every row. In a large corpus chance explains next to nothing, so fewer give
 * its mean as well, and p can still fall below .01. */
enum { PERMUTATIONS = 999, FEWER_PERMUTATIONS = 199, FEWER_ABOVE_ROWS = 50000 };

#define FALSE_DISCOVERY_RATE 0.05

typedef struct association {
    /* The percentage of label entropy that the topic explains, less its mean under permutation;
     * for label sets and ratings, the mean over labels. NaN with fewer than two topics. */
    estimate explained;
    double p; /* by permutation */
} association;

/* `significant` is NULL, or [topics, labels] to mark the cells that depart from independence. */
emo_status association_measure(const topic_table *table, uint64_t seed, const progress *listener,
                               association *out, bool *significant, emo_error *error);

/* `counted` is `all` without some topics. This is the radius that the association gains if each of
 * those could have been counted, with the chance `slip`. */
emo_status association_sorting_radius(const topic_table *counted, const topic_table *all,
                                      double slip, double *radius, emo_error *error);

#endif
