/* What the steps of topic modelling share. */
#ifndef EMO_TOPICS_TOPICS_H
#define EMO_TOPICS_TOPICS_H

#include <stddef.h>

/* The topic or cluster of a text that has none. */
enum { OUTLIER = -1 };

/* Row-major, one row for each point. */
typedef struct point_set {
    size_t count;
    int width;
    const float *values;
} point_set;

static inline const float *point_at(const point_set *points, size_t index) {
    return points->values + index * (size_t)points->width;
}

#endif
