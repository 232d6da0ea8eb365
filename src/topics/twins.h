/* Texts that the encoder cannot tell apart: they differ in case, say, or only past its length. */
#ifndef EMO_TOPICS_TWINS_H
#define EMO_TOPICS_TWINS_H

#include <stdint.h>

#include "base/memory.h"
#include "topics/topics.h"

/* Each set of equal embeddings as one point. Left apart, a large set would fill its members' lists
 * of neighbours, and UMAP would scatter it over several clusters. */
typedef struct distinct_points {
    size_t count;
    int width;
    float *values;    /* in the order in which they first appear */
    int32_t *of_text; /* for each embedding, its point */
} distinct_points;

emo_status distinct_points_new(const point_set *embeddings, distinct_points **out,
                               emo_error *error);

void distinct_points_free(distinct_points *points);
DEFINE_AUTO(distinct_points)

static inline point_set distinct_points_view(const distinct_points *points) {
    return (point_set){points->count, points->width, points->values};
}

#endif
