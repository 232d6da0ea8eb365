/* UMAP's layout of a graph in a few dimensions (McInnes, Healy and Melville 2018, section 3.2). */
#ifndef EMO_TOPICS_UMAP_H
#define EMO_TOPICS_UMAP_H

#include "topics/graph.h"

/* Points at distance d are alike by 1 / (1 + a d^2b). */
typedef struct umap_shape {
    int width;
    float a, b;
} umap_shape;

/* The curves that fit a min_dist of 0, which packs clusters tightly, and of 0.1, for the eye. */
#define UMAP_FOR_CLUSTERS ((umap_shape){5, 1.9328084F, 0.79049497F})
#define UMAP_FOR_MAP ((umap_shape){2, 1.5769435F, 0.89506088F})

/* Fills `positions`, [graph->count, shape.width], with the same bits for any number of threads. */
emo_status umap_layout(const fuzzy_graph *graph, umap_shape shape, uint64_t seed,
                       const progress *listener, float *positions, emo_error *error);

#endif
