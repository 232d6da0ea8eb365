/* Exact nearest neighbours by cosine distance. */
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
} neighbours;

/* Needs 0 < k < points->count. Beyond the result it takes one copy of the points, and a few
 * hundred kilobytes for each thread. */
emo_status neighbours_find(const point_set *points, int k, const progress *listener,
                           neighbours **out, emo_error *error);

void neighbours_free(neighbours *self);
DEFINE_AUTO(neighbours)

#endif
