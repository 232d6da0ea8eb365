/* Attention in fp32, and for any head size. A warp takes one row and WARP columns of its result:
 * its lanes first score a row of the text each, then sum a column each. */
#include "compute/cuda/span.cuh"

template <class T> static __device__ float dot(const T *a, const T *b, int size) {
    float sum = 0;
    if (size % 4) {
        for (int i = 0; i < size; i++)
            sum += load<1>(a + i)[0] * load<1>(b + i)[0];
        return sum;
    }
    for (int i = 0; i < size; i += 4) {
        const floats<4> x = load<4>(a + i), y = load<4>(b + i);
        sum += x[0] * y[0] + x[1] * y[1] + x[2] * y[2] + x[3] * y[3];
    }
    return sum;
}

static __device__ int own_column() {
    return blockIdx.y * WARP + lane_index();
}

/* The sum over up to WARP rows of this lane's column; lane r holds the weight of row r. */
template <class T>
static __device__ float weigh_rows(float weight, const T *rows, size_t stride, int count,
                                   int size) {
    const T *column = rows + (own_column() < size ? own_column() : 0);
    float sum = 0;
    for (int row = 0; row < count && row < WARP; row++)
        sum += __shfl_sync(ALL_LANES, weight, row) * load<1>(column + row * stride)[0];
    return sum;
}

template <class T> static __global__ void attend(attention_op op) {
    const span s = span_of<1>(op);
    if (s.offset >= s.y_length)
        return;
    const T *qkv = (const T *)op.qkv;
    const int size = op.head_size, keys = s.offset < s.asking ? s.length : 0;
    const float scale = 1 / sqrtf(size);
    float top = -INFINITY, total = 0, result = 0;
    for (int first = 0; first < keys; first += WARP) {
        const int key = first + lane_index();
        const float score = key < keys ? scale * dot(qkv + s.q + s.offset * s.qkv_stride,
                                                     qkv + s.k + key * s.qkv_stride, size)
                                       : -INFINITY;
        const float new_top = fmaxf(top, lane_max(score));
        const float fade = expf(top - new_top), weight = expf(score - new_top);
        top = new_top;
        total = total * fade + lane_sum(weight);
        result = result * fade + weigh_rows(weight * s.kept(s.offset, key),
                                            qkv + s.v + first * s.qkv_stride, s.qkv_stride,
                                            keys - first, size);
    }
    if (own_column() < size)
        store<1>((T *)op.y + s.y + s.offset * s.y_stride + own_column(),
                 {keys ? result / total : 0});
    if (op.saved && keys && own_column() == 0)
        op.saved[s.saved_index(s.offset)] = top + logf(total);
}

struct pair_gradient {
    float weight; /* after dropout */
    float score;  /* the gradient of q k' */
};

template <class T>
static __device__ pair_gradient gradient_of(const attention_op &op, const span &s, const T *dy,
                                            int query, int key) {
    if (query >= s.asking || key >= s.length)
        return {0, 0};
    const T *qkv = (const T *)op.qkv;
    const int size = op.head_size;
    const size_t y = s.y + query * s.y_stride;
    const float scale = 1 / sqrtf(size), kept = s.kept(query, key);
    const float score = dot(qkv + s.q + query * s.qkv_stride, qkv + s.k + key * s.qkv_stride, size);
    const float weight = expf(scale * score - op.saved[s.saved_index(query)]);
    const float pull = kept * dot(dy + y, qkv + s.v + key * s.qkv_stride, size);
    return {weight * kept, scale * weight * (pull - dot(dy + y, (const T *)op.y + y, size))};
}

template <class T>
static __global__ void attend_backward(attention_op op, const void *dy_any, void *dqkv) {
    const span s = span_of<1>(op);
    if (s.offset >= s.length)
        return;
    const T *qkv = (const T *)op.qkv, *dy = (const T *)dy_any;
    const int size = op.head_size;
    float dq = 0, dk = 0, dv = 0;
    for (int first = 0; first < s.length && s.offset < s.asking; first += WARP) {
        const pair_gradient g = gradient_of(op, s, dy, s.offset, first + lane_index());
        dq += weigh_rows(g.score, qkv + s.k + first * s.qkv_stride, s.qkv_stride, s.length - first,
                         size);
    }
    for (int first = 0; first < s.asking; first += WARP) {
        const pair_gradient g = gradient_of(op, s, dy, first + lane_index(), s.offset);
        const int count = s.asking - first;
        dk += weigh_rows(g.score, qkv + s.q + first * s.qkv_stride, s.qkv_stride, count, size);
        dv += weigh_rows(g.weight, dy + s.y + first * s.y_stride, s.y_stride, count, size);
    }
    if (own_column() >= size)
        return;
    T *out = (T *)dqkv + s.offset * s.qkv_stride + own_column();
    store<1>(out + s.q, {dq});
    store<1>(out + s.k, {dk});
    store<1>(out + s.v, {dv});
}

static bool fits_tiles(const attention_op *op) {
    return op->type == DTYPE_BF16 && (op->head_size == 32 || op->head_size == 64);
}

static dim3 grid_of(const attention_op *op) {
    return dim3(span_blocks<1>(op), blocks_for(op->head_size, WARP));
}

void cuda_attention(stream *queue, const attention_op *op) {
    if (fits_tiles(op))
        tiled_attention(queue, op);
    else
        launch(queue, op->type == DTYPE_F32 ? attend<float> : attend<bf16>, grid_of(op),
               SPAN_WARPS * WARP, *op);
}

void cuda_attention_backward(stream *queue, const attention_op *op, const void *dy, void *dqkv) {
    if (fits_tiles(op))
        tiled_attention_backward(queue, op, dy, dqkv);
    else
        launch(queue, op->type == DTYPE_F32 ? attend_backward<float> : attend_backward<bf16>,
               grid_of(op), SPAN_WARPS * WARP, *op, dy, dqkv);
}
