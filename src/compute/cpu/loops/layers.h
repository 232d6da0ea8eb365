/* The layers that work row by row. */
#include "compute/cpu/loops/vector.h"

/* Replaces scores by exponentials, 0 past the last key; returns what scales them to sum to 1. */
INLINE float exponentiate(float *scores, int keys, float scale) {
    vec top = splat(-INFINITY), sum = {0};
    for (int k = 0; k < keys; k += LANES)
        top = larger(choose(lanes_below(keys - k), load_whole(scores + k), top), top);
    const float highest = max_lanes(top);
    for (int k = 0; k < keys; k += LANES) {
        const vec e = exp2_lanes((load_whole(scores + k) - highest) * (scale * LOG2_E));
        const vec kept = choose(lanes_below(keys - k), e, splat(0));
        store_whole(scores + k, kept);
        sum += kept;
    }
    return 1 / sum_lanes(sum);
}

static void softmax(const attention_rows *rows) {
    const attention_rows a = *rows;
    const size_t stride = padded(a.keys);
    for (int q = 0; q < a.queries; q++) {
        float *scores = a.scores + q * stride;
        float *gradients = a.weight_gradients ? a.weight_gradients + q * stride : NULL;
        const float share = exponentiate(scores, a.keys, a.scale);
        vec expected = {0};
        for (int k = 0; k < a.keys; k += LANES) {
            vec weight = load_whole(scores + k) * share;
            if (a.drops)
                weight *= dropout_lanes(a.mask, a.first_index + q * a.index_step + k);
            store(a.weights.type, a.weights.data, q * stride + k, LANES, weight);
            if (gradients) {
                const vec weighted = weight * load_whole(gradients + k);
                store_whole(gradients + k, weighted);
                expected += weighted;
            }
        }
        if (!gradients)
            continue;
        const float offset = sum_lanes(expected) * share;
        for (int k = 0; k < a.keys; k += LANES)
            store(a.weights.type, a.score_gradients.data, q * stride + k, LANES,
                  (load_whole(gradients + k) - load_whole(scores + k) * offset) * a.scale);
    }
}

/* Leaves the normalised row in x, and its reciprocal deviation in `saved`, for the backward pass.
 */
static void norm(const norm_rows *rows, int first, int count, float *work) {
    const norm_rows n = *rows;
    const norm_op op = *n.op;
    for (size_t row = first; row < (size_t)first + count; row++) {
        const size_t start = row * n.width;
        vec sum = {0}, squares = {0};
        for (int c = 0, left = n.width; left > 0; c += LANES, left -= LANES) {
            vec x = load(op.type, op.x, start + c, left);
            if (n.bias)
                x += load_floats(n.bias, c, left);
            if (op.dropout.rate > 0)
                x *= dropout_lanes(n.mask, start + c);
            if (op.residual)
                x += load(op.type, op.residual, start + c, left);
            store_whole(work + c, x);
            sum += x;
        }
        const float mean = sum_lanes(sum) / n.width;
        for (int c = 0, left = n.width; left > 0; c += LANES, left -= LANES) {
            const vec centred = choose(lanes_below(left), load_whole(work + c) - mean, splat(0));
            squares += centred * centred;
        }
        const float spread = 1 / sqrtf(sum_lanes(squares) / n.width + op.epsilon);
        for (int c = 0, left = n.width; left > 0; c += LANES, left -= LANES) {
            const vec unit = (load_whole(work + c) - mean) * spread;
            if (op.saved)
                store(op.type, op.x, start + c, left, unit);
            store(op.type, op.y, start + c, left,
                  unit * load_floats(n.scale, c, left) + load_floats(n.shift, c, left));
        }
        if (op.saved)
            op.saved[2 * row] = spread;
    }
}

INLINE void add_to(float *sums, vec v) {
    store_whole(sums, load_whole(sums) + v);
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
static void pool(const matrix *x, pooling kind, const matrix *y) {
    const int rows = kind == POOLING_FIRST ? 1 : x->rows;
    for (int c = 0, left = x->columns; left > 0; c += LANES, left -= LANES) {
        vec result = load(x->type, x->data, c, left);
        for (int r = 1; r < rows; r++) {
            const vec next = load(x->type, x->data, r * x->stride + c, left);
            result = kind == POOLING_MAX ? larger(result, next) : result + next;
        }
        store(y->type, y->data, c, left, kind == POOLING_MEAN ? result / (float)rows : result);
    }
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
