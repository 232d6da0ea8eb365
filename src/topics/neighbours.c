/* The matrix of cosines is formed one square tile at a time, and only its lower half: a tile offers
 * candidates to the points of its rows and to those of its columns. Candidates are totally ordered,
 * so the result does not depend on which thread offers what, or when. */
#include "topics/neighbours.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <string.h>

#include "compute/compute.h"
#include "topics/vector.h"

/* A tile and its weights stay within a core's second-level cache. */
enum { BLOCK = 256, RUN = 32 };

typedef struct search {
    size_t count, blocks;
    int width, k;
    const float *units; /* the points at length 1, padded with zero rows to whole blocks */
    int32_t *indices;
    float *cosines;    /* [count, k], falling */
    float *thresholds; /* each point's k-th cosine so far; infinite for padding */
    omp_lock_t *locks; /* one for the lists of each block */
    device *place;
    const progress *listener;
    atomic_size_t tiles_done;
} search;

static inline void offer(const search *self, size_t point, size_t candidate, float cosine) {
    if (candidate == point || candidate >= self->count)
        return;
    float *cosines = self->cosines + point * self->k;
    int32_t *indices = self->indices + point * self->k;
    int slot = self->k;
    for (; slot > 0; slot--) {
        const float above = cosines[slot - 1];
        if (above > cosine || (above == cosine && (size_t)indices[slot - 1] < candidate))
            break;
        if (slot < self->k) {
            cosines[slot] = above;
            indices[slot] = indices[slot - 1];
        }
    }
    if (slot == self->k)
        return;
    cosines[slot] = cosine;
    indices[slot] = (int32_t)candidate;
    self->thresholds[point] = cosines[self->k - 1];
}

/* Few cosines pass a threshold, so a whole run is tested at once and only its hits are visited. */
static const uint32_t LANE_BITS[RUN] = {
    1U << 0,  1U << 1,  1U << 2,  1U << 3,  1U << 4,  1U << 5,  1U << 6,  1U << 7,
    1U << 8,  1U << 9,  1U << 10, 1U << 11, 1U << 12, 1U << 13, 1U << 14, 1U << 15,
    1U << 16, 1U << 17, 1U << 18, 1U << 19, 1U << 20, 1U << 21, 1U << 22, 1U << 23,
    1U << 24, 1U << 25, 1U << 26, 1U << 27, 1U << 28, 1U << 29, 1U << 30, 1U << 31};

static inline __attribute__((always_inline)) uint32_t
run_hits(const float *cosines, const float *thresholds, int threshold_stride) {
    uint32_t hits = 0;
#pragma omp simd reduction(| : hits)
    for (int lane = 0; lane < RUN; lane++)
        hits |= LANE_BITS[lane] & -(uint32_t)(cosines[lane] >= thresholds[lane * threshold_stride]);
    return hits;
}

VECTORISED static void offer_to_rows(const search *self, const float *tile, size_t first_row,
                                     size_t first_column) {
    for (size_t row = first_row; row < first_row + BLOCK; row++)
        for (size_t column = first_column; column < first_column + BLOCK; column += RUN) {
            for (uint32_t hits = run_hits(tile, self->thresholds + row, 0); hits; hits &= hits - 1)
                offer(self, row, column + __builtin_ctz(hits), tile[__builtin_ctz(hits)]);
            tile += RUN;
        }
}

VECTORISED static void offer_to_columns(const search *self, const float *tile, size_t first_row,
                                        size_t first_column) {
    for (size_t row = first_row; row < first_row + BLOCK; row++)
        for (size_t column = first_column; column < first_column + BLOCK; column += RUN) {
            for (uint32_t hits = run_hits(tile, self->thresholds + column, 1); hits;
                 hits &= hits - 1)
                offer(self, column + __builtin_ctz(hits), row, tile[__builtin_ctz(hits)]);
            tile += RUN;
        }
}

static void offer_tile(const search *self, const float *tile, size_t rows, size_t columns) {
    omp_set_lock(&self->locks[rows]);
    offer_to_rows(self, tile, rows * BLOCK, columns * BLOCK);
    omp_unset_lock(&self->locks[rows]);
    if (rows == columns)
        return;
    omp_set_lock(&self->locks[columns]);
    offer_to_columns(self, tile, rows * BLOCK, columns * BLOCK);
    omp_unset_lock(&self->locks[columns]);
}

