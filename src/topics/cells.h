/* A division of many points into cells of like directions, by spherical k-means (Dhillon and Modha
 * 2001). */
#ifndef EMO_TOPICS_CELLS_H
#define EMO_TOPICS_CELLS_H

#include "topics/cosines.h"
#include "topics/membership.h"

typedef struct cells {
    directions *centres;
    int32_t *of_point;
    float *cosines;      /* of each point with its cell's centre, which is the nearest */
    membership *members; /* a cell may be empty */
    float *sums;         /* what `centres` points to */
} cells;

/* Needs 0 < count <= the number of points. `stage` says where its progress goes. */
emo_status cells_new(const directions *from, size_t count, const cosine_job *stage, cells **out,
                     emo_error *error);
void cells_free(cells *self);
DEFINE_AUTO(cells)

static inline size_t cell_size(const cells *self, size_t cell) {
    return self->members->starts[cell + 1] - self->members->starts[cell];
}

#endif
