/* The register tile of a matrix product, and what is done to its sums. */
#ifndef EMO_COMPUTE_CPU_LOOPS_MULTIPLY_H
#define EMO_COMPUTE_CPU_LOOPS_MULTIPLY_H

#include "compute/cpu/loops/vector.h"

/* With STRIP rows, this fills the 32 registers of AVX-512 or the 16 of the others. */
enum { TILE_VECTORS = LANES == 16 ? 4 : 2 };

/* So many words of a panel fit the level 2 cache of any processor with these vectors. */
enum { DEPTH = LANES == 16 ? 1536 : 512 };

/* Adds each lane's products of a word of a with a word of b. */
INLINE vec dot(precision kind, vec sums, vec a, vec b) {
    if (kind == PRECISION_FP32)
        return sums + a * b;
#if LANES > 4
    /* In assembly, since nothing else in this table may use VNNI. */
    if (kind == PRECISION_INT8) {
#if LANES == 16
        __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
#else
        __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(a), "x"(b));
#endif
        return sums;
    }
#endif
#ifdef NATIVE_BF16
    __asm__("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
#else
    sums += second_halves((uvec)a) * second_halves((uvec)b);
    return sums + first_halves((uvec)a) * first_halves((uvec)b);
#endif
}

/* Adds the words from `from` on, at most DEPTH of them, to the sums of those before. */
INLINE void multiply_tile(precision kind, int vectors, const word_product *p, int row, int column,
                          int from) {
    const size_t words = min_int(DEPTH, p->words - from), b_stride = p->b_stride,
                 c_stride = p->c_stride;
    const float *b = (const float *)p->b + from * b_stride + column;
    float *c = p->c + row * c_stride + column;
    const size_t step = p->ahead_step;
    const char *ahead = p->ahead ? p->ahead : p->a;
    ahead += ((size_t)row / STRIP * p->words + from) * step;
    const char *a[STRIP];
    vec sums[STRIP][TILE_VECTORS];
    EACH_ROW(r) {
        a[r] = (const char *)p->a + 4 * (p->a_stride * min_int(row + r, p->rows - 1) + from);
        UNROLL for (int v = 0; v < vectors; v++) {
            sums[r][v] = from ? load_whole(c + r * c_stride + v * LANES) : splat(0);
        }
    }

    for (size_t word = 0; word < words; word++, b += b_stride) {
        vec right[TILE_VECTORS];
        if (vectors == TILE_VECTORS)
            __builtin_prefetch(ahead + word * step, 0, 2);
        UNROLL for (int v = 0; v < vectors; v++) right[v] = load_whole(b + v * LANES);
        EACH_ROW(r) {
            uint32_t bits;
            memcpy(&bits, a[r] + 4 * word, sizeof bits);
            const vec left = (vec)((uvec){0} + bits);
            UNROLL for (int v = 0; v < vectors; v++) {
                sums[r][v] = dot(kind, sums[r][v], left, right[v]);
            }
        }
    }
    EACH_ROW(r) {
        UNROLL for (int v = 0; v < vectors; v++) {
            store_whole(c + r * c_stride + v * LANES, sums[r][v]);
        }
    }
}

INLINE void multiply_as(precision kind, const word_product *p) {
    for (int from = 0; from < p->words; from += DEPTH)
        for (int row = 0; row < p->rows; row += STRIP) {
            int column = 0;
            for (; p->columns - column > (TILE_VECTORS - 1) * LANES; column += TILE_VECTORS * LANES)
                multiply_tile(kind, TILE_VECTORS, p, row, column, from);
            for (; TILE_VECTORS > 2 && p->columns - column > LANES; column += 2 * LANES)
                multiply_tile(kind, 2, p, row, column, from);
            if (column < p->columns)
                multiply_tile(kind, 1, p, row, column, from);
        }
}

static void multiply(const word_product *p) {
    if (p->precision == PRECISION_FP32)
        multiply_as(PRECISION_FP32, p);
    else if (p->precision == PRECISION_BF16)
        multiply_as(PRECISION_BF16, p);
    else if (LANES > 4)
        multiply_as(PRECISION_INT8, p);
}

/* The normal tail is Abramowitz and Stegun's 7.1.26, good to 1e-7. */
INLINE vec gelu(vec x, vec *slope) {
    const vec size = absolute(x);
    const vec bell = exp2_lanes(x * x * (-0.5F * LOG2_E));
    const vec t = 1 / (size * 0.231641888F + 1);
    vec p = t * 0.530702715F - 0.726576014F;
    p = p * t + 0.710706871F;
    p = p * t - 0.142248368F;
    p = p * t + 0.127414796F;
    const vec tail = p * t * bell;
    *slope = choose(x > 0, 1 - tail, tail) + x * bell * 0.398942280F;
    return larger(splat(0), x) - size * tail;
}

