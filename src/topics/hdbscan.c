#include "topics/hdbscan.h"

#include <math.h>

#include "base/arrays.h"
#include "topics/spanning.h"

/* Nodes below the count of points are points; node count + m is merge m. The last is the root. */
typedef struct merge {
    int32_t children[2];
    int32_t size;
    float density; /* the paper's lambda: 1 over the distance at which the children join */
} merge;

struct hierarchy {
    size_t count;
    merge *merges;
};

/* A node of the condensed tree. Children come after their parent, and the root is the first. */
typedef struct cluster {
    int32_t parent, size;
    double birth, stability;
    double stability_within; /* of the best choice among its descendants */
    bool splits, chosen;
    int32_t label;
} cluster;

/* Where a node of the hierarchy stands: in a cluster still, or fallen out of that cluster. */
typedef struct standing {
    int32_t cluster;
    bool fallen;
} standing;

static int32_t node_size(const hierarchy *tree, int32_t node) {
    return (size_t)node < tree->count ? 1 : tree->merges[node - tree->count].size;
}

emo_status hierarchy_new(const point_set *points, int min_samples, const progress *listener,
                         hierarchy **out, emo_error *error) {
    const size_t count = points->count;
    AUTO(hierarchy) tree = NULL;
    AUTO_FREE spanning_edge *edges = NULL;
    AUTO_FREE int32_t *parents = NULL;
    TRY_ALLOC(tree, 1, error);
    tree->count = count;
    TRY_ALLOC(tree->merges, count - 1, error);
    TRY_ALLOC(edges, count - 1, error);
    TRY_ALLOC(parents, 2 * count - 1, error);
    TRY(spanning_tree(points, min_samples, listener, edges, error));
    for (size_t node = 0; node < 2 * count - 1; node++)
        parents[node] = (int32_t)node;
    for (size_t m = 0; m + 1 < count; m++) {
        const int32_t a = forest_root(parents, edges[m].from),
                      b = forest_root(parents, edges[m].to);
        /* Points that coincide are very dense, not infinitely so: stabilities stay comparable. */
        const float density = 1 / fmaxf(edges[m].length, 1e-12F);
        tree->merges[m] = (merge){{a, b}, node_size(tree, a) + node_size(tree, b), density};
        parents[a] = parents[b] = (int32_t)(count + m);
    }
    *out = TAKE(tree);
    return EMO_OK;
}

void hierarchy_free(hierarchy *tree) {
    if (!tree)
        return;
    free(tree->merges);
    free(tree);
}

/* Section 4 of the paper: a cluster splits only into parts of at least `min_size`; smaller parts
 * fall out of it. Returns the number of clusters. Most nodes lie within such parts, and get their
 * standings only if they are at least `least_visited` in size. */
static size_t condense(const hierarchy *tree, int min_size, int least_visited, standing *standings,
                       cluster *clusters) {
    size_t count = 1;
    clusters[0] = (cluster){0};
    for (size_t m = tree->count - 1; m-- > 0;) {
        const merge *node = &tree->merges[m];
        if (node->size < least_visited)
            continue;
        const standing above = standings[tree->count + m];
        cluster *owner = &clusters[above.cluster];
        const bool splits = !above.fallen && node_size(tree, node->children[0]) >= min_size &&
                            node_size(tree, node->children[1]) >= min_size;
        owner->splits |= splits;
        for (int side = 0; side < 2; side++) {
            const int32_t child = node->children[side], size = node_size(tree, child);
            standings[child] = (standing){above.cluster, size < min_size};
            if (!above.fallen && (splits || size < min_size))
                owner->stability += size * (node->density - owner->birth);
            if (splits) {
                clusters[count] =
                    (cluster){.parent = above.cluster, .size = size, .birth = node->density};
                standings[child].cluster = (int32_t)count++;
            }
        }
    }
    return count;
}

/* Section 5: a cluster is chosen unless those within it are together more stable. Returns the
 * number of labels. */
static size_t label_clusters(cluster *clusters, size_t count, size_t split_above) {
    for (size_t index = 0; index < count; index++)
        clusters[index].stability_within = 0;
    for (size_t index = count; index-- > 1;) {
        cluster *own = &clusters[index];
        own->chosen = !own->splits ||
                      ((size_t)own->size <= split_above && own->stability >= own->stability_within);
        clusters[own->parent].stability_within +=
            own->chosen ? own->stability : own->stability_within;
    }
    size_t labels = 0;
    clusters[0].label = OUTLIER;
    for (size_t index = 1; index < count; index++) {
        cluster *own = &clusters[index];
        own->label = clusters[own->parent].label;
        if (own->label == OUTLIER && own->chosen)
            own->label = (int32_t)labels++;
    }
    return labels;
}

static emo_status condensed_new(const hierarchy *tree, int min_size, standing **standings,
                                cluster **clusters, emo_error *error) {
    const size_t most_leaves = tree->count / min_size;
    TRY_ALLOC(*standings, 2 * tree->count - 1, error);
    TRY_ALLOC(*clusters, 2 * most_leaves + 1, error);
    return EMO_OK;
}

emo_status hierarchy_sizes(const hierarchy *tree, const cluster_rule *rules, size_t rule_count,
                           sizes_visitor *visit, void *context, emo_error *error) {
    AUTO_FREE standing *standings = NULL;
    AUTO_FREE cluster *condensed = NULL;
    AUTO_FREE size_t *sizes = NULL;
    TRY(condensed_new(tree, LEAST_CLUSTER, &standings, &condensed, error));
    TRY_ALLOC(sizes, tree->count, error);
    size_t nodes = 0;
    for (size_t i = 0; i < rule_count; i++) {
        const int min_size = rules[i].min_size;
        if (i == 0 || min_size != rules[i - 1].min_size)
            nodes = condense(tree, min_size, min_size, standings, condensed);
        const size_t count = label_clusters(condensed, nodes, rules[i].split_above);
        for (const cluster *own = condensed + 1; own < condensed + nodes; own++)
            if (own->label != condensed[own->parent].label)
                sizes[own->label] = (size_t)own->size;
        visit(context, i, sizes, count);
    }
    return EMO_OK;
}

emo_status hierarchy_clusters(const hierarchy *tree, cluster_rule rule, int32_t *clusters,
                              size_t *count, emo_error *error) {
    AUTO_FREE standing *standings = NULL;
    AUTO_FREE cluster *condensed = NULL;
    TRY(condensed_new(tree, rule.min_size, &standings, &condensed, error));
    const size_t condensed_count = condense(tree, rule.min_size, 0, standings, condensed);
    *count = label_clusters(condensed, condensed_count, rule.split_above);
    for (size_t point = 0; point < tree->count; point++)
        clusters[point] = condensed[standings[point].cluster].label;
    return EMO_OK;
}
