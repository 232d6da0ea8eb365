/* int8: weights get one step for each output, and activations one for each row.
 *
 * Transformers carry a few activations that are tens of times the rest (Dettmers et al. 2022,
 * LLM.int8()), and a step that spanned them would flatten the rest. So each row's outliers are cut
 * off, and what was cut is multiplied in fp32. Nothing depends on any other row. */
#include "compute/cpu/loops/multiply.h"

/* Activations are compared as they lie, two to a word. Read as signed integers, bf16 values keep
 * the order of the positive ones; read as unsigned, the negative ones come last, by their size. */
#if LANES == 16
#define HALVES(operation, a, b) ((uvec)_mm512_##operation((__m512i)(a), (__m512i)(b)))
#else
#define HALVES(operation, a, b) ((uvec)_mm256_##operation((__m256i)(a), (__m256i)(b)))
#endif

enum { BF16_SIGN = 0x8000 };

INLINE uvec both_halves(uint32_t bits) {
    return (uvec){0} + (bits << 16 | bits);
}

INLINE vec larger_sizes(uvec words) {
    return larger(absolute(first_halves(words)), absolute(second_halves(words)));
}

/* A bit for each half that differs. */
INLINE uint32_t changed_halves(uvec a, uvec b) {
#if LANES == 16
    return _mm512_cmpneq_epi16_mask((__m512i)a, (__m512i)b);
#else
    const __m256i same = (__m256i)HALVES(cmpeq_epi16, a, b);
    return 0xFFFF ^ (uint32_t)_mm_movemask_epi8(_mm_packs_epi16(_mm256_castsi256_si128(same),
                                                                _mm256_extracti128_si256(same, 1)));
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

/* False if more values lie outside [-below, above] than there is room for. */
INLINE bool quantize_within(const uint16_t *x, int count, float below, float above, uint8_t *to,
                            quantized_row *row) {
    const uint16_t least = BF16_SIGN | float_to_bf16(below), most = float_to_bf16(above);
    const float low = bf16_to_float(least), high = bf16_to_float(most);
    /* 254 steps, so that rounding the zero cannot push the ends out of a byte. */
    const float step = (high - low) / 254 + 1e-30F, inverse = 1 / step;
    const float zero = ceilf(-low * inverse), rounder = INTEGER_ROUNDER + zero;
    int outliers = 0;
    for (int c = 0, left = count; left > 0; c += 2 * LANES, left -= 2 * LANES) {
        const uvec given = load_bytes(x + c, 2 * left);
        const uvec kept =
            HALVES(min_epu16, HALVES(min_epi16, given, both_halves(most)), both_halves(least));
        const uvec first = (uvec)(first_halves(kept) * inverse + rounder);
        const uvec second = (uvec)(second_halves(kept) * inverse + rounder);
        store_halves((uint16_t *)(to + c), 2 * divide_up(left, 4),
                     __builtin_convertvector(first | second << 8, hvec));
        for (uint32_t cut = changed_halves(given, kept); cut; cut &= cut - 1) {
            if (outliers == MAX_OUTLIERS)
                return false;
            const uint32_t column = c + __builtin_ctz(cut);
            const float value = bf16_to_float(x[column]);
            row->outliers[outliers++] = (outlier){column, value - (value > 0 ? high : low)};
        }
    }
    row->step = step;
    row->zero = zero;
    row->outlier_count = outliers;
    return true;
}

/* A strip's ranges are found together, to hide each other's latency. */
INLINE void quantize_strip(const matrix *x, uint8_t *to, quantized_row *rows) {
    const uint16_t *values[STRIP];
    uvec top[STRIP], bottom[STRIP];
    float above[STRIP], below[STRIP], limits[STRIP];
    EACH_ROW(r) {
        values[r] = row_of(x, min_int(r, x->rows - 1));
        top[r] = both_halves(0);
        bottom[r] = both_halves(BF16_SIGN);
    }
    for (int c = 0; c < x->columns; c += 2 * LANES) {
        EACH_ROW(r) {
            const uvec words = load_bytes(values[r] + c, 2 * (x->columns - c));
            top[r] = HALVES(max_epi16, top[r], words);
            bottom[r] = HALVES(max_epu16, bottom[r], words);
        }
    }
    EACH_ROW(r) {
        const vec positive = larger_sizes(top[r]), negative = larger_sizes(bottom[r]);
        above[r] = max_lanes(positive);
        below[r] = max_lanes(negative);
        limits[r] = outlier_limit(larger(positive, negative));
    }
    for (int r = 0; r < x->rows; r++, to += round_up(x->columns, 4)) {
        float limit = limits[r];
        while (!quantize_within(values[r], x->columns, below[r] < limit ? below[r] : limit,
                                above[r] < limit ? above[r] : limit, to, &rows[r])) {
            if (limit == INFINITY) { /* only NaNs are cut by now; the row's products get them */
                rows[r] = (quantized_row){.step = NAN};
                break;
            }
            limit = limit > 0 ? 2 * limit : INFINITY;
        }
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
        out->totals[r] = sum_lanes(total);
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

enum { GATHERED_ROWS = 4 * STRIP };

/* The outliers of several rows in one list. A loop for each row would end at a place that the
 * processor cannot foresee, which costs more than the arithmetic. */
typedef struct outlier_list {
    outlier items[GATHERED_ROWS * MAX_OUTLIERS];
    uint8_t rows[GATHERED_ROWS * MAX_OUTLIERS];
} outlier_list;

INLINE void dequantize_rows(int vectors, const word_product *p, const quantized_row *rows,
                            const quantized_columns *columns, int column) {
    vec totals[PANEL / LANES];
    UNROLL for (int v = 0; v < vectors; v++) totals[v] =
        load_whole(columns->totals + column + v * LANES);
    outlier_list cut;
    int count = 0;
    for (int r = 0; r < p->rows; r++) {
        float *sums = p->c + r * p->c_stride + column;
        const float step = rows[r].step, zero = rows[r].zero;
        UNROLL for (int v = 0; v < vectors; v++) {
            const vec whole = __builtin_convertvector((ivec)load_whole(sums + v * LANES), vec);
            store_whole(sums + v * LANES, (whole - totals[v] * zero) * step);
        }
        memcpy(cut.items + count, rows[r].outliers, sizeof rows[r].outliers);
        memset(cut.rows + count, r, MAX_OUTLIERS);
        count += rows[r].outlier_count;
    }
    for (int i = 0; i < count; i++) {
        const outlier one = cut.items[i];
        float *sums = p->c + cut.rows[i] * p->c_stride + column;
        UNROLL for (int v = 0; v < vectors; v++) {
            add_to(sums + v * LANES, weights_of(p, columns->rests, one.column, column + v * LANES) *
                                         (one.excess * (1.0F / REST_SCALE)));
        }
    }
}

static void dequantize(const word_product *product, const quantized_row *rows,
                       const quantized_columns *given) {
    const quantized_columns columns = *given;
    word_product p = *product;
    for (int first = 0; first < product->rows; first += GATHERED_ROWS) {
        p.rows = min_int(GATHERED_ROWS, product->rows - first);
        p.c = product->c + first * p.c_stride;
        if (p.columns == PANEL)
            dequantize_rows(PANEL / LANES, &p, rows + first, &columns, 0);
        else
            for (int column = 0; column < p.columns; column += LANES)
                dequantize_rows(1, &p, rows + first, &columns, column);
    }
}
