/* Looking tokens up in the embedding tables, and the tables' gradients. */
#include "compute/cuda/kernel.cuh"

template <class T, int N>
static __global__ void look_up(embed_op op, int width, const float *words, const float *positions,
                               const float *segment) {
    const int row = warp_index();
    if (row >= op.rows)
        return;
    const float *word = words + (size_t)op.word_ids[row] * width;
    const float *position = positions ? positions + (size_t)op.position_ids[row] * width : NULL;
    for (int column = lane_index() * N; column < width; column += WARP * N) {
        floats<N> sum = load<N>(word + column);
        if (position)
            add(sum, load<N>(position + column));
        if (segment)
            add(sum, load<N>(segment + column));
        store((T *)op.y + (size_t)row * width + column, sum);
    }
}

void cuda_embed(stream *queue, const embed_op *op) {
    const tensor words = tensor_at(op->params, op->words);
    launch(queue, KERNEL_FOR(look_up, op->type, words.columns, 4), blocks_for(op->rows, WARPS),
           THREADS, *op, words.columns, words.value, tensor_at(op->params, op->positions).value,
           tensor_at(op->params, op->segments).value);
}

/* The warp of an id's first row adds up all of that id's rows, in order, so no atomics are needed.
 * It takes WARP N columns. */
template <class T, int N>
static __global__ void gather_rows(const int32_t *ids, int rows, int width, const void *dy,
                                   float *gradient) {
    const int row = warp_index();
    if (row >= rows)
        return;
    const int id = ids[row], column = (blockIdx.y * WARP + lane_index()) * N;
    floats<N> sum = {};
    for (int first = 0; first < rows; first += WARP) {
        const int other = first + lane_index();
        unsigned same = __ballot_sync(ALL_LANES, other < rows && ids[other] == id);
        if (same && first + __ffs(same) - 1 < row)
            return;
        for (; same && column < width; same &= same - 1)
            add(sum, load<N>((const T *)dy + (size_t)(first + __ffs(same) - 1) * width + column));
    }
    if (column < width)
        store(gradient + (size_t)id * width + column, sum);
}

static float *cleared_gradient(stream *queue, const tensor &table) {
    cuda_zero(queue, table.gradient, (size_t)table.rows * table.columns * sizeof(float));
    return (float *)table.gradient;
}

static void table_backward(stream *queue, const embed_op *op, int index, const int32_t *ids,
                           const void *dy) {
    const tensor table = tensor_at(op->params, index);
    const int width = table.columns;
    const dim3 grid(blocks_for(op->rows, WARPS),
                    blocks_for(width, WARP * elements_at_once(op->type, width, 8)));
    launch(queue, KERNEL_FOR(gather_rows, op->type, width, 8), grid, THREADS, ids, op->rows, width,
           dy, cleared_gradient(queue, table));
}

void cuda_embed_backward(stream *queue, const embed_op *op, const void *dy) {
    table_backward(queue, op, op->words, op->word_ids, dy);
    if (op->positions != NO_PARAM)
        table_backward(queue, op, op->positions, op->position_ids, dy);
    if (op->segments == NO_PARAM)
        return;
    const tensor segments = tensor_at(op->params, op->segments);
    column_sum sum = {op->type, op->rows, segments.columns, (void *)dy};
    sum.sums = cleared_gradient(queue, segments);
    sum_columns(queue, &sum);
}
