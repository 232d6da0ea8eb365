/* The light operations around a model's head: pooling, dropout, gradient reversal and losses. */
#include "compute/cuda/kernel.cuh"
#include "compute/losses.h"

/* A thread's column of its block's text. */
struct text_column {
    int length;
    size_t x, y; /* of its first row, and of its pooled value */
};

static __device__ text_column column_of(const pool_op &op, int column) {
    const int text = blockIdx.x, start = op.packing.starts[text];
    return {op.packing.starts[text + 1] - start, (size_t)start * op.width + column,
            (size_t)text * (op.y_stride ? op.y_stride : op.width) + column};
}

/* Where in x the pooled value comes from; of equal maxima, the first. */
static __device__ size_t chosen_element(const pool_op &op, const text_column &own) {
    size_t best = own.x;
    for (int row = 1; row < own.length && op.pooling == POOLING_MAX; row++) {
        const size_t at = own.x + (size_t)row * op.width;
        best = load_as(op.x_type, op.x, at) > load_as(op.x_type, op.x, best) ? at : best;
    }
    return best;
}

static __global__ void pool_texts(pool_op op) {
    const int column = blockIdx.y * THREADS + threadIdx.x;
    if (column >= op.width)
        return;
    const text_column own = column_of(op, column);
    float result = 0;
    if (own.length && op.pooling == POOLING_MEAN) {
        for (int row = 0; row < own.length; row++)
            result += load_as(op.x_type, op.x, own.x + (size_t)row * op.width);
        result /= own.length;
    } else if (own.length) {
        result = load_as(op.x_type, op.x, chosen_element(op, own));
    }
    store_as(op.y_type, op.y, own.y, result);
}

static __global__ void pool_texts_backward(pool_op op, const void *dy, void *dx) {
    const int column = blockIdx.y * THREADS + threadIdx.x;
    const text_column own = column_of(op, column);
    if (column < op.width && own.length)
        store_as(op.x_type, dx, chosen_element(op, own), load_as(op.y_type, dy, own.y));
}

static dim3 grid_of(const pool_op *op) {
    return dim3(op->packing.texts, blocks_for(op->width, THREADS));
}

void cuda_pool(stream *queue, const pool_op *op) {
    launch(queue, pool_texts, grid_of(op), THREADS, *op);
}

void cuda_pool_backward(stream *queue, const pool_op *op, const void *dy, void *dx) {
    cuda_zero(queue, dx, (size_t)op->packing.rows * op->width * dtype_size(op->x_type));
    launch(queue, pool_texts_backward, grid_of(op), THREADS, *op, dy, dx);
}

static __global__ void mix_rows(mix_op op) {
    const size_t at = thread_index(), row = at / op.width, column = at % op.width;
    if (row >= (size_t)op.rows)
        return;
    float sum = 0;
    for (int entry = op.starts[row]; entry < op.starts[row + 1]; entry++)
        sum += (op.weights ? op.weights[entry] : 1) *
               load_as(op.type, op.x, (size_t)op.sources[entry] * op.width + column);
    store_as(op.type, op.y, at, sum);
}

void cuda_mix(stream *queue, const mix_op *op) {
    launch(queue, mix_rows, blocks_for((size_t)op->rows * op->width, THREADS), THREADS, *op);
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
