/* Borůvka's algorithm on a k-d tree (McInnes and Healy 2017, section 3). Each round joins every
 * component to its nearest other one. Points go by their places in the tree, and distances are
 * squared. */
#include "topics/spanning.h"

#include <math.h>

#include "base/arrays.h"
#include "topics/kdtree.h"

enum { MIXED = -1, NOBODY = -1 };

typedef struct point_state {
    int32_t component; /* its root at the start of the round */
    int32_t nearest;   /* outside the component, if known */
    float reach;       /* no point outside the component is nearer; `nearest` is just so near */
} point_state;

typedef struct node_state {
    int32_t component; /* of all its points, or MIXED */
    float least_core;
} node_state;

typedef struct boruvka {
    const kd_tree *tree;
    const float *cores;
    point_state *points;
    node_state *nodes;
    int32_t *parents;
    spanning_edge *shortest; /* for each root, the best way out of its component so far */
} boruvka;

static inline float larger(float a, float b) {
    return a > b ? a : b;
}

static float reach_of_node(const boruvka *self, int32_t from, size_t index) {
    if (self->nodes[index].component == self->points[from].component)
        return INFINITY;
    return larger(self->nodes[index].least_core,
                  kd_square_to_node(self->tree->points[from], &self->tree->nodes[index]));
}

static void search_leaf(const boruvka *self, int32_t from, const kd_node *leaf,
                        spanning_edge *best) {
    for (size_t to = leaf->first; to < leaf->end; to++) {
        if (self->points[to].component == self->points[from].component)
            continue;
        const float square = kd_square_to_point(self->tree->points[from], self->tree->points[to]);
        const float reach = larger(square, larger(self->cores[from], self->cores[to]));
        if (reach < best->length)
            *best = (spanning_edge){from, (int32_t)to, reach};
    }
}

static void search(const boruvka *self, int32_t from, size_t index, spanning_edge *best) {
    if (index >= self->tree->first_leaf) {
        search_leaf(self, from, &self->tree->nodes[index], best);
        return;
    }
    const size_t left = 2 * index + 1;
    const float reaches[] = {reach_of_node(self, from, left), reach_of_node(self, from, left + 1)};
    for (int turn = 0, side = reaches[1] < reaches[0]; turn < 2; turn++, side = !side)
        if (larger(reaches[side], self->points[from].reach) < best->length)
            search(self, from, left + side, best);
}

static void label_nodes(const boruvka *self) {
    const kd_tree *tree = self->tree;
    for (size_t index = tree->node_count; index-- > tree->first_leaf;) {
        const kd_node *leaf = &tree->nodes[index];
        node_state state = {self->points[leaf->first].component, INFINITY};
        for (size_t place = leaf->first; place < leaf->end; place++) {
            if (self->points[place].component != state.component)
                state.component = MIXED;
            if (self->cores[place] < state.least_core)
                state.least_core = self->cores[place];
        }
        self->nodes[index] = state;
    }
    for (size_t index = tree->first_leaf; index-- > 0;) {
        const node_state left = self->nodes[2 * index + 1], right = self->nodes[2 * index + 2];
        self->nodes[index] =
            (node_state){left.component == right.component ? left.component : MIXED,
                         fminf(left.least_core, right.least_core)};
    }
}

/* A point's nearest outsider of an earlier round is still that if it is still outside. Such edges
 * come first, since they spare most of the other points their search. */
static void find_shortest_edges(const boruvka *self) {
    const int32_t count = (int32_t)self->tree->count;
    for (int32_t place = 0; place < count; place++) {
        self->points[place].component = forest_root(self->parents, place);
        self->shortest[place] = (spanning_edge){NOBODY, NOBODY, INFINITY};
    }
    label_nodes(self);
    for (int32_t place = 0; place < count; place++) {
        point_state *point = &self->points[place];
        if (point->nearest == NOBODY || self->points[point->nearest].component == point->component)
            point->nearest = NOBODY;
        else if (point->reach < self->shortest[point->component].length)
            self->shortest[point->component] = (spanning_edge){place, point->nearest, point->reach};
    }
    for (int32_t place = 0; place < count; place++) {
        point_state *point = &self->points[place];
        spanning_edge *best = &self->shortest[point->component];
        if (point->reach >= best->length)
            continue;
        search(self, place, 0, best);
        point->reach = best->length;
        point->nearest = best->from == place ? best->to : NOBODY;
    }
}

/* Edges of one length can close a cycle; leaving out any one of them keeps the tree minimal. */
static size_t join_components(const boruvka *self, spanning_edge *edges) {
    size_t added = 0;
    for (size_t root = 0; root < self->tree->count; root++) {
        const spanning_edge edge = self->shortest[root];
        if (edge.from == NOBODY)
            continue;
        const int32_t from = forest_root(self->parents, edge.from);
        const int32_t to = forest_root(self->parents, edge.to);
        if (from == to)
            continue;
        self->parents[from] = to;
        edges[added++] = (spanning_edge){self->tree->origins[edge.from],
                                         self->tree->origins[edge.to], sqrtf(edge.length)};
    }
    return added;
}

static int compare_edges(const void *first, const void *second) {
    const spanning_edge *a = first, *b = second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return a->from != b->from ? a->from - b->from : a->to - b->to;
}

emo_status spanning_tree(const point_set *points, int min_samples, const progress *listener,
                         spanning_edge *edges, emo_error *error) {
    const size_t count = points->count;
    AUTO(kd_tree) tree = NULL;
    AUTO_FREE float *cores = NULL;
    AUTO_FREE point_state *states = NULL;
    AUTO_FREE node_state *nodes = NULL;
    AUTO_FREE int32_t *parents = NULL;
    AUTO_FREE spanning_edge *shortest = NULL;
    TRY(kd_tree_new(points, &tree, error));
    TRY_ALLOC(cores, count, error);
    TRY_ALLOC(states, count, error);
    TRY_ALLOC(nodes, tree->node_count, error);
    TRY_ALLOC(parents, count, error);
    TRY_ALLOC(shortest, count, error);
    TRY(kd_kth_squares(tree, min_samples, cores, error));
    for (size_t place = 0; place < count; place++) {
        parents[place] = (int32_t)place;
        states[place] = (point_state){.nearest = NOBODY, .reach = cores[place]};
    }

    const boruvka state = {tree, cores, states, nodes, parents, shortest};
    for (size_t found = 0; found + 1 < count;) {
        find_shortest_edges(&state);
        const size_t added = join_components(&state, edges + found);
        if (!added)
            return FAIL(error, EMO_FAILED, "the points to cluster are not all finite");
        found += added;
        TRY(progress_report(listener, "Clustering", (double)found, (double)count - 1, error));
    }
    qsort(edges, count - 1, sizeof *edges, compare_edges);
    return EMO_OK;
}
