#include "base/random.h"

#include <math.h>

static void absorb(rng *stream, uint64_t value) {
    stream->state = rng_next(stream) ^ value;
}

rng rng_derive(uint64_t seed, const char *purpose, uint64_t index) {
    rng stream = {seed};
    for (const char *c = purpose; *c; c++)
        absorb(&stream, (unsigned char)*c);
    absorb(&stream, index);
    absorb(&stream, 0);
    return stream;
}

double rng_normal(rng *stream) {
    const double radius = sqrt(-2 * log(1 - rng_uniform(stream)));
    return radius * cos(2 * M_PI * rng_uniform(stream));
}

void rng_shuffle(rng *stream, int32_t *items, size_t count) {
    for (size_t i = count; i > 1; i--) {
        const size_t j = rng_below(stream, i);
        const int32_t item = items[i - 1];
        items[i - 1] = items[j];
        items[j] = item;
    }
}
