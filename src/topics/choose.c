#include "topics/choose.h"

#include <glib.h>
#include <math.h>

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
    size_t point_count;
    topic_wish wish;
    outcome best;
    size_t chosen;
} trials;

/* The rules take the splits in turn. */
static void judge_rule(void *context, size_t rule, const size_t *sizes, size_t count) {
    trials *self = context;
    const double price = SPLITS[rule % COUNT_OF(SPLITS)].price;
    const outcome own = {miss(count, self->wish, self->point_count),
                         merit(sizes, count, self->point_count) - price};
    if (own.miss < self->best.miss ||
        (own.miss == self->best.miss && own.merit >= self->best.merit)) {
        self->best = own;
        self->chosen = rule;
    }
}

emo_status choose_rule(const hierarchy *tree, size_t point_count, topic_wish wish,
                       cluster_rule *chosen, emo_error *error) {
    g_autoptr(GArray) rules = g_array_new(FALSE, FALSE, sizeof(cluster_rule));
    const double least = wish.min_size ? wish.min_size : LEAST_TOPIC_SIZE;
    const double most =
        wish.min_size && !wish.topics ? least : fmax(least, (double)point_count / 3);
    for (size_t size = (size_t)least; (double)size <= most; size = (size_t)ceil(size * SIZE_STEP))
        for (size_t i = 0; i < COUNT_OF(SPLITS); i++) {
            const cluster_rule rule = {(int)size, (size_t)(SPLITS[i].share * (double)point_count)};
            g_array_append_val(rules, rule);
        }
    const cluster_rule *tried = &g_array_index(rules, cluster_rule, 0);
    trials state = {point_count, wish, {SIZE_MAX, 0}, 0};
    TRY(hierarchy_sizes(tree, tried, rules->len, judge_rule, &state, error));
    *chosen = tried[state.chosen];
    return EMO_OK;
}
