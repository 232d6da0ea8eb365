/* A balanced k-d tree over points of a few dimensions. */
#ifndef EMO_TOPICS_KDTREE_H
#define EMO_TOPICS_KDTREE_H

#include <stdint.h>

#include "base/memory.h"
#include "topics/topics.h"

enum { KD_WIDTH = 8 };

/* Padded with zeros, so that distances are loops of one length. */
typedef float kd_point[KD_WIDTH];

typedef struct kd_node {
    kd_point low, high;
    size_t first, end; /* its places in the tree's order */
} kd_node;

/* Node n has the children 2n + 1 and 2n + 2, unless it is a leaf. */
typedef struct kd_tree {
    size_t count;
    kd_point *points; /* in the tree's order */
    int32_t *origins; /* for each place in that order, the index that the point came with */
    size_t node_count, first_leaf;
    kd_node *nodes;
} kd_tree;

/* Needs at least one point, of at most KD_WIDTH dimensions. */
emo_status kd_tree_new(const point_set *points, kd_tree **out, emo_error *error);

void kd_tree_free(kd_tree *tree);
DEFINE_AUTO(kd_tree)

/* For each place, the squared distance to its k-th nearest point, of which it is itself the first.
 * Needs 0 < k <= tree->count. */
emo_status kd_kth_squares(const kd_tree *tree, int k, float *squares, emo_error *error);

static inline float kd_square_to_point(const kd_point from, const kd_point to) {
    kd_point squares;
    for (int i = 0; i < KD_WIDTH; i++)
        squares[i] = (from[i] - to[i]) * (from[i] - to[i]);
    float halves[KD_WIDTH / 2];
    for (int i = 0; i < KD_WIDTH / 2; i++)
        halves[i] = squares[i] + squares[i + KD_WIDTH / 2];
    return (halves[0] + halves[2]) + (halves[1] + halves[3]);
}

static inline float kd_square_to_node(const kd_point from, const kd_node *node) {
    kd_point nearest;
    for (int i = 0; i < KD_WIDTH; i++) {
        const float raised = from[i] > node->low[i] ? from[i] : node->low[i];
        nearest[i] = raised < node->high[i] ? raised : node->high[i];
    }
    return kd_square_to_point(from, nearest);
}

#endif
