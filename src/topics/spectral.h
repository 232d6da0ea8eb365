/* Where UMAP starts: the leading eigenvectors of the graph's normalised adjacency matrix. */
#ifndef EMO_TOPICS_SPECTRAL_H
#define EMO_TOPICS_SPECTRAL_H

#include "topics/graph.h"

enum { SPECTRAL_WIDTH = 8 };

/* Fills `positions`, [graph->count, SPECTRAL_WIDTH], the smoothest direction first. Each connected
 * component is laid out alone, and set apart from the others in the first two columns. */
emo_status spectral_start(const fuzzy_graph *graph, uint64_t seed, float *positions,
                          emo_error *error);

#endif
