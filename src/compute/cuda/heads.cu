/* The light operations around a model's head: pooling, dropout, gradient reversal and losses. */
#include "compute/cuda/kernel.cuh"
#include "compute/losses.h"

static __global__ void pool_texts(pool_op op) {
    const int text = blockIdx.x, column = blockIdx.y * THREADS + threadIdx.x;
    if (column >= op.width)
        return;
    const int start = op.packing.starts[text], length = op.packing.starts[text + 1] - start;
    const size_t first = (size_t)start * op.width + column;
    float result = length ? load_as(op.x_type, op.x, first) : 0;
    for (int row = 1; row < length && op.pooling != POOLING_FIRST; row++) {
        const float value = load_as(op.x_type, op.x, first + (size_t)row * op.width);
        result = op.pooling == POOLING_MAX ? fmaxf(result, value) : result + value;
    }
    if (op.pooling == POOLING_MEAN && length)
        result /= length;
    store_as(op.y_type, op.y, (size_t)text * op.width + column, result);
}

static __global__ void place_first_rows(pool_op op, const void *dy, void *dx) {
    const int text = blockIdx.x, column = blockIdx.y * THREADS + threadIdx.x;
    const int start = op.packing.starts[text];
    if (column < op.width && op.packing.starts[text + 1] > start)
        store_as(op.x_type, dx, (size_t)start * op.width + column,
                 load_as(op.y_type, dy, (size_t)text * op.width + column));
}

static dim3 grid_of(const pool_op *op) {
    return dim3(op->packing.texts, blocks_for(op->width, THREADS));
}

void cuda_pool(stream *queue, const pool_op *op) {
    launch(queue, pool_texts, grid_of(op), THREADS, *op);
}

void cuda_pool_backward(stream *queue, const pool_op *op, const void *dy, void *dx) {
    cuda_zero(queue, dx, (size_t)op->packing.rows * op->width * dtype_size(op->x_type));
    launch(queue, place_first_rows, grid_of(op), THREADS, *op, dy, dx);
}

static __global__ void drop_all(dropout site, dtype type, void *x, size_t count) {
    const size_t at = thread_index();
    if (at < count)
        store_as(type, x, at, load_as(type, x, at) * dropout_factor(mask_of(site), (uint32_t)at));
}

void cuda_drop(stream *queue, const dropout *site, dtype type, void *x, size_t count) {
    if (site->rate > 0)
        launch(queue, drop_all, blocks_for(count, THREADS), THREADS, *site, type, x, count);
}

static __global__ void add_all(float *y, const float *x, const float *factor, size_t count) {
    const size_t at = thread_index();
    if (at < count)
        y[at] += *factor * x[at];
}

void cuda_add_scaled(stream *queue, float *y, const float *x, const float *factor, size_t count) {
    launch(queue, add_all, blocks_for(count, THREADS), THREADS, y, x, factor, count);
}

/* One block, a thread to a row, so that the totals are summed in a fixed order. */
static __global__ void measure_loss(loss_op op) {
    loss_totals own = {0, 0, 0};
    for (int row = threadIdx.x; row < op.rows; row += THREADS)
        own.loss += row_loss(&op, row, &own);
    const float loss = block_sum(own.loss), hits = block_sum(own.hits),
                tries = block_sum(own.tries);
    if (threadIdx.x == 0)
        *op.totals = {op.totals->loss + loss, op.totals->hits + hits, op.totals->tries + tries};
}

void cuda_loss(stream *queue, const loss_op *op) {
    launch(queue, measure_loss, 1, THREADS, *op);
}
