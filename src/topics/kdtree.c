#include "topics/kdtree.h"

#include <math.h>
#include <string.h>

enum { LEAF_SIZE = 24, QUERY_RUN = 64 };

static void swap_places(kd_tree *tree, size_t a, size_t b) {
    kd_point point;
    memcpy(point, tree->points[a], sizeof point);
    memmove(tree->points[a], tree->points[b], sizeof point);
    memcpy(tree->points[b], point, sizeof point);
    const int32_t origin = tree->origins[a];
    tree->origins[a] = tree->origins[b];
    tree->origins[b] = origin;
}

/* Hoare's selection: no point before `middle` lies above one from `middle` on. */
static void partition(kd_tree *tree, const kd_node *node, int axis, ptrdiff_t middle) {
    ptrdiff_t first = (ptrdiff_t)node->first, last = (ptrdiff_t)node->end - 1;
    while (first < last) {
        const float pivot = tree->points[middle][axis];
        ptrdiff_t up = first, down = last;
        while (up <= down) {
            while (tree->points[up][axis] < pivot)
                up++;
            while (tree->points[down][axis] > pivot)
                down--;
            if (up <= down)
                swap_places(tree, up++, down--);
        }
        first = down < middle ? up : first;
        last = middle < up ? down : last;
    }
}

/* Sets the node's box, and returns its longest axis. */
static int bound(const kd_tree *tree, kd_node *node) {
    memcpy(node->low, tree->points[node->first], sizeof node->low);
    memcpy(node->high, node->low, sizeof node->high);
    for (size_t place = node->first; place < node->end; place++)
        for (int axis = 0; axis < KD_WIDTH; axis++) {
            const float value = tree->points[place][axis];
            node->low[axis] = value < node->low[axis] ? value : node->low[axis];
            node->high[axis] = value > node->high[axis] ? value : node->high[axis];
        }
    int longest = 0;
    for (int axis = 1; axis < KD_WIDTH; axis++)
        if (node->high[axis] - node->low[axis] > node->high[longest] - node->low[longest])
            longest = axis;
    return longest;
}

emo_status kd_tree_new(const point_set *points, kd_tree **out, emo_error *error) {
    AUTO(kd_tree) tree = NULL;
    TRY_ALLOC(tree, 1, error);
    size_t leaves = 1;
    while (leaves * LEAF_SIZE < points->count)
        leaves *= 2;
    *tree =
        (kd_tree){.count = points->count, .node_count = 2 * leaves - 1, .first_leaf = leaves - 1};
    TRY_ALLOC(tree->points, tree->count, error);
    TRY_ALLOC(tree->origins, tree->count, error);
    TRY_ALLOC(tree->nodes, tree->node_count, error);
    for (size_t place = 0; place < tree->count; place++) {
        memcpy(tree->points[place], point_at(points, place), points->width * sizeof(float));
        tree->origins[place] = (int32_t)place;
    }
    tree->nodes[0].end = tree->count;
    for (size_t index = 0; index < tree->node_count; index++) {
        kd_node *node = &tree->nodes[index];
        const int axis = bound(tree, node);
        if (index >= tree->first_leaf)
            continue;
        const size_t middle = (node->first + node->end) / 2;
        partition(tree, node, axis, (ptrdiff_t)middle);
        tree->nodes[2 * index + 1] = (kd_node){.first = node->first, .end = middle};
        tree->nodes[2 * index + 2] = (kd_node){.first = middle, .end = node->end};
    }
    *out = TAKE(tree);
    return EMO_OK;
}

void kd_tree_free(kd_tree *tree) {
    if (!tree)
        return;
    free(tree->points);
    free(tree->origins);
    free(tree->nodes);
    free(tree);
}

/* Replaces the greatest of a heap's k values, which is its first. */
static void heap_replace(float *heap, int k, float value) {
    int slot = 0;
    for (int child = 1; child < k; slot = child, child = 2 * child + 1) {
        child += child + 1 < k && heap[child + 1] > heap[child];
        if (heap[child] <= value)
            break;
        heap[slot] = heap[child];
    }
    heap[slot] = value;
}

static void search_nearest(const kd_tree *tree, size_t index, const kd_point from, float *heap,
                           int k) {
    if (index >= tree->first_leaf) {
        for (size_t place = tree->nodes[index].first; place < tree->nodes[index].end; place++) {
            const float square = kd_square_to_point(from, tree->points[place]);
            if (square < heap[0])
                heap_replace(heap, k, square);
        }
        return;
    }
    const size_t left = 2 * index + 1;
    const float squares[] = {kd_square_to_node(from, &tree->nodes[left]),
                             kd_square_to_node(from, &tree->nodes[left + 1])};
    for (int turn = 0, side = squares[1] < squares[0]; turn < 2; turn++, side = !side)
        if (squares[side] < heap[0])
            search_nearest(tree, left + side, from, heap, k);
}

emo_status kd_kth_squares(const kd_tree *tree, int k, float *squares, emo_error *error) {
    bool short_of_memory = false;
#pragma omp parallel reduction(|| : short_of_memory)
    {
        float *heap = array_new(k, sizeof *heap);
        short_of_memory = !heap;
#pragma omp for schedule(dynamic, QUERY_RUN)
        for (size_t place = 0; place < tree->count; place++) {
            if (!heap)
                continue;
            for (int slot = 0; slot < k; slot++)
                heap[slot] = INFINITY;
            search_nearest(tree, 0, tree->points[place], heap, k);
            squares[place] = heap[0];
        }
        free(heap);
    }
    return short_of_memory ? FAIL_MEMORY(error, "core distances") : EMO_OK;
}
