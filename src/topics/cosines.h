/* Cosines between two lists of points, formed one tile at a time by matrix products. Nothing here
 * takes memory in step with the product of the lists, or copies a whole set of points. */
#ifndef EMO_TOPICS_COSINES_H
#define EMO_TOPICS_COSINES_H

#include <stdint.h>

#include "base/memory.h"
#include "base/progress.h"
#include "topics/topics.h"

/* A tile and its operands stay within a core's second-level cache. */
enum { TILE_ROWS = 256, TILE_COLUMNS = 512, RUN = 32 };
/* Rows enough to repay the packing of the columns. */
enum { POINTS_PER_TASK = 2048 };

/* A set of points, which it borrows, with their lengths. */
typedef struct directions {
    point_set points;
    float *lengths; /* 1 for a point of zeros */
    int32_t *all;   /* 0, 1, 2, ... */
} directions;

/* Refuses points that are not finite. */
emo_status directions_new(const point_set *points, directions **out, emo_error *error);
void directions_free(directions *self);
DEFINE_AUTO(directions)

/* Writes the point at length 1. */
void directions_unit(const directions *self, size_t point, float *unit);

typedef struct point_list {
    const directions *from;
    const int32_t *ids;
    size_t count;
} point_list;

static inline point_list list_all(const directions *from) {
    return (point_list){from, from->all, from->points.count};
}

/* At most `most` points, from place `first` on. */
static inline point_list list_part(point_list list, size_t first, size_t most) {
    const size_t left = list.count - first;
    return (point_list){list.from, list.ids + first, left < most ? left : most};
}

typedef struct cosine_tile {
    point_list rows, columns;
    size_t stride; /* whole runs; the columns past the last are zero */
    const float *values;
} cosine_tile;

/* One thread's means of multiplying. */
typedef struct multiplier multiplier;

/* Shows `visit` every cosine once. A row meets the columns in their order. */
typedef void tile_visitor(const void *context, const cosine_tile *tile);
emo_status cosines_visit(multiplier *self, point_list rows, point_list columns, tile_visitor *visit,
                         const void *context, emo_error *error);

typedef emo_status cosine_task(multiplier *own, size_t task, const void *context, emo_error *error);

/* Tasks of about equal cost, which make the part of a stage from `done` to `done + share`. */
typedef struct cosine_job {
    size_t tasks;
    int width;
    cosine_task *run;
    const void *context;
    const progress *listener;
    const char *stage;
    double done, share;
} cosine_job;

/* Runs the tasks on all threads, until one fails. */
emo_status cosines_run(const cosine_job *job, emo_error *error);

/* Few cosines matter, so a whole run is tested at once and only its hits are visited. Bit i says
 * that cosines[i] reaches `bound`, or bounds[i] unless that is NULL. */
static inline __attribute__((always_inline)) uint32_t run_hits(const float *cosines, float bound,
                                                               const float *bounds) {
    static const uint32_t BITS[RUN] = {
        1U << 0,  1U << 1,  1U << 2,  1U << 3,  1U << 4,  1U << 5,  1U << 6,  1U << 7,
        1U << 8,  1U << 9,  1U << 10, 1U << 11, 1U << 12, 1U << 13, 1U << 14, 1U << 15,
        1U << 16, 1U << 17, 1U << 18, 1U << 19, 1U << 20, 1U << 21, 1U << 22, 1U << 23,
        1U << 24, 1U << 25, 1U << 26, 1U << 27, 1U << 28, 1U << 29, 1U << 30, 1U << 31};
    uint32_t hits = 0;
#pragma omp simd reduction(| : hits)
    for (int lane = 0; lane < RUN; lane++)
        hits |= BITS[lane] &
                -(uint32_t)((cosines[lane] >= bound) | (bounds && cosines[lane] >= bounds[lane]));
    return hits;
}

/* The bits of the tile's run from column `first` that are not padding. */
static inline uint32_t run_columns(const cosine_tile *tile, size_t first) {
    const size_t left = tile->columns.count - first;
    return left < RUN ? (1U << left) - 1 : UINT32_MAX;
}

#endif
