/* The layers that work row by row. */
#include "compute/cpu/loops/vector.h"

/* Replaces scores by exponentials, 0 past the last key; `shares` scale them to sum to 1. */
INLINE void exponentiate(float *scores, size_t stride, int keys, float scale, float shares[STRIP]) {
    vec top[STRIP], sum[STRIP];
    EACH_ROW(r) top[r] = splat(-INFINITY);
    for (int k = 0; k < keys; k += LANES) {
        const vec ceiling = choose(lanes_below(keys - k), splat(INFINITY), splat(-INFINITY));
        EACH_ROW(r) top[r] = larger(smaller(load_whole(scores + r * stride + k), ceiling), top[r]);
    }
    EACH_ROW(r) {
        top[r] = splat(max_lanes(top[r]));
        sum[r] = splat(0);
    }
    for (int k = 0; k < keys; k += LANES) {
        const ivec real = lanes_below(keys - k);
        EACH_ROW(r) {
            const vec e =
                exp2_lanes((load_whole(scores + r * stride + k) - top[r]) * (scale * LOG2_E));
            const vec kept = (vec)(real & (ivec)e);
            store_whole(scores + r * stride + k, kept);
            sum[r] += kept;
        }
    }
    EACH_ROW(r) shares[r] = 1 / sum_lanes(sum[r]);
}

INLINE void weigh_row(const attention_rows *a, int query, float share) {
    const size_t start = (size_t)query * padded(a->keys);
    const float *scores = a->scores + start;
    float *gradients = a->weight_gradients ? a->weight_gradients + start : NULL;
    vec expected = {0};
    for (int k = 0; k < a->keys; k += LANES) {
        vec weight = load_whole(scores + k) * share;
        if (a->drops)
            weight *= dropout_lanes(a->mask, a->first_index + query * a->index_step + k);
        store(a->weights.type, a->weights.data, start + k, LANES, weight);
        if (gradients) {
            const vec weighted = weight * load_whole(gradients + k);
            store_whole(gradients + k, weighted);
            expected += weighted;
        }
    }
    if (!gradients)
        return;
    const float offset = sum_lanes(expected) * share;
    for (int k = 0; k < a->keys; k += LANES)
        store(a->weights.type, a->score_gradients.data, start + k, LANES,
              (load_whole(gradients + k) - load_whole(scores + k) * offset) * a->scale);
}

static void softmax(const attention_rows *rows) {
    const attention_rows a = *rows;
    const size_t stride = padded(a.keys);
    for (int first = 0; first < a.queries; first += STRIP) {
        float shares[STRIP];
        exponentiate(a.scores + first * stride, stride, a.keys, a.scale, shares);
        for (int r = 0; r < min_int(STRIP, a.queries - first); r++)
            weigh_row(&a, first + r, shares[r]);
    }
}

/* Leaves the normalised rows in x, and their reciprocal deviations in `saved`, for the backward
 * pass. A short strip repeats its last row. */
INLINE void norm_strip(dtype type, bool whole_vectors, const norm_rows *rows, int first, int last,
                       float *work) {
    const norm_rows n = *rows;
    const norm_op op = *n.op;
    size_t start[STRIP];
    vec sum[STRIP], mean[STRIP], spread[STRIP];
    EACH_ROW(r) {
        start[r] = (size_t)min_int(first + r, last) * n.width;
        sum[r] = splat(0);
    }
    for (int c = 0; c < n.width; c += LANES) {
        const int left = whole_vectors ? LANES : n.width - c;
        const vec bias = n.bias ? load_floats(n.bias, c, left) : splat(0);
        EACH_ROW(r) {
            vec x = load(type, op.x, start[r] + c, left) + bias;
            if (op.dropout.rate > 0)
                x *= dropout_lanes(n.mask, start[r] + c);
            if (op.residual)
                x += load(type, op.residual, start[r] + c, left);
            store_whole(work + c * STRIP + r * LANES, x);
            sum[r] += x;
        }
    }
    EACH_ROW(r) {
        mean[r] = splat(sum_lanes(sum[r]) / n.width);
        sum[r] = splat(0);
    }
    for (int c = 0; c < n.width; c += LANES) {
        const ivec real = lanes_below(whole_vectors ? LANES : n.width - c);
        EACH_ROW(r) {
            const vec centred =
                (vec)(real & (ivec)(load_whole(work + c * STRIP + r * LANES) - mean[r]));
            sum[r] += centred * centred;
        }
    }
    EACH_ROW(r) {
        spread[r] = splat(1 / sqrtf(sum_lanes(sum[r]) / n.width + op.epsilon));
        if (op.saved)
            op.saved[2 * min_int(first + r, last)] = spread[r][0];
    }
    for (int c = 0; c < n.width; c += LANES) {
        const int left = whole_vectors ? LANES : n.width - c;
        const vec scale = load_floats(n.scale, c, left), shift = load_floats(n.shift, c, left);
        EACH_ROW(r) {
            const vec unit = (load_whole(work + c * STRIP + r * LANES) - mean[r]) * spread[r];
            if (op.saved)
                store(type, op.x, start[r] + c, left, unit);
            store(type, op.y, start[r] + c, left, unit * scale + shift);
        }
    }
}

