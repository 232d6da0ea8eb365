#include "topics/choose.h"

#include <math.h>
#include <string.h>

enum { FEWEST_TOPICS = 8, MOST_TOPICS = 20 };

/* Each least size that is tried is this much above the last. */
static const double SIZE_STEP = 1.06;

/* Clusters with more than `share` of the points are split where they can be. That overrules
 * HDBSCAN's own judgement of what is stable, so it must gain some merit. */
static const struct {
    double share, price;
} SPLITS[] = {{0.25, 0}, {0.15, 0.02}, {0.1, 0.06}, {0, 0.08}};

typedef struct outcome {
    size_t miss; /* how far the number of clusters is from the wish */
    double merit;
} outcome;

/* The clusters' entropy, to which outliers add nothing: it rises with the share of the points that
 * have a cluster, and is low if one cluster is a giant. Each cluster has a price, so that a small
 * one must earn its place, since an audit trains models for every topic. */
static double merit(const size_t *sizes, size_t count, size_t point_count) {
    double entropy = 0;
    for (size_t cluster = 0; cluster < count; cluster++) {
        const double share = (double)sizes[cluster] / (double)point_count;
        entropy -= share * log(share);
    }
    const double price = 0.03 + 25 / (double)point_count;
    return entropy - price * (double)(count > FEWEST_TOPICS ? count - FEWEST_TOPICS : 0);
}

/* Too many clusters can be merged, while too few cannot be mended. */
static size_t miss(size_t count, topic_wish wish, size_t point_count) {
    const size_t wished = wish.topics;
    if (wished)
        return count >= wished ? count - wished : point_count + wished - count;
    return !wish.min_size && count > MOST_TOPICS ? count - MOST_TOPICS : 0;
}

typedef struct trials {
    const hierarchy *tree;
    size_t point_count;
    topic_wish wish;
    int32_t *clusters;
    size_t *sizes;
    outcome best;
    cluster_rule *chosen;
} trials;

static emo_status try_rule(trials *self, cluster_rule rule, double price, emo_error *error) {
    size_t count = 0;
    TRY(hierarchy_clusters(self->tree, rule, self->clusters, &count, error));
    memset(self->sizes, 0, count * sizeof *self->sizes);
    for (size_t point = 0; point < self->point_count; point++)
        if (self->clusters[point] != OUTLIER)
            self->sizes[self->clusters[point]]++;
    const outcome own = {miss(count, self->wish, self->point_count),
                         merit(self->sizes, count, self->point_count) - price};
    if (own.miss < self->best.miss ||
        (own.miss == self->best.miss && own.merit >= self->best.merit)) {
        self->best = own;
        *self->chosen = rule;
    }
    return EMO_OK;
}

emo_status choose_rule(const hierarchy *tree, size_t point_count, topic_wish wish,
                       cluster_rule *chosen, emo_error *error) {
    AUTO_FREE int32_t *clusters = NULL;
    AUTO_FREE size_t *sizes = NULL;
    TRY_ALLOC(clusters, point_count, error);
    TRY_ALLOC(sizes, point_count, error);
    trials state = {tree, point_count, wish, clusters, sizes, {SIZE_MAX, 0}, chosen};
    const double least = wish.min_size ? wish.min_size : LEAST_TOPIC_SIZE;
    const double most =
        wish.min_size && !wish.topics ? least : fmax(least, (double)point_count / 3);
    for (size_t size = (size_t)least; (double)size <= most; size = (size_t)ceil(size * SIZE_STEP))
        for (size_t i = 0; i < COUNT_OF(SPLITS); i++) {
            const size_t split_above = (size_t)(SPLITS[i].share * (double)point_count);
            TRY(try_rule(&state, (cluster_rule){(int)size, split_above}, SPLITS[i].price, error));
        }
    return EMO_OK;
}
