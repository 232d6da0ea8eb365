/* bf16 attention on the tensor cores, with the running softmax and the recomputed weights of
 * FlashAttention (Dao et al. 2022). Texts are short, so a tile is just 16 rows and belongs to one
 * warp, which needs neither shared memory nor barriers. */
#include "compute/cuda/span.cuh"

constexpr int TILE = 16;

/* Scores are kept in base 2, for the card's exp2 instruction. */
template <int SIZE> constexpr float SCALE = SIZE == 64 ? 0.125F : 0.17677670F;
template <int SIZE> constexpr float SCALE_2 = SCALE<SIZE> * 1.44269504F;

/* A lane holds parts of two rows of a tile: `half` is 0 or 1. */
static __device__ int own_row(int half) {
    return half * 8 + lane_index() / 4;
}

/* TILE rows of one head, as 8 x 8 blocks. A lane loads 16 adjacent bytes, a pair for each of four
 * blocks. That shuffles the columns, which sums over them do not mind, and storing undoes it. */
template <int SIZE> struct tile {
    uint32_t blocks[2][SIZE / 8];

    /* Rows from `count` on are 0. */
    __device__ tile(const bf16 *from, size_t stride, int count) {
#pragma unroll
        for (int half = 0; half < 2; half++)
#pragma unroll
            for (int block = 0; block < SIZE / 8; block += 4) {
                packet<uint32_t, 4> pairs = {};
                if (own_row(half) < count)
                    pairs = *(const packet<uint32_t, 4> *)(from + own_row(half) * stride +
                                                           (block + lane_index() % 4) * 8);
                for (int i = 0; i < 4; i++)
                    blocks[half][block + i] = pairs[i];
            }
    }
};

/* A lane's eight values of a TILE x TILE matrix. */
struct square {
    float values[2][4];

    __device__ float &operator[](int i) {
        return values[i / 4][i % 4];
    }
};

static __device__ int half_of(int i) {
    return i / 2 % 2;
}

static __device__ int column_of(int i) {
    return i / 4 * 8 + lane_index() % 4 * 2 + i % 2;
}

/* A square in bf16, as the four blocks that multiply_blocks takes. */
struct operand {
    uint32_t blocks[4];
};

static __device__ operand rounded(const square &matrix) {
    const auto &v = matrix.values;
    return {{pack_pair(v[0][0], v[0][1]), pack_pair(v[0][2], v[0][3]), pack_pair(v[1][0], v[1][1]),
             pack_pair(v[1][2], v[1][3])}};
}

static __device__ operand transposed(const operand &matrix) {
    const auto &b = matrix.blocks;
    return {{transpose_block(b[0]), transpose_block(b[2]), transpose_block(b[1]),
             transpose_block(b[3])}};
}

/* a b' */
template <int SIZE>
static __device__ square row_products(const tile<SIZE> &a, const tile<SIZE> &b) {
    square result = {};
#pragma unroll
    for (int k = 0; k < SIZE / 8; k += 2) {
        const uint32_t left[4] = {a.blocks[0][k], a.blocks[1][k], a.blocks[0][k + 1],
                                  a.blocks[1][k + 1]};
        for (int side = 0; side < 2; side++)
            multiply_blocks(result.values[side], left, b.blocks[side][k], b.blocks[side][k + 1]);
    }
    return result;
}

/* TILE rows of sums, in a tile's order of columns. */
template <int SIZE> struct tile_sums {
    float values[SIZE / 8][4] = {};

    __device__ void add_product(const operand &weights, const tile<SIZE> &rows) {
#pragma unroll
        for (int block = 0; block < SIZE / 8; block++) {
            const uint32_t upper = transpose_block(rows.blocks[0][block]);
            const uint32_t lower = transpose_block(rows.blocks[1][block]);
            multiply_blocks(values[block], weights.blocks, upper, lower);
        }
    }

    __device__ void scale_row(int half, float factor) {
#pragma unroll
        for (int block = 0; block < SIZE / 8; block++) {
            values[block][2 * half] *= factor;
            values[block][2 * half + 1] *= factor;
        }
    }

    __device__ void write(bf16 *to, size_t stride, int count) const {
#pragma unroll
        for (int half = 0; half < 2; half++)
#pragma unroll
            for (int block = 0; block < SIZE / 8; block += 4) {
                floats<8> run;
                for (int i = 0; i < 8; i++)
                    run[i] = values[block + i / 2][2 * half + i % 2];
                if (own_row(half) < count)
                    store(to + own_row(half) * stride + (block + lane_index() % 4) * 8, run);
            }
    }
};