static void norm(const norm_rows *rows, int first, int count, float *work) {
    for (int row = first; row < first + count; row += STRIP) {
        if (rows->op->type == DTYPE_BF16 && rows->width % LANES == 0)
            norm_strip(DTYPE_BF16, true, rows, row, first + count - 1, work);
        else
            norm_strip(rows->op->type, false, rows, row, first + count - 1, work);
    }
}

static void norm_backward(const norm_rows *rows, int first, int count, float *sums) {
    const norm_rows n = *rows;
    const norm_op op = *n.op;
    const size_t stride = padded(n.width);
    memset(sums, 0, 3 * stride * sizeof *sums);
    for (size_t row = first; row < (size_t)first + count; row++) {
        const size_t start = row * n.width;
        vec sum = {0}, along = {0};
        for (int c = 0, left = n.width; left > 0; c += LANES, left -= LANES) {
            const vec dy = load(op.type, n.dy, start + c, left);
            const vec unit = load(op.type, op.x, start + c, left);
            const vec scaled = dy * load_floats(n.scale, c, left);
            add_to(sums + c, dy * unit);
            add_to(sums + stride + c, dy);
            sum += scaled;
            along += scaled * unit;
        }
        const float mean = sum_lanes(sum) / n.width, slope = sum_lanes(along) / n.width;
        const float spread = op.saved[2 * row];
        for (int c = 0, left = n.width; left > 0; c += LANES, left -= LANES) {
            const vec scaled = load(op.type, n.dy, start + c, left) * load_floats(n.scale, c, left);
            vec dx = (scaled - mean - load(op.type, op.x, start + c, left) * slope) * spread;
            store(op.type, n.dy, start + c, left, dx);
            if (op.dropout.rate > 0)
                dx *= dropout_lanes(n.mask, start + c);
            store(op.type, n.dx, start + c, left, dx);
            add_to(sums + 2 * stride + c, dx);
        }
    }
}

static void activation_backward(const matrix *gradient, const void *slopes, float *sums) {
    const matrix dy = *gradient;
    memset(sums, 0, padded(dy.columns) * sizeof *sums);
    for (int r = 0; r < dy.rows; r++)
        for (int c = 0, left = dy.columns; left > 0; c += LANES, left -= LANES) {
            const size_t at = r * dy.stride + c;
            vec v = load(dy.type, dy.data, at, left);
            if (slopes) {
                v *= load(dy.type, slopes, at, left);
                store(dy.type, dy.data, at, left, v);
            }
            add_to(sums + c, v);
        }
}

static void add_rows(const float *a, const float *b, const float *c, const matrix *y) {
    const matrix out = *y;
    for (int i = 0, left = out.columns; left > 0; i += LANES, left -= LANES) {
        vec sum = load_floats(a, i, left);
        if (b)
            sum += load_floats(b, i, left);
        if (c)
            sum += load_floats(c, i, left);
        store(out.type, out.data, i, left, sum);
    }
}

