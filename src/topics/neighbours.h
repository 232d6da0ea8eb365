/* Nearest neighbours by cosine distance. */
#ifndef EMO_TOPICS_NEIGHBOURS_H
#define EMO_TOPICS_NEIGHBOURS_H

#include <stdint.h>

#include "base/memory.h"
#include "base/progress.h"
#include "topics/topics.h"

/* Each point's k nearest other points, nearest first; of two as near, the lower index first. */
typedef struct neighbours {
    size_t count;
    int k;
    int32_t *indices; /* [count, k] */
    float *distances; /* [count, k] */
    double recall;    /* 1 if they are exact; else the share of the true ones, in a sample */
} neighbours;

/* Past this many points, comparing all pairs takes about twice as long as an approximate search. */
enum { MOST_EXACT = 50000 };

/* Exact for up to `most_exact` points, which is at least 256, and approximate for more. Needs
 * 0 < k < 256 and k < points->count. The result does not depend on the number of threads. */
emo_status neighbours_find(const point_set *points, int k, size_t most_exact,
                           const progress *listener, neighbours **out, emo_error *error);

void neighbours_free(neighbours *self);
DEFINE_AUTO(neighbours)

#endif