/* Keys and values from `first` on. */
template <int SIZE> struct key_tiles {
    tile<SIZE> k, v;

    __device__ key_tiles(const attention_op &op, const span &s, int first)
        : k((const bf16 *)op.qkv + s.k + first * s.qkv_stride, s.qkv_stride, s.length - first),
          v((const bf16 *)op.qkv + s.v + first * s.qkv_stride, s.qkv_stride, s.length - first) {
    }
};

template <int SIZE>
static __device__ tile<SIZE> queries_from(const attention_op &op, const span &s, int first) {
    return {(const bf16 *)op.qkv + s.q + first * s.qkv_stride, s.qkv_stride, s.asking - first};
}

template <int SIZE> static __global__ void attend_tile(attention_op op) {
    const span s = span_of<TILE>(op);
    if (s.offset >= s.y_length)
        return;
    const int keys = s.offset < s.asking ? s.length : 0;
    const tile<SIZE> q = queries_from<SIZE>(op, s, s.offset);
    tile_sums<SIZE> y;
    float top[2] = {-INFINITY, -INFINITY}, total[2] = {0, 0};
    for (int first = 0; first < keys; first += TILE) {
        const key_tiles<SIZE> next(op, s, first);
        square weights = row_products(q, next.k);
        float new_top[2] = {top[0], top[1]};
#pragma unroll
        for (int i = 0; i < 8; i++) {
            weights[i] = first + column_of(i) < keys ? weights[i] * SCALE_2<SIZE> : -INFINITY;
            new_top[half_of(i)] = fmaxf(new_top[half_of(i)], weights[i]);
        }
#pragma unroll
        for (int half = 0; half < 2; half++) {
            new_top[half] = lane_max<4>(new_top[half]);
            const float fade = exp2f(top[half] - new_top[half]);
            top[half] = new_top[half];
            total[half] *= fade;
            y.scale_row(half, fade);
        }
#pragma unroll
        for (int i = 0; i < 8; i++) {
            weights[i] = exp2f(weights[i] - top[half_of(i)]);
            total[half_of(i)] += weights[i];
            weights[i] *= s.kept(s.offset + own_row(half_of(i)), first + column_of(i));
        }
        y.add_product(rounded(weights), next.v);
    }
#pragma unroll
    for (int half = 0; half < 2 && keys; half++) {
        const int query = s.offset + own_row(half);
        const float sum = lane_sum<4>(total[half]);
        y.scale_row(half, 1 / sum);
        if (op.saved && query < s.asking && lane_index() % 4 == 0)
            op.saved[s.saved_index(query)] = top[half] + log2f(sum);
    }
    y.write((bf16 *)op.y + s.y + s.offset * s.y_stride, s.y_stride, s.y_length - s.offset);
}

/* What the backward pass needs of the queries from `first` on. */
template <int SIZE> struct query_tiles {
    tile<SIZE> q, dy;
    float log_total[2]; /* infinite where there is no query, which makes its weights 0 */
    float mean_pull[2]; /* dy y', the weighted mean of the weights' gradients */

    __device__ query_tiles(const attention_op &op, const span &s, const bf16 *all_dy, int first)
        : q(queries_from<SIZE>(op, s, first)),
          dy(all_dy + s.y + first * s.y_stride, s.y_stride, s.asking - first) {
        const tile<SIZE> y((const bf16 *)op.y + s.y + first * s.y_stride, s.y_stride,
                           s.asking - first);
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const int query = first + own_row(half);
            log_total[half] = query < s.asking ? op.saved[s.saved_index(query)] : INFINITY;
            float sum = 0;
#pragma unroll
            for (int block = 0; block < SIZE / 8; block++) {
                const uint32_t a = dy.blocks[half][block], b = y.blocks[half][block];
                sum += first_of(a) * first_of(b) + second_of(a) * second_of(b);
            }
            mean_pull[half] = lane_sum<4>(sum);
        }
    }
};