/* Multiplies one block with itself and all later ones. The CPU's device memory is the host's. */
static emo_status search_block(search *self, size_t block, emo_error *error) {
    const compute_ops *ops = self->place->ops;
    const size_t block_values = (size_t)BLOCK * self->width;
    AUTO(stream) queue = NULL;
    AUTO_FREE float *tile = NULL;
    params *weights = NULL;
    const param_spec spec = {PARAM_MATRIX, BLOCK, self->width, PRECISION_FP32};
    TRY_ALLOC(tile, (size_t)BLOCK * BLOCK, error);
    TRY(ops->stream_new(self->place, &queue, error));
    TRY(ops->params_new(queue, &spec, 1, false, &weights, error));
    ops->params_write(queue, weights, 0, SLOT_VALUE, self->units + block * block_values);

    linear_op product = {
        .params = weights, .bias = NO_PARAM, .type = DTYPE_F32, .rows = BLOCK, .y = tile};
    emo_status status = EMO_OK;
    for (size_t other = block; other < self->blocks && status == EMO_OK; other++) {
        product.x = self->units + other * block_values;
        ops->linear(queue, &product);
        status = ops->finish(queue, error);
        if (status == EMO_OK)
            offer_tile(self, tile, other, block);
    }
    ops->params_free(queue, weights);
    TRY(status);
    const size_t tiles = self->blocks - block;
    const size_t done = atomic_fetch_add(&self->tiles_done, tiles) + tiles;
    return progress_report(self->listener, "Finding neighbours", (double)done,
                           (double)self->blocks * (double)(self->blocks + 1) / 2, error);
}

static emo_status search_all(search *self, emo_error *error) {
    _Atomic emo_status outcome = EMO_OK;
    for (size_t block = 0; block < self->blocks; block++)
        omp_init_lock(&self->locks[block]);
#pragma omp parallel for schedule(dynamic)
    for (size_t block = 0; block < self->blocks; block++) {
        emo_error own = {0};
        const emo_status status = outcome == EMO_OK ? search_block(self, block, &own) : EMO_OK;
        if (status != EMO_OK && atomic_exchange(&outcome, status) == EMO_OK)
            error_set(error, status, "%s", own.message);
    }
    for (size_t block = 0; block < self->blocks; block++)
        omp_destroy_lock(&self->locks[block]);
    return outcome;
}

static emo_status copy_as_units(const point_set *points, float *units, emo_error *error) {
    for (size_t point = 0; point < points->count; point++) {
        float *unit = units + point * points->width;
        memcpy(unit, point_at(points, point), points->width * sizeof *unit);
        if (!isfinite(vector_dot(unit, unit, points->width)))
            return FAIL(error, EMO_FAILED, "an embedding is not finite: try another --encoder");
        vector_normalise(unit, points->width);
    }
    return EMO_OK;
}

emo_status neighbours_find(const point_set *points, int k, const progress *listener,
                           neighbours **out, emo_error *error) {
    const size_t count = points->count, padded = round_up(count, BLOCK);
    AUTO(neighbours) found = NULL;
    AUTO(device) place = NULL;
    AUTO_FREE float *units = NULL;
    AUTO_FREE float *thresholds = NULL;
    AUTO_FREE omp_lock_t *locks = NULL;
    TRY_ALLOC(found, 1, error);
    *found = (neighbours){.count = count, .k = k};
    TRY_ALLOC(found->indices, count * k, error);
    TRY_ALLOC(found->distances, count * k, error);
    TRY_ALLOC(units, padded * points->width, error);
    TRY_ALLOC(thresholds, padded, error);
    TRY_ALLOC(locks, padded / BLOCK, error);
    TRY(copy_as_units(points, units, error));
    TRY(cpu_device_new(&place, error));
    for (size_t point = 0; point < padded; point++)
        thresholds[point] = point < count ? -INFINITY : INFINITY;
    for (size_t slot = 0; slot < count * k; slot++)
        found->distances[slot] = -INFINITY;

    search state = {.count = count,
                    .blocks = padded / BLOCK,
                    .width = points->width,
                    .k = k,
                    .units = units,
                    .indices = found->indices,
                    .cosines = found->distances,
                    .thresholds = thresholds,
                    .locks = locks,
                    .place = place,
                    .listener = listener};
    TRY(search_all(&state, error));
    for (size_t slot = 0; slot < count * k; slot++)
        found->distances[slot] = fmaxf(0, 1 - found->distances[slot]);
    *out = TAKE(found);
    return EMO_OK;
}

void neighbours_free(neighbours *self) {
    if (!self)
        return;
    free(self->indices);
    free(self->distances);
    free(self);
}
