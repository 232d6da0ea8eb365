#include "topics/nearest.h"

#include <math.h>
#include <stdatomic.h>

#include "topics/vector.h"

emo_status nearest_lists_new(const directions *from, int k, nearest_lists **out, emo_error *error) {
    const size_t count = from->points.count;
    AUTO(nearest_lists) self = NULL;
    TRY_ALLOC(self, 1, error);
    for (size_t lock = 0; lock < NEAREST_LOCKS; lock++)
        g_mutex_init(&self->locks[lock]);
    self->from = from;
    self->k = k;
    TRY_ALLOC_DENSE(self->indices, count * k, error);
    TRY_ALLOC_DENSE(self->cosines, count * k, error);
    TRY_ALLOC(self->bounds, count, error);
    for (size_t slot = 0; slot < count * k; slot++) {
        self->indices[slot] = -1;
        self->cosines[slot] = -INFINITY;
    }
    for (size_t point = 0; point < count; point++)
        atomic_init(&self->bounds[point], -INFINITY);
    *out = TAKE(self);
    return EMO_OK;
}

void nearest_lists_free(nearest_lists *self) {
    if (!self)
        return;
    for (size_t lock = 0; lock < NEAREST_LOCKS; lock++)
        g_mutex_clear(&self->locks[lock]);
    free(self->indices);
    free(self->cosines);
    free((void *)self->bounds);
    free(self);
}

/* A candidate that is listed already competes with itself, since products of different shapes may
 * round differently; any other, with the last. */
static void insert(float *cosines, int32_t *indices, int k, int32_t candidate, float cosine) {
    int slot = 0;
    while (slot < k - 1 && indices[slot] != candidate)
        slot++;
    if (cosines[slot] > cosine || (cosines[slot] == cosine && indices[slot] <= candidate))
        return;
    for (; slot > 0; slot--) {
        const float above = cosines[slot - 1];
        if (above > cosine || (above == cosine && indices[slot - 1] < candidate))
            break;
        cosines[slot] = above;
        indices[slot] = indices[slot - 1];
    }
    cosines[slot] = cosine;
    indices[slot] = candidate;
}

/* Returns the point's new bound. */
static float offer(nearest_lists *self, int32_t point, int32_t candidate, float cosine) {
    const size_t first = (size_t)point * self->k;
    GMutex *lock = &self->locks[point % NEAREST_LOCKS];
    g_mutex_lock(lock);
    if (candidate != point)
        insert(self->cosines + first, self->indices + first, self->k, candidate, cosine);
    const float bound = self->cosines[first + self->k - 1];
    atomic_store_explicit(&self->bounds[point], bound, memory_order_relaxed);
    g_mutex_unlock(lock);
    return bound;
}

/* Bounds only rise, so one that is out of date lets too much through, and never too little. */
static void read_bounds(const nearest_lists *self, point_list points, float *bounds) {
    for (size_t i = 0; i < points.count; i++)
        bounds[i] = atomic_load_explicit(&self->bounds[points.ids[i]], memory_order_relaxed);
}

VECTORISED static void offer_tile(const void *lists, const cosine_tile *tile) {
    nearest_lists *self = (nearest_lists *)lists;
    float of_rows[TILE_ROWS], of_columns[TILE_COLUMNS] = {0};
    read_bounds(self, tile->rows, of_rows);
    read_bounds(self, tile->columns, of_columns);
    for (size_t row = 0; row < tile->rows.count; row++) {
        const float *cosines = tile->values + row * tile->stride;
        for (size_t first = 0; first < tile->stride; first += RUN) {
            uint32_t hits = run_hits(cosines + first, of_rows[row], of_columns + first);
            for (hits &= run_columns(tile, first); hits; hits &= hits - 1) {
                const size_t column = first + __builtin_ctz(hits);
                const int32_t one = tile->rows.ids[row], other = tile->columns.ids[column];
                if (cosines[column] >= of_rows[row])
                    of_rows[row] = offer(self, one, other, cosines[column]);
                if (cosines[column] >= of_columns[column])
                    of_columns[column] = offer(self, other, one, cosines[column]);
            }
        }
    }
}

emo_status nearest_compare(nearest_lists *self, multiplier *own, point_list rows,
                           point_list columns, emo_error *error) {
    return cosines_visit(own, rows, columns, offer_tile, self, error);
}
