/* Random streams (SplitMix64). Each derives from the user's seed and a name for its purpose, so no
 * result depends on what else was drawn, or on which thread drew it. */
#ifndef EMO_BASE_RANDOM_H
#define EMO_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

typedef struct rng {
    uint64_t state;
} rng;

/* The stream for `purpose` (a fit's key, "umap") and `index` (an epoch, a shuffle) of `seed`. */
rng rng_derive(uint64_t seed, const char *purpose, uint64_t index);

static inline uint64_t rng_next(rng *random) {
    uint64_t z = random->state += 0x9E3779B97F4A7C15U;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31);
}

/* Uniform in [0, 1). */
static inline double rng_uniform(rng *random) {
    return (double)(rng_next(random) >> 11) * 0x1p-53;
}

/* Uniform in [0, bound). */
static inline size_t rng_below(rng *random, size_t bound) {
    return (size_t)(((__uint128_t)rng_next(random) * bound) >> 64);
}

/* Mean 0, standard deviation 1. */
double rng_normal(rng *random);

void rng_shuffle(rng *random, int32_t *items, size_t count);

#endif