/* x has at least one row. */
INLINE vec pool_columns(const matrix *x, pooling kind, int column) {
    const int rows = kind == POOLING_FIRST ? 1 : x->rows, left = x->columns - column;
    vec result = load(x->type, x->data, column, left);
    for (int r = 1; r < rows; r++) {
        const vec next = load(x->type, x->data, r * x->stride + column, left);
        result = kind == POOLING_MAX ? larger(result, next) : result + next;
    }
    return kind == POOLING_MEAN ? result / (float)rows : result;
}

static void pool(const matrix *x, pooling kind, const matrix *y) {
    for (int c = 0; c < x->columns; c += LANES)
        store(y->type, y->data, c, x->columns - c, pool_columns(x, kind, c));
}

static void max_backward(const matrix *input, const matrix *dy, void *dx) {
    const matrix x = *input;
    for (int c = 0, left = x.columns; left > 0; c += LANES, left -= LANES) {
        const vec top = pool_columns(&x, POOLING_MAX, c);
        vec unclaimed = load(dy->type, dy->data, c, left);
        for (int r = 0; r < x.rows; r++) {
            const ivec wins = load(x.type, x.data, r * x.stride + c, left) == top;
            store(x.type, dx, r * x.stride + c, left, choose(wins, unclaimed, splat(0)));
            unclaimed = choose(wins, splat(0), unclaimed);
        }
    }
}

enum { MIX_VECTORS = 8 };

/* Sums `count` vectors of one row in registers; the last has `left` values. */
INLINE void mix_columns(dtype type, const mix_op *op, size_t row, int column, int count, int left) {
    vec sums[MIX_VECTORS] = {0};
    for (int entry = op->starts[row]; entry < op->starts[row + 1]; entry++) {
        const size_t from = (size_t)op->sources[entry] * op->width + column;
        const float weight = op->weights ? op->weights[entry] : 1;
        UNROLL for (int v = 0; v < count; v++) sums[v] +=
            load(type, op->x, from + v * LANES, left) * weight;
    }
    UNROLL for (int v = 0; v < count; v++)
        store(type, op->y, row * op->width + column + v * LANES, left, sums[v]);
}

INLINE void mix_rows(dtype type, const mix_op *op) {
    for (int first = 0; first < op->rows; first += MIX_ROWS) {
        const int end = min_int(first + MIX_ROWS, op->rows);
        int column = 0;
        for (; column + MIX_VECTORS * LANES <= op->width; column += MIX_VECTORS * LANES)
            for (int row = first; row < end; row++)
                mix_columns(type, op, row, column, MIX_VECTORS, LANES);
        for (; column < op->width; column += LANES)
            for (int row = first; row < end; row++)
                mix_columns(type, op, row, column, 1, op->width - column);
    }
}

static void mix(const mix_op *given) {
    const mix_op op = *given;
    if (op.type == DTYPE_BF16)
        mix_rows(DTYPE_BF16, &op);
    else
        mix_rows(DTYPE_F32, &op);
}

static int list_nonzero(const float *x, int count, float *values, int32_t *places) {
    int found = 0;
#if LANES == 16
    for (int at = 0; at < count; at += LANES) {
        const vec v = load_floats(x, at, count - at);
        const __mmask16 kept = _mm512_cmpneq_ps_mask(v, splat(0));
        const ivec place = (ivec){EACH_LANE(LANE)} + at;
        store_whole(values + found, _mm512_maskz_compress_ps(kept, v));
        store_whole(places + found, _mm512_maskz_compress_ps(kept, (vec)place));
        found += __builtin_popcount(kept);
    }
#else
    for (int at = 0; at < count; at++) {
        values[found] = x[at];
        places[found] = at;
        found += x[at] != 0;
    }
#endif
    return found;
}

static void drop(dropout_mask mask, uint32_t first_index, const matrix *row) {
    const matrix x = *row;
    for (int c = 0, left = x.columns; left > 0; c += LANES, left -= LANES)
        store(x.type, x.data, c, left,
              load(x.type, x.data, c, left) * dropout_lanes(mask, first_index + c));
}

static void add_scaled(float *y, const void *x, dtype type, float factor, size_t count) {
    for (ptrdiff_t i = 0, left = count; left > 0; i += LANES, left -= LANES)
        store(DTYPE_F32, y, i, left, load_floats(y, i, left) + load(type, x, i, left) * factor);
}
