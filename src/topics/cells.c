#include "topics/cells.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "topics/vector.h"

/* The centres are fitted to a sample. They need not be the best, only good for a search. */
enum { ROUNDS = 6, SAMPLED_PER_CELL = 48 };

typedef struct assignment {
    cells *division;
    point_list points;
} assignment;

VECTORISED static void keep_nearest(const void *context, const cosine_tile *tile) {
    const cells *self = context;
    for (size_t row = 0; row < tile->rows.count; row++) {
        const int32_t point = tile->rows.ids[row];
        const float *cosines = tile->values + row * tile->stride;
        for (size_t first = 0; first < tile->stride; first += RUN) {
            uint32_t hits = run_hits(cosines + first, self->cosines[point], NULL);
            for (hits &= run_columns(tile, first); hits; hits &= hits - 1) {
                const size_t column = first + __builtin_ctz(hits);
                if (cosines[column] > self->cosines[point]) {
                    self->cosines[point] = cosines[column];
                    self->of_point[point] = tile->columns.ids[column];
                }
            }
        }
    }
}

static emo_status assign_some(multiplier *own, size_t task, const void *context, emo_error *error) {
    const assignment *job = context;
    const point_list points = list_part(job->points, task * POINTS_PER_TASK, POINTS_PER_TASK);
    for (size_t i = 0; i < points.count; i++)
        job->division->cosines[points.ids[i]] = -INFINITY;
    return cosines_visit(own, points, list_all(job->division->centres), keep_nearest, job->division,
                         error);
}

/* Takes the sums for the centres, and gives each of the points the nearest. */
static emo_status assign(cells *self, const point_set *sums, point_list points, cosine_job job,
                         emo_error *error) {
    directions_free(TAKE(self->centres));
    TRY(directions_new(sums, &self->centres, error));
    job.tasks = round_up(points.count, POINTS_PER_TASK) / POINTS_PER_TASK;
    job.run = assign_some;
    job.context = &(assignment){self, points};
    return cosines_run(&job, error);
}

/* The old centre counts as one more point, so that a cell without any keeps its place. */
static void move_centres(cells *self, point_list points, float *unit) {
    const int width = points.from->points.width;
    for (size_t cell = 0; cell < self->centres->points.count; cell++)
        vector_normalise(self->sums + cell * width, width);
    for (size_t i = 0; i < points.count; i++) {
        directions_unit(points.from, (size_t)points.ids[i], unit);
        vector_add(self->sums + (size_t)self->of_point[points.ids[i]] * width, unit, width);
    }
}

emo_status cells_new(const directions *from, size_t count, const cosine_job *stage, cells **out,
                     emo_error *error) {
    const point_set *points = &from->points;
    AUTO(cells) self = NULL;
    AUTO_FREE int32_t *shuffled = NULL;
    AUTO_FREE float *unit = NULL;
    TRY_ALLOC(self, 1, error);
    TRY_ALLOC(self->of_point, points->count, error);
    TRY_ALLOC(self->cosines, points->count, error);
    TRY_ALLOC(self->sums, count * points->width, error);
    TRY_ALLOC(shuffled, points->count, error);
    TRY_ALLOC(unit, points->width, error);
    memcpy(shuffled, from->all, points->count * sizeof *shuffled);
    rng stream = rng_derive(0, "cells", 0);
    rng_shuffle(&stream, shuffled, points->count);
    for (size_t cell = 0; cell < count; cell++)
        directions_unit(from, (size_t)shuffled[cell], self->sums + cell * points->width);

    const point_set sums = {count, points->width, self->sums};
    const point_list sample =
        list_part((point_list){from, shuffled, points->count}, 0, count * SAMPLED_PER_CELL);
    cosine_job waiting = *stage;
    waiting.share = 0;
    for (int round = 0; round < ROUNDS; round++) {
        TRY(assign(self, &sums, sample, waiting, error));
        move_centres(self, sample, unit);
    }
    TRY(assign(self, &sums, list_all(from), *stage, error));
    TRY(membership_new(self->of_point, NULL, points->count, count, &self->members, error));
    *out = TAKE(self);
    return EMO_OK;
}

void cells_free(cells *self) {
    if (!self)
        return;
    directions_free(self->centres);
    membership_free(self->members);
    free(self->of_point);
    free(self->cosines);
    free(self->sums);
    free(self);
}
