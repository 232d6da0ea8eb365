/* The register tile of a matrix product, and what is done to its sums. */
#include "compute/cpu/loops/vector.h"

/* With STRIP rows, this fills the 32 registers of AVX-512 or the 16 of the others. */
enum { TILE_VECTORS = LANES == 16 ? 4 : 2 };

/* Adds each lane's products of a word of a with a word of b. */
INLINE vec dot(precision kind, vec sums, vec a, vec b) {
    if (kind == PRECISION_FP32)
        return sums + a * b;
#ifdef NATIVE_BF16
    __asm__("vdpbf16ps %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
#else
    sums += (vec)((uvec)a & 0xFFFF0000) * (vec)((uvec)b & 0xFFFF0000);
    return sums + (vec)((uvec)a << 16) * (vec)((uvec)b << 16);
#endif
}

INLINE void multiply_tile(precision kind, int vectors, const word_product *p, int row, int column) {
    const char *a[STRIP];
    vec sums[STRIP][TILE_VECTORS];
    UNROLL for (int r = 0; r < STRIP; r++) {
        a[r] = (const char *)p->a + 4 * p->a_stride * min_int(row + r, p->rows - 1);
        UNROLL for (int v = 0; v < vectors; v++) sums[r][v] = splat(0);
    }
    const float *b = (const float *)p->b + column;
    const size_t words = p->words, b_stride = p->b_stride, c_stride = p->c_stride;
    for (size_t word = 0; word < words; word++, b += b_stride) {
        vec right[TILE_VECTORS];
        UNROLL for (int v = 0; v < vectors; v++) right[v] = load_whole(b + v * LANES);
        UNROLL for (int r = 0; r < STRIP; r++) {
            uint32_t bits;
            memcpy(&bits, a[r] + 4 * word, sizeof bits);
            const vec left = (vec)((uvec){0} + bits);
            UNROLL for (int v = 0; v < vectors; v++) {
                sums[r][v] = dot(kind, sums[r][v], left, right[v]);
            }
        }
    }
    float *c = p->c + row * c_stride + column;
    UNROLL for (int r = 0; r < STRIP; r++) {
        UNROLL for (int v = 0; v < vectors; v++) {
            store_whole(c + r * c_stride + v * LANES, sums[r][v]);
        }
    }
}

INLINE void multiply_as(precision kind, const word_product *p) {
    for (int row = 0; row < p->rows; row += STRIP) {
        int column = 0;
        for (; p->columns - column > (TILE_VECTORS - 1) * LANES; column += TILE_VECTORS * LANES)
            multiply_tile(kind, TILE_VECTORS, p, row, column);
        for (; TILE_VECTORS > 2 && p->columns - column > LANES; column += 2 * LANES)
            multiply_tile(kind, 2, p, row, column);
        if (column < p->columns)
            multiply_tile(kind, 1, p, row, column);
    }
}

static void multiply(const word_product *p) {
    if (p->precision == PRECISION_FP32)
        multiply_as(PRECISION_FP32, p);
    else
        multiply_as(PRECISION_BF16, p);
}

/* The normal tail is Abramowitz and Stegun's 7.1.26, good to 1e-7. */
INLINE vec gelu(vec x, vec *slope) {
    const vec size = (vec)((uvec)x & 0x7FFFFFFF);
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
    const vec fading = exp2_lanes((vec)((uvec)x & 0x7FFFFFFF) * (-2 * LOG2_E));
    const vec size = (1 - fading) / (1 + fading);
    *slope = 1 - size * size;
    return (vec)((uvec)size ^ ((uvec)x & 0x80000000));
}

INLINE float finish_as(activation kind, bool with_slopes, const product_output *output,
                       const matrix *sums, int row, int column) {
    const product_output out = *output;
    const matrix in = *sums;
    vec squares = {0};
    for (int c = 0; c < in.columns; c += LANES) {
        const int left = in.columns - c;
        const vec bias = out.bias ? load_floats(out.bias, column + c, left) : splat(0);
        for (int r = 0; r < in.rows; r++) {
            const size_t at = (row + r) * out.y.stride + column + c;
            vec y = load_floats(in.data, r * in.stride + c, left) + bias, slope = {0};
            if (kind != ACTIVATION_NONE)
                y = activate(kind, y, &slope);
            else if (out.accumulate)
                y += load(out.y.type, out.y.data, at, left);
            else
                squares += y * y;
            store(out.y.type, out.y.data, at, left, y);
            if (with_slopes)
                store(out.y.type, out.slopes, at, left, slope);
        }
    }
    return sum_lanes(squares);
}

static float finish(const product_output *out, const matrix *sums, int row, int column) {
    if (out->activation == ACTIVATION_NONE)
        return finish_as(ACTIVATION_NONE, false, out, sums, row, column);
    if (out->activation == ACTIVATION_GELU && !out->slopes)
        return finish_as(ACTIVATION_GELU, false, out, sums, row, column);
    return finish_as(out->activation, out->slopes, out, sums, row, column);
}
