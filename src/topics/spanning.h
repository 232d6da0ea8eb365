/* The minimum spanning tree under HDBSCAN's mutual reachability distance. */
#ifndef EMO_TOPICS_SPANNING_H
#define EMO_TOPICS_SPANNING_H

#include <stdint.h>

#include "base/progress.h"
#include "topics/topics.h"

typedef struct spanning_edge {
    int32_t from, to;
    float length;
} spanning_edge;

/* Fills `edges` with the points->count - 1 edges, shortest first. A point's core distance is that
 * to its `min_samples`-th nearest point, itself included. */
emo_status spanning_tree(const point_set *points, int min_samples, const progress *listener,
                         spanning_edge *edges, emo_error *error);

#endif
