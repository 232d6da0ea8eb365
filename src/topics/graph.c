#include "topics/graph.h"

#include <math.h>

enum { BISECTIONS = 64 };

static float membership(float distance, float nearest, float scale) {
    return distance > nearest ? expf((nearest - distance) / scale) : 1;
}

/* Algorithm 3 of the paper: the scale at which a point's memberships sum to log2 of its
 * neighbourhood's size. Distances count from that of the nearest point that is not a copy. */
static void fill_memberships(const float *distances, int k, float *memberships) {
    float nearest = 0, mean = 0;
    for (int i = 0; i < k; i++) {
        nearest = nearest > 0 ? nearest : distances[i];
        mean += distances[i] / (float)(k + 1);
    }
    const float target = log2f((float)k + 1), least_scale = 1e-3F * mean;
    float low = 0, high = INFINITY, scale = mean - nearest > 0 ? mean - nearest : 1;
    for (int step = 0; step < BISECTIONS && scale > least_scale; step++) {
        float sum = 0;
        for (int i = 0; i < k; i++)
            sum += membership(distances[i], nearest, scale);
        if (fabsf(sum - target) < 1e-4F)
            break;
        *(sum > target ? &high : &low) = scale;
        scale = isinf(high) ? 2 * scale : (low + high) / 2;
    }
    for (int i = 0; i < k; i++)
        memberships[i] = membership(distances[i], nearest, fmaxf(scale, least_scale));
}

/* Where the list of the neighbour at `slot` names the point whose slot that is; or -1. */
static ptrdiff_t reverse_slot(const neighbours *near, size_t slot) {
    const ptrdiff_t first = (ptrdiff_t)near->indices[slot] * near->k;
    const int32_t point = (int32_t)(slot / near->k);
    for (ptrdiff_t other = first; other < first + near->k; other++)
        if (near->indices[other] == point)
            return other;
    return -1;
}

static void add_edge(fuzzy_graph *graph, size_t edge, size_t from, size_t to, float weight) {
    graph->targets[edge] = (int32_t)to;
    graph->weights[edge] = weight;
    graph->degrees[from] += weight;
}

/* The fuzzy union. A point's own k edges come first, then those that only the other end has. */
static emo_status symmetrise(const neighbours *near, const float *memberships, fuzzy_graph *graph,
                             emo_error *error) {
    const size_t count = near->count, k = near->k;
    AUTO_FREE size_t *incoming = NULL;
    TRY_ALLOC(incoming, count, error);
    for (size_t slot = 0; slot < count * k; slot++)
        incoming[near->indices[slot]] += reverse_slot(near, slot) < 0;
    for (size_t point = 0; point < count; point++)
        graph->starts[point + 1] = graph->starts[point] + k + incoming[point];
    TRY_ALLOC_DENSE(graph->targets, graph->starts[count], error);
    TRY_ALLOC_DENSE(graph->weights, graph->starts[count], error);

    for (size_t slot = 0; slot < count * k; slot++) {
        const size_t from = slot / k, to = near->indices[slot];
        const ptrdiff_t reverse = reverse_slot(near, slot);
        const float forth = memberships[slot], back = reverse < 0 ? 0 : memberships[reverse];
        add_edge(graph, graph->starts[from] + slot % k, from, to, forth + back - forth * back);
        if (reverse < 0)
            add_edge(graph, graph->starts[to + 1] - incoming[to]--, to, from, forth);
    }
    return EMO_OK;
}

emo_status fuzzy_graph_new(const point_set *points, const progress *listener, fuzzy_graph **out,
                           emo_error *error) {
    const size_t count = points->count;
    const int k = count > NEIGHBOURS ? NEIGHBOURS : (int)count - 1;
    AUTO(neighbours) near = NULL;
    AUTO(fuzzy_graph) graph = NULL;
    AUTO_FREE float *memberships = NULL;
    TRY(neighbours_find(points, k, MOST_EXACT, listener, &near, error));
    TRY_ALLOC(memberships, count * k, error);
#pragma omp parallel for
    for (size_t point = 0; point < count; point++)
        fill_memberships(near->distances + point * k, k, memberships + point * k);

    TRY_ALLOC(graph, 1, error);
    graph->count = count;
    graph->recall = near->recall;
    TRY_ALLOC(graph->starts, count + 1, error);
    TRY_ALLOC(graph->degrees, count, error);
    TRY(symmetrise(near, memberships, graph, error));
    *out = TAKE(graph);
    return EMO_OK;
}

void fuzzy_graph_free(fuzzy_graph *graph) {
    if (!graph)
        return;
    free(graph->starts);
    free(graph->targets);
    free(graph->weights);
    free(graph->degrees);
    free(graph);
}