INLINE vec activate(activation kind, vec x, vec *slope) {
    if (kind == ACTIVATION_GELU)
        return gelu(x, slope);
    if (kind == ACTIVATION_RELU) {
        *slope = choose(x > 0, splat(1), splat(0));
        return larger(splat(0), x);
    }
    const vec fading = exp2_lanes(absolute(x) * (-2 * LOG2_E));
    const vec size = (1 - fading) / (1 + fading);
    *slope = 1 - size * size;
    return (vec)((uvec)size ^ ((uvec)x & 0x80000000));
}

/* Good to 2.1e-4, which rounding to bf16 hides: a minimax fit of |x| Phi(-|x|) on [0, 4]. */
INLINE vec quick_gelu(vec x) {
    const vec size = smaller(absolute(x), splat(4));
    vec p = size * 6.41566958e-4F - 7.34777977e-3F;
    p = p * size + 2.82033816e-2F;
    p = p * size - 2.74742113e-2F;
    p = p * size - 6.61900648e-2F;
    p = p * size + 1.25018528e-1F;
    return larger(splat(0), x) - size * (4 - size) * p;
}

/* Returns the squares of what a plain product wrote. */
INLINE vec finish_vector(const product_output *out, vec y, size_t at, int left) {
    const dtype type = out->y.type;
    vec slope = {0}, squares = {0};
    if (out->activation == ACTIVATION_GELU && type == DTYPE_BF16 && !out->slopes)
        y = quick_gelu(y);
    else if (out->activation != ACTIVATION_NONE)
        y = activate(out->activation, y, &slope);
    else if (out->accumulate)
        y += load(type, out->y.data, at, left);
    else
        squares = y * y;
    store(type, out->y.data, at, left, y);
    if (out->slopes)
        store(type, out->slopes, at, left, slope);
    return squares;
}

/* A whole panel, with the arguments before `output` known to the compiler. */
INLINE float finish_panel(dtype type, activation kind, bool with_slopes,
                          const product_output *output, const matrix *sums, int row, int column) {
    product_output out = *output;
    out.y.type = type;
    out.activation = kind;
    out.slopes = with_slopes ? out.slopes : NULL;
    const float *in = sums->data;
    const int rows = sums->rows;
    vec squares = {0};
    for (int c = 0; c < PANEL; c += 4 * LANES) {
        vec scale[4], bias[4];
        UNROLL for (int v = 0; v < 4; v++) {
            scale[v] = out.scales ? load_whole(out.scales + column + c + v * LANES) : splat(1);
            bias[v] = out.bias ? load_whole(out.bias + column + c + v * LANES) : splat(0);
        }
        for (int r = 0; r < rows; r++) {
            vec row_squares = {0};
            UNROLL for (int v = 0; v < 4; v++) {
                row_squares += finish_vector(
                    &out, load_whole(in + r * PANEL + c + v * LANES) * scale[v] + bias[v],
                    (row + r) * out.y.stride + column + c + v * LANES, LANES);
            }
            squares += row_squares;
        }
    }
    return sum_lanes(squares);
}

static float finish(const product_output *output, const matrix *sums, int row, int column) {
    const product_output out = *output;
    const matrix in = *sums;
    if (in.columns == PANEL && out.activation == ACTIVATION_NONE)
        return out.y.type == DTYPE_F32
                   ? finish_panel(DTYPE_F32, ACTIVATION_NONE, false, &out, &in, row, column)
                   : finish_panel(DTYPE_BF16, ACTIVATION_NONE, false, &out, &in, row, column);
    if (in.columns == PANEL && out.activation == ACTIVATION_GELU && out.y.type == DTYPE_BF16)
        return out.slopes
                   ? finish_panel(DTYPE_BF16, ACTIVATION_GELU, true, &out, &in, row, column)
                   : finish_panel(DTYPE_BF16, ACTIVATION_GELU, false, &out, &in, row, column);
    vec squares = {0};
    for (int c = 0, left = in.columns; left > 0; c += LANES, left -= LANES) {
        const vec scale = out.scales ? load_floats(out.scales, column + c, left) : splat(1);
        const vec bias = out.bias ? load_floats(out.bias, column + c, left) : splat(0);
        for (int r = 0; r < in.rows; r++)
            squares += finish_vector(&out, load_floats(in.data, r * PANEL + c, left) * scale + bias,
                                     (row + r) * out.y.stride + column + c, left);
    }
    return sum_lanes(squares);
}

#endif
