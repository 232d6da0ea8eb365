/* int8: weights get one step for each output, and activations one for each row.
 *
 * Transformers carry a few activations that are tens of times the rest (Dettmers et al. 2022,
 * LLM.int8()), and a step that spanned them would flatten the rest. So each row's outliers are cut
 * off, and what was cut is multiplied in fp32. Nothing depends on any other row. */
#include "compute/cpu/loops/multiply.h"

/* A bit for each lane where a > b. */
INLINE unsigned lanes_above(vec a, vec b) {
#if LANES == 16
    return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ);
#else
    return (unsigned)_mm256_movemask_ps((vec)(a > b));
#endif
}

/* Adding this to a small number leaves the nearest integer in the sum's low bits. */
#define INTEGER_ROUNDER 0x1.8p23F

INLINE void store_low_bytes(void *to, int left, uvec v) {
#if LANES == 16
    const __m128i bytes = _mm512_cvtepi32_epi8((__m512i)v);
#else
    const __m256i low = (__m256i)(v & 0xFF);
    const __m128i halves =
        _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1));
    const __m128i bytes = _mm_packus_epi16(halves, halves);
#endif
    if (__builtin_expect(left >= LANES, 1))
        memcpy(to, &bytes, LANES);
    else
        for (int word = 0; word < divide_up(left, 4); word++)
            memcpy((char *)to + 4 * word, &(int){((__v4si)bytes)[word]}, 4);
}

/* The least peak of four lanes belongs to the bulk of the row unless all four hold outliers. Three
 * times that is about 6 standard deviations: a lower limit costs more time than it gains accuracy.
 */
INLINE float outlier_limit(vec peaks) {
    peaks = smaller(peaks, __builtin_shufflevector(peaks, peaks, EACH_LANE(ACROSS_1)));
    peaks = smaller(peaks, __builtin_shufflevector(peaks, peaks, EACH_LANE(ACROSS_2)));
    return 3 * max_lanes(peaks);
}

/* False if more values lie outside [low, high] than there is room for. */
INLINE bool quantize_within(bool cuts, const uint16_t *x, int count, float low, float high,
                            uint8_t *to, quantized_row *row) {
    /* 254 steps, so that rounding the zero cannot push the ends out of a byte. */
    const float step = (high - low) / 254 + 1e-30F, inverse = 1 / step;
    const int zero = (int)ceilf(-low * inverse);
    int outliers = 0;
    for (int c = 0; c < count; c += LANES) {
        const vec v = load(DTYPE_BF16, x, c, count - c);
        const vec kept = cuts ? smaller(larger(v, splat(low)), splat(high)) : v;
        store_low_bytes(to + c, count - c,
                        (uvec)(kept * inverse + (INTEGER_ROUNDER + (float)zero)));
        for (unsigned cut = cuts ? lanes_above(absolute(v), absolute(kept)) : 0; cut;
             cut &= cut - 1) {
            if (outliers == MAX_OUTLIERS)
                return false;
            const int column = c + __builtin_ctz(cut);
            const float value = bf16_to_float(x[column]);
            row->columns[outliers] = column;
            row->excess[outliers++] = value - (value > 0 ? high : low);
        }
    }
    row->step = step;
    row->zero = zero;
    row->outliers = outliers;
    return true;
}

/* A strip's ranges are found together, to hide each other's latency. */
INLINE void quantize_strip(const matrix *x, uint8_t *to, quantized_row *rows) {
    const uint16_t *values[STRIP];
    vec top[STRIP], bottom[STRIP];
    float above[STRIP], below[STRIP], limits[STRIP];
    EACH_ROW(r) {
        values[r] = row_of(x, min_int(r, x->rows - 1));
        top[r] = bottom[r] = splat(0);
    }
    for (int c = 0; c < x->columns; c += LANES) {
        EACH_ROW(r) {
            const vec v = load(DTYPE_BF16, values[r], c, x->columns - c);
            top[r] = larger(v, top[r]);
            bottom[r] = smaller(v, bottom[r]);
        }
    }
    EACH_ROW(r) {
        above[r] = max_lanes(top[r]);
        below[r] = max_lanes(-bottom[r]);
        limits[r] = outlier_limit(larger(top[r], -bottom[r]));
    }
    for (int r = 0; r < x->rows; r++, to += round_up(x->columns, 4)) {
        float limit = limits[r];
        while ((above[r] > limit || below[r] > limit) &&
               !quantize_within(true, values[r], x->columns, below[r] < limit ? -below[r] : -limit,
                                above[r] < limit ? above[r] : limit, to, &rows[r]))
            limit = limit > 0 ? 2 * limit : INFINITY;
        if (!(above[r] > limit || below[r] > limit))
            quantize_within(false, values[r], x->columns, -below[r], above[r], to, &rows[r]);
    }
}

