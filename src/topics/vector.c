#include "topics/vector.h"

#include <math.h>

float vector_dot(const float *a, const float *b, int width) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < width; i++)
        sum += a[i] * b[i];
    return sum;
}

void vector_normalise(float *vector, int width) {
    const float length = sqrtf(vector_dot(vector, vector, width));
    if (length == 0)
        return;
#pragma omp simd
    for (int i = 0; i < width; i++)
        vector[i] /= length;
}

void vector_add(float *sum, const float *vector, int width) {
#pragma omp simd
    for (int i = 0; i < width; i++)
        sum[i] += vector[i];
}
