/* Vectors of LANES values, and the few steps that differ between instruction sets. A load or store
 * takes `left`, the elements that remain in the row; lanes past them read as 0 and are not kept. */
#ifndef EMO_COMPUTE_CPU_LOOPS_VECTOR_H
#define EMO_COMPUTE_CPU_LOOPS_VECTOR_H

#include "compute/cpu/kernels.h"

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

/* Taking rows a strip at a time lets each row's chain of sums hide the others' latency. */
#define EACH_ROW(r) UNROLL for (int(r) = 0; (r) < STRIP; (r)++)

typedef float vec __attribute__((vector_size(4 * LANES)));
typedef int32_t ivec __attribute__((vector_size(4 * LANES)));
typedef uint32_t uvec __attribute__((vector_size(4 * LANES)));
typedef uint16_t hvec __attribute__((vector_size(2 * LANES)));

#if LANES == 16
#define EACH_LANE(f)                                                                               \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), \
        f(15)
#elif LANES == 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#endif

INLINE vec splat(float value) {
    return value - (vec){0};
}

INLINE vec choose(ivec condition, vec yes, vec no) {
    return (vec)((condition & (ivec)yes) | (~condition & (ivec)no));
}

INLINE ivec lanes_below(int count) {
#define LANE(i) (i)
    return (ivec){EACH_LANE(LANE)} < count;
}

/* b if either is NaN. */
INLINE vec larger(vec a, vec b) {
#if LANES == 16
    return _mm512_max_ps(a, b);
#elif LANES == 8
    return _mm256_max_ps(a, b);
#else
    return choose(a > b, a, b);
#endif
}

INLINE vec smaller(vec a, vec b) {
#if LANES == 16
    return _mm512_min_ps(a, b);
#elif LANES == 8
    return _mm256_min_ps(a, b);
#else
    return choose(a < b, a, b);
#endif
}

INLINE vec absolute(vec v) {
    return (vec)((uvec)v & 0x7FFFFFFF);
}

/* Combines lanes pairwise until every lane holds the result. */
#define ACROSS_1(i) ((i) ^ 1)
#define ACROSS_2(i) ((i) ^ 2)
#define ACROSS_4(i) (((i) ^ 4) % LANES)
#define ACROSS_8(i) (((i) ^ 8) % LANES)
#define FOLD(v, combine)                                                                           \
    if (LANES > 8)                                                                                 \
        (v) = combine(v, __builtin_shufflevector(v, v, EACH_LANE(ACROSS_8)));                      \
    if (LANES > 4)                                                                                 \
        (v) = combine(v, __builtin_shufflevector(v, v, EACH_LANE(ACROSS_4)));                      \
    (v) = combine(v, __builtin_shufflevector(v, v, EACH_LANE(ACROSS_2)));                          \
    (v) = combine(v, __builtin_shufflevector(v, v, EACH_LANE(ACROSS_1)))

INLINE vec plus(vec a, vec b) {
    return a + b;
}

INLINE float sum_lanes(vec v) {
    FOLD(v, plus);
    return v[0];
}

INLINE float max_lanes(vec v) {
    FOLD(v, larger);
    return v[0];
}

/* Moves the first `bytes` (at least 1) of a vector. */
INLINE uvec load_bytes(const void *from, ptrdiff_t bytes) {
    uvec v;
    if (__builtin_expect(bytes >= (ptrdiff_t)sizeof v, 1)) {
        memcpy(&v, from, sizeof v);
        return v;
    }
#if LANES == 16
    return (uvec)_mm512_maskz_loadu_epi8((1ULL << bytes) - 1, from);
#else
    uvec part = {0};
    memcpy(&part, from, (size_t)bytes);
    return part;
#endif
}

INLINE void store_bytes(void *to, ptrdiff_t bytes, uvec v) {
    if (__builtin_expect(bytes >= (ptrdiff_t)sizeof v, 1)) {
        memcpy(to, &v, sizeof v);
        return;
    }
#if LANES == 16
    _mm512_mask_storeu_epi8(to, (1ULL << bytes) - 1, (__m512i)v);
#else
    const uvec part = v;
    memcpy(to, &part, (size_t)bytes);
#endif
}

