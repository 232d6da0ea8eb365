#include "base/random.h"

#include <math.h>

static void absorb(rng *random, uint64_t value) {
    random->state = rng_next(random) ^ value;
}

rng rng_derive(uint64_t seed, const char *purpose, uint64_t index) {
    rng random = {seed};
    for (const char *c = purpose; *c; c++)
        absorb(&random, (unsigned char)*c);
    absorb(&random, index);
    absorb(&random, 0);
    return random;
}

double rng_normal(rng *random) {
    const double radius = sqrt(-2 * log(1 - rng_uniform(random)));
    return radius * cos(2 * M_PI * rng_uniform(random));
}

void rng_shuffle(rng *random, int32_t *items, size_t count) {
    for (size_t i = count; i > 1; i--) {
        const size_t j = rng_below(random, i);
        const int32_t item = items[i - 1];
        items[i - 1] = items[j];
        items[j] = item;
    }
}