/* With a row for each query and a column for each key. */
struct square_gradients {
    square weights; /* after dropout */
    square scores;  /* the gradient of q k' */
};

template <int SIZE>
static __device__ square_gradients gradients_of(const span &s, const query_tiles<SIZE> &queries,
                                                int first_query, const key_tiles<SIZE> &keys,
                                                int first_key) {
    square_gradients g = {row_products(queries.q, keys.k), row_products(queries.dy, keys.v)};
#pragma unroll
    for (int i = 0; i < 8; i++) {
        const int half = half_of(i), key = first_key + column_of(i);
        const float kept = s.kept(first_query + own_row(half), key);
        const float weight =
            key < s.length ? exp2f(g.weights[i] * SCALE_2<SIZE> - queries.log_total[half]) : 0;
        g.scores[i] = SCALE<SIZE> * weight * (kept * g.scores[i] - queries.mean_pull[half]);
        g.weights[i] = weight * kept;
    }
    return g;
}

template <int SIZE>
static __device__ void backward_to_queries(const attention_op &op, const span &s, const bf16 *dy,
                                           bf16 *out) {
    const query_tiles<SIZE> queries(op, s, dy, s.offset);
    tile_sums<SIZE> dq;
    for (int first = 0; first < s.length && s.offset < s.asking; first += TILE) {
        const key_tiles<SIZE> keys(op, s, first);
        dq.add_product(rounded(gradients_of(s, queries, s.offset, keys, first).scores), keys.k);
    }
    dq.write(out + s.q, s.qkv_stride, s.length - s.offset);
}

template <int SIZE>
static __device__ void backward_to_keys(const attention_op &op, const span &s, const bf16 *dy,
                                        bf16 *out) {
    const key_tiles<SIZE> keys(op, s, s.offset);
    tile_sums<SIZE> dk, dv;
    for (int first = 0; first < s.asking; first += TILE) {
        const query_tiles<SIZE> queries(op, s, dy, first);
        const square_gradients g = gradients_of(s, queries, first, keys, s.offset);
        dk.add_product(transposed(rounded(g.scores)), queries.q);
        dv.add_product(transposed(rounded(g.weights)), queries.dy);
    }
    dk.write(out + s.k, s.qkv_stride, s.length - s.offset);
    dv.write(out + s.v, s.qkv_stride, s.length - s.offset);
}

/* Each tile has two warps, one for its queries and one for its keys and values. Both work out the
 * weights, and in return no two warps add to one sum. */
template <int SIZE>
static __global__ void attend_tile_backward(attention_op op, const bf16 *dy, bf16 *dqkv) {
    const span s = span_of<TILE>(op);
    if (s.offset >= s.length)
        return;
    bf16 *out = dqkv + s.offset * s.qkv_stride;
    if (blockIdx.y == 0)
        backward_to_keys<SIZE>(op, s, dy, out);
    else
        backward_to_queries<SIZE>(op, s, dy, out);
}

void tiled_attention(stream *queue, const attention_op *op) {
    launch(queue, op->head_size == 64 ? attend_tile<64> : attend_tile<32>, span_blocks<TILE>(op),
           SPAN_WARPS * WARP, *op);
}

void tiled_attention_backward(stream *queue, const attention_op *op, const void *dy, void *dqkv) {
    launch(queue, op->head_size == 64 ? attend_tile_backward<64> : attend_tile_backward<32>,
           dim3(span_blocks<TILE>(op), 2), SPAN_WARPS * WARP, *op, (const bf16 *)dy, (bf16 *)dqkv);
}
