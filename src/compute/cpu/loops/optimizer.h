/* AdamW's passes over the parameters. */
#include "compute/cpu/loops/vector.h"

static float sum_squares(const float *x, int count) {
    vec squares = {0};
    for (int i = 0; i < count; i += LANES) {
        const vec v = load_floats(x, i, count - i);
        squares += v * v;
    }
    return sum_lanes(squares);
}

static void adamw(const adamw_factors *factors, const adamw_span *span) {
    const adamw_factors f = *factors;
    float *mean = span->mean, *variance = span->variance;
    const size_t count = span->count;
    if (span->low) {
        uint16_t *high = span->value;
        int16_t *low = span->low;
        const uint16_t *gradient = span->gradient;
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            split_value(adamw_update(f, join_value(high[i], low[i]), bf16_to_float(gradient[i]),
                                     &mean[i], &variance[i]),
                        &high[i], &low[i]);
    } else {
        float *value = span->value;
        const float *gradient = span->gradient;
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            value[i] = adamw_update(f, value[i], gradient[i], &mean[i], &variance[i]);
    }
}