static void quantize(const matrix *x, uint8_t *to, quantized_row *rows) {
    for (int first = 0; first < x->rows; first += STRIP) {
        const matrix strip = window(x, first, 0, STRIP, x->columns);
        quantize_strip(&strip, to + first * round_up(x->columns, 4), rows + first);
    }
}

static void quantize_weights(const matrix *from, uint32_t *to, const quantized_columns *out) {
    const matrix m = *from;
    uint32_t *rests = out->rests;
    for (int r = 0; r < m.rows; r++) {
        const float *weights = row_of(&m, r);
        const size_t start = (size_t)r * divide_up(m.columns, 4);
        vec peaks = {0}, total = {0};
        for (int c = 0; c < m.columns; c += LANES)
            peaks = larger(absolute(load_floats(weights, c, m.columns - c)), peaks);
        out->steps[r] = max_lanes(peaks) / 127 + 1e-30F;
        const float inverse = 1 / out->steps[r];
        for (int c = 0, left = m.columns; left > 0; c += LANES, left -= LANES) {
            const vec exact = load_floats(weights, c, left) * inverse;
            const vec rounded = exact + INTEGER_ROUNDER, whole = rounded - INTEGER_ROUNDER;
            store_low_bytes(to + start + c / 4, left, (uvec)rounded);
            if (rests)
                store_low_bytes(rests + start + c / 4, left,
                                (uvec)((exact - whole) * (float)REST_SCALE + INTEGER_ROUNDER));
            total += whole;
        }
        out->totals[r] = (int32_t)sum_lanes(total);
    }
}

/* The weights of one input, in rests: a product with a word of one byte picks them out. */
INLINE vec weights_of(const word_product *p, const uint32_t *rests, unsigned input, int column) {
    const size_t at = input / 4 * p->b_stride + column;
    const uint32_t one = 1U << input % 4 * 8;
    vec sum = dot(PRECISION_INT8, splat(0), (vec)((uvec){0} + one * REST_SCALE),
                  load_whole((const uint32_t *)p->b + at));
    if (rests)
        sum = dot(PRECISION_INT8, sum, (vec)((uvec){0} + one), load_whole(rests + at));
    return __builtin_convertvector((ivec)sum, vec);
}

INLINE void dequantize_vectors(int vectors, const word_product *product, const quantized_row *rows,
                               const quantized_columns *columns, int column) {
    const word_product p = *product;
    const uint32_t *rests = columns->rests;
    vec steps[PANEL / LANES], real[PANEL / LANES];
    uvec totals[PANEL / LANES];
    UNROLL for (int v = 0; v < vectors; v++) {
        steps[v] = load_whole(columns->steps + column + v * LANES);
        totals[v] = (uvec)load_whole(columns->totals + column + v * LANES);
    }
    for (int r = 0; r < p.rows; r++) {
        const quantized_row *row = &rows[r];
        float *sums = p.c + r * p.c_stride + column;
        UNROLL for (int v = 0; v < vectors; v++) {
            const uvec centred =
                (uvec)load_whole(sums + v * LANES) - totals[v] * (uint32_t)row->zero;
            real[v] = __builtin_convertvector((ivec)centred, vec) * row->step;
        }
        for (int i = 0; i < row->outliers; i++) {
            UNROLL for (int v = 0; v < vectors; v++) {
                real[v] += weights_of(&p, rests, row->columns[i], column + v * LANES) *
                           (row->excess[i] * (1.0F / REST_SCALE));
            }
        }
        UNROLL for (int v = 0; v < vectors; v++) store_whole(sums + v * LANES, real[v] * steps[v]);
    }
}

static void dequantize(const word_product *p, const quantized_row *rows,
                       const quantized_columns *columns) {
    if (p->columns == PANEL)
        dequantize_vectors(PANEL / LANES, p, rows, columns, 0);
    else
        for (int column = 0; column < p->columns; column += LANES)
            dequantize_vectors(1, p, rows, columns, column);
}
