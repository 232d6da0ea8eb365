/* HDBSCAN (Campello, Moulavi and Sander 2013). The costly part, the hierarchy, is built once; flat
 * clusterings of any least size are then read from it in linear time. */
#ifndef EMO_TOPICS_HDBSCAN_H
#define EMO_TOPICS_HDBSCAN_H

#include <stdint.h>

#include "base/memory.h"
#include "base/progress.h"
#include "topics/topics.h"

typedef struct hierarchy hierarchy;

/* Needs two points or more, of at most 8 dimensions, and 0 < min_samples <= points->count. As in
 * scikit-learn, a point is the first of its own `min_samples` neighbours. */
emo_status hierarchy_new(const point_set *points, int min_samples, const progress *listener,
                         hierarchy **out, emo_error *error);

void hierarchy_free(hierarchy *tree);
DEFINE_AUTO(hierarchy)

enum { LEAST_CLUSTER = 2 };

typedef struct cluster_rule {
    int min_size; /* at least LEAST_CLUSTER */
    /* A larger cluster gives way to the clusters within it, if it has any. So SIZE_MAX is the
     * selection by excess of mass, and 0 the selection of leaves. */
    size_t split_above;
} cluster_rule;

/* Gives each point its cluster, from 0, or OUTLIER. The whole set is never a cluster. */
emo_status hierarchy_clusters(const hierarchy *tree, cluster_rule rule, int32_t *clusters,
                              size_t *count, emo_error *error);

/* Shows `visit` the sizes of the clusters that each rule gives, at a small part of that cost. Rules
 * of one least size are best listed together. */
typedef void sizes_visitor(void *context, size_t rule, const size_t *sizes, size_t count);
emo_status hierarchy_sizes(const hierarchy *tree, const cluster_rule *rules, size_t rule_count,
                           sizes_visitor *visit, void *context, emo_error *error);

#endif
