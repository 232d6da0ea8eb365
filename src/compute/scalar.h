/* Arithmetic on single values that every back end must do alike. It compiles as C and as CUDA. */
#ifndef EMO_COMPUTE_SCALAR_H
#define EMO_COMPUTE_SCALAR_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define SCALAR static inline __host__ __device__
#else
#define SCALAR static inline __attribute__((always_inline))
#endif

SCALAR float bf16_to_float(uint16_t value) {
    const uint32_t bits = (uint32_t)value << 16;
    float result;
    memcpy(&result, &bits, sizeof result);
    return result;
}

/* To nearest, ties to even. The NaNs that arithmetic makes stay NaN. */
SCALAR uint16_t float_to_bf16(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)((bits + 0x7FFFU + ((bits >> 16) & 1U)) >> 16);
}

SCALAR uint32_t mix32(uint32_t x) {
    x = (x ^ (x >> 16)) * 0x7FEB352DU;
    x = (x ^ (x >> 15)) * 0x846CA68BU;
    return x ^ (x >> 16);
}

/* What a kernel works out once for a dropout site. */
typedef struct dropout_mask {
    uint32_t salt, threshold;
    float scale;
} dropout_mask;

SCALAR dropout_mask dropout_mask_of(uint32_t key, uint32_t site, float rate) {
    const dropout_mask mask = {mix32(key + mix32(site + 1)), (uint32_t)(rate * 4294967296.0F),
                               1 / (1 - rate)};
    return mask;
}

/* 0 for a dropped element, 1 / (1 - rate) for a kept one. */
SCALAR float dropout_factor(dropout_mask mask, uint32_t index) {
    return mix32((index * 0x9E3779B1U) ^ mask.salt) >= mask.threshold ? mask.scale : 0;
}

/* `row` is the query's row in the batch, `key` the key's place in its text. */
SCALAR uint32_t attention_mask_index(uint32_t row, uint32_t heads, uint32_t head, uint32_t key) {
    return (row * heads + head) * 1024 + key;
}

/* One AdamW step, with all that is the same for a whole parameter worked out beforehand. */
typedef struct adamw_factors {
    float gradient_scale, beta1, beta2, epsilon;
    float keep;       /* 1 - learning_rate weight_decay */
    float step_size;  /* learning_rate / mean_correction */
    float root_scale; /* 1 / sqrt(variance_correction) */
} adamw_factors;

SCALAR float clipping_scale(float squared_norm, float max_norm) {
    return max_norm > 0 ? fminf(1, max_norm / (sqrtf(squared_norm) + 1e-6F)) : 1;
}

SCALAR float adamw_update(adamw_factors f, float value, float gradient, float *mean,
                          float *variance) {
    gradient *= f.gradient_scale;
    *mean = f.beta1 * *mean + (1 - f.beta1) * gradient;
    *variance = f.beta2 * *variance + (1 - f.beta2) * gradient * gradient;
    return f.keep * value - f.step_size * *mean / (sqrtf(*variance) * f.root_scale + f.epsilon);
}

#endif
