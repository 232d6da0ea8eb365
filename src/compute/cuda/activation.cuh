/* Activation functions and their slopes. */
#ifndef EMO_COMPUTE_CUDA_ACTIVATION_CUH
#define EMO_COMPUTE_CUDA_ACTIVATION_CUH

#include "compute/cuda/kernel.cuh"

__device__ inline float normal_below(float x) {
    return 0.5F + 0.5F * erff(x * 0.70710678F);
}

__device__ inline float activate(activation kind, float x) {
    if (kind == ACTIVATION_GELU)
        return x * normal_below(x);
    if (kind == ACTIVATION_RELU)
        return x < 0 ? 0 : x;
    return tanhf(x);
}

__device__ inline float slope(activation kind, float x) {
    if (kind == ACTIVATION_GELU)
        return normal_below(x) + x * 0.39894228F * expf(-0.5F * x * x);
    if (kind == ACTIVATION_RELU)
        return x > 0;
    const float y = tanhf(x);
    return 1 - y * y;
}

#endif
