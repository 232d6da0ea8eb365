/* Vector loops of this folder. */
#ifndef EMO_TOPICS_VECTOR_H
#define EMO_TOPICS_VECTOR_H

#include <stddef.h>

/* Builds a function once for each instruction set; the loader picks one. Clang 14 makes such a
 * function global even if it is static, so that two of one name do not link. */
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define VECTORISED
#endif

float vector_dot(const float *a, const float *b, int width);

/* Scales to length 1; a zero vector stays as it is. */
void vector_normalise(float *vector, int width);

void vector_add(float *sum, const float *vector, int width);

#endif
