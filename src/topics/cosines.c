#include "topics/cosines.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

#include "compute/compute.h"
#include "topics/vector.h"

emo_status directions_new(const point_set *points, directions **out, emo_error *error) {
    AUTO(directions) self = NULL;
    TRY_ALLOC(self, 1, error);
    self->points = *points;
    TRY_ALLOC(self->lengths, points->count, error);
    TRY_ALLOC(self->all, points->count, error);
    for (size_t point = 0; point < points->count; point++) {
        const float *vector = point_at(points, point);
        const float length = sqrtf(vector_dot(vector, vector, points->width));
        if (!isfinite(length))
            return FAIL(error, EMO_FAILED, "an embedding is not finite: try another --encoder");
        self->lengths[point] = length > 0 ? length : 1;
        self->all[point] = (int32_t)point;
    }
    *out = TAKE(self);
    return EMO_OK;
}

void directions_free(directions *self) {
    if (!self)
        return;
    free(self->lengths);
    free(self->all);
    free(self);
}

VECTORISED static void divide(const float *vector, float length, int width, float *unit) {
#pragma omp simd
    for (int i = 0; i < width; i++)
        unit[i] = vector[i] / length;
}

void directions_unit(const directions *self, size_t point, float *unit) {
    divide(point_at(&self->points, point), self->lengths[point], self->points.width, unit);
}

/* The CPU's device memory is the host's. */
struct multiplier {
    stream *queue;
    int width;
    float *units, *tile;
};

static void multiplier_free(multiplier *self) {
    if (!self)
        return;
    stream_free(self->queue);
    free(self->units);
    free(self->tile);
    free(self);
}
DEFINE_AUTO(multiplier)

/* Lays the points out at length 1, with rows of zeros up to whole runs, whose number it returns.
 * The points may lie anywhere in gigabytes, so each is asked for a little ahead. */
static size_t gather(multiplier *self, point_list list) {
    enum { AHEAD = 2, LINE_FLOATS = 16 };
    const size_t width = (size_t)self->width, padded = round_up(list.count, RUN);
    for (size_t i = 0; i < list.count; i++) {
        for (size_t at = 0; i + AHEAD < list.count && at < width; at += LINE_FLOATS)
            __builtin_prefetch(point_at(&list.from->points, (size_t)list.ids[i + AHEAD]) + at);
        directions_unit(list.from, (size_t)list.ids[i], self->units + i * width);
    }
    memset(self->units + list.count * width, 0, (padded - list.count) * width * sizeof(float));
    return padded;
}

static emo_status visit_strip(multiplier *self, point_list rows, point_list columns,
                              tile_visitor *visit, const void *context, emo_error *error) {
    const compute_ops *ops = self->queue->ops;
    cosine_tile tile = {.columns = columns, .stride = gather(self, columns), .values = self->tile};
    const param_spec spec = {PARAM_MATRIX, (int)tile.stride, self->width, PRECISION_FP32};
    linear_op product = {.bias = NO_PARAM, .type = DTYPE_F32, .x = self->units, .y = self->tile};
    TRY(ops->params_new(self->queue, &spec, 1, false, &product.params, error));
    ops->params_write(self->queue, product.params, 0, SLOT_VALUE, self->units);
    emo_status status = EMO_OK;
    for (size_t first = 0; first < rows.count && status == EMO_OK; first += TILE_ROWS) {
        tile.rows = list_part(rows, first, TILE_ROWS);
        product.rows = (int)gather(self, tile.rows);
        ops->linear(self->queue, &product);
        status = ops->finish(self->queue, error);
        if (status == EMO_OK)
            visit(context, &tile);
    }
    ops->params_free(self->queue, product.params);
    return status;
}

emo_status cosines_visit(multiplier *self, point_list rows, point_list columns, tile_visitor *visit,
                         const void *context, emo_error *error) {
    if (!rows.count || !columns.count)
        return EMO_OK;
    const size_t strips = round_up(columns.count, TILE_COLUMNS) / TILE_COLUMNS;
    const size_t step = round_up((columns.count + strips - 1) / strips, RUN);
    for (size_t first = 0; first < columns.count; first += step)
        TRY(visit_strip(self, rows, list_part(columns, first, step), visit, context, error));
    return EMO_OK;
}

typedef struct shared_job {
    const cosine_job *job;
    device *place;
    atomic_size_t begun, finished;
} shared_job;

static emo_status take_tasks(shared_job *shared, emo_error *error) {
    const cosine_job *job = shared->job;
    AUTO(multiplier) own = NULL;
    TRY_ALLOC(own, 1, error);
    own->width = job->width;
    TRY_ALLOC(own->units, (size_t)TILE_COLUMNS * job->width, error);
    TRY_ALLOC(own->tile, (size_t)TILE_COLUMNS * TILE_ROWS, error);
    TRY(shared->place->ops->stream_new(shared->place, &own->queue, error));
    for (size_t task; (task = shared->begun++) < job->tasks;) {
        TRY(job->run(own, task, job->context, error));
        const double part = (double)++shared->finished / (double)job->tasks;
        TRY(progress_report(job->listener, job->stage, job->done + job->share * part, 1, error));
    }
    return EMO_OK;
}

emo_status cosines_run(const cosine_job *job, emo_error *error) {
    AUTO(device) place = NULL;
    TRY(cpu_device_new(&place, error));
    shared_job shared = {.job = job, .place = place};
    _Atomic emo_status outcome = EMO_OK;
#pragma omp parallel
    {
        emo_error own = {0};
        emo_status none = EMO_OK;
        const emo_status status = take_tasks(&shared, &own);
        if (status != EMO_OK && atomic_compare_exchange_strong(&outcome, &none, status)) {
            shared.begun = job->tasks;
            error_set(error, status, "%s", own.message);
        }
    }
    return outcome;
}
