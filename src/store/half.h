/* IEEE half-precision numbers, as files hold them. */
#ifndef EMO_STORE_HALF_H
#define EMO_STORE_HALF_H

#include <math.h>
#include <stdint.h>

static inline float half_to_float(uint16_t half) {
    const int exponent = half >> 10 & 31, fraction = half & 1023;
    const float size = exponent == 0    ? (float)fraction * 0x1p-24F
                       : exponent == 31 ? (fraction ? NAN : INFINITY)
                                        : (float)(fraction + 1024) * 0x1p-25F * (1 << exponent);
    return half >> 15 ? -size : size;
}

#endif
