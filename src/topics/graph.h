/* UMAP's weighted graph of neighbours (McInnes, Healy and Melville 2018, section 3.1). */
#ifndef EMO_TOPICS_GRAPH_H
#define EMO_TOPICS_GRAPH_H

#include "topics/neighbours.h"

/* Symmetric. Point p's edges are those from starts[p] up to starts[p + 1], at least one. */
typedef struct fuzzy_graph {
    size_t count;
    size_t *starts;
    int32_t *targets;
    float *weights; /* from 0 to 1 */
    float *degrees; /* each point's sum of weights, at least 1 */
    double recall;  /* of the neighbours */
} fuzzy_graph;

/* UMAP's 15, which count the point itself. */
enum { NEIGHBOURS = 14 };

/* Joins each of two or more points to its nearest by cosine. */
emo_status fuzzy_graph_new(const point_set *points, const progress *listener, fuzzy_graph **out,
                           emo_error *error);

void fuzzy_graph_free(fuzzy_graph *graph);
DEFINE_AUTO(fuzzy_graph)

#endif