INLINE vec load_whole(const void *from) {
    return (vec)load_bytes(from, sizeof(vec));
}

INLINE void store_whole(void *to, vec v) {
    store_bytes(to, sizeof v, (uvec)v);
}

INLINE void add_to(float *sums, vec v) {
    store_whole(sums, load_whole(sums) + v);
}

/* The two bf16 values of each word. */
INLINE vec first_halves(uvec words) {
    return (vec)(words << 16);
}

INLINE vec second_halves(uvec words) {
    return (vec)(words & 0xFFFF0000);
}

/* Each 16-bit value in the low half of a lane. */
INLINE uvec load_halves(const uint16_t *from, ptrdiff_t left) {
    hvec halves;
    if (__builtin_expect(left >= LANES, 1)) {
        memcpy(&halves, from, sizeof halves);
    } else {
        const uvec part = load_bytes(from, 2 * left);
        memcpy(&halves, &part, sizeof halves);
    }
#if LANES == 16
    return (uvec)_mm512_cvtepu16_epi32((__m256i)halves);
#elif LANES == 8
    return (uvec)_mm256_cvtepu16_epi32((__m128i)halves);
#else
    return __builtin_convertvector(halves, uvec);
#endif
}

INLINE void store_halves(uint16_t *to, ptrdiff_t left, hvec halves) {
    if (__builtin_expect(left >= LANES, 1)) {
        memcpy(to, &halves, sizeof halves);
        return;
    }
#if LANES == 16
    _mm256_mask_storeu_epi16(to, (1U << left) - 1, (__m256i)halves);
#else
    const hvec part = halves;
    memcpy(to, &part, 2 * (size_t)left);
#endif
}

INLINE hvec round_to_bf16(vec v) {
#ifdef NATIVE_BF16
    return (hvec)_mm512_cvtneps_pbh(v);
#else
    const uvec bits = (uvec)v;
    return __builtin_convertvector((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16, hvec);
#endif
}

INLINE vec load(dtype type, const void *array, size_t index, ptrdiff_t left) {
    if (type == DTYPE_F32)
        return (vec)load_bytes((const float *)array + index, 4 * left);
    return (vec)(load_halves((const uint16_t *)array + index, left) << 16);
}

INLINE void store(dtype type, void *array, size_t index, ptrdiff_t left, vec v) {
    if (type == DTYPE_F32)
        store_bytes((float *)array + index, 4 * left, (uvec)v);
    else
        store_halves((uint16_t *)array + index, left, round_to_bf16(v));
}

INLINE vec load_floats(const float *array, size_t index, ptrdiff_t left) {
    return load(DTYPE_F32, array, index, left);
}

#define LOG2_E 1.44269504F

/* 2^x for x up to 127, to 2e-7 of its value, and no less than 2^-64 so that products of the result
 * stay clear of the slow subnormal numbers. The polynomial is fitted on [-1/2, 1/2]. */
INLINE vec exp2_lanes(vec x) {
    const float rounder = 0x1.8p23F + 127; /* leaves the biased exponent in the sum's low bits */
    x = larger(splat(-64), x);
    const vec shifted = x + rounder;
    const vec f = x - (shifted - rounder);
    vec p = f * 1.32764718e-3F + 9.67554133e-3F;
    p = p * f + 5.55071327e-2F;
    p = p * f + 2.40221197e-1F;
    p = p * f + 6.93146967e-1F;
    p = p * f + 1.00000007F;
    return p * (vec)((uvec)shifted << 23);
}

INLINE vec dropout_lanes(dropout_mask mask, uint32_t first_index) {
    float factors[LANES];
#pragma omp simd
    for (uint32_t lane = 0; lane < LANES; lane++)
        factors[lane] = dropout_factor(mask, first_index + lane);
    return load_whole(factors);
}

#endif
