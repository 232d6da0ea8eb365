/* Stands in for the back end's file of this name, and for the built-ins that nvcc supplies. */
#ifndef EMO_COMPUTE_CUDA_HARDWARE_CUH
#define EMO_COMPUTE_CUDA_HARDWARE_CUH

#include "compute/scalar.h"
#include "emulator.h"

#undef __shared__
#define __shared__ static __thread
#define __launch_bounds__(...)
#define __syncthreads wait_for_block
#define __popc __builtin_popcount
#define __ffs __builtin_ffs

template <class... Args>
static cudaError_t start_kernel(cudaStream_t handle, void (*kernel)(Args...), dim3 grid,
                                int threads, Args... arguments) {
    if (threads > 1024 || threads % 32 || grid.y > 65535)
        return cudaErrorInvalidConfiguration;
    enqueue(handle, [=] { run_grid(grid, threads, [&] { kernel(arguments...); }); });
    return cudaSuccess;
}

inline float __uint_as_float(uint32_t bits) {
    return __builtin_bit_cast(float, bits);
}

inline uint32_t __float_as_uint(float value) {
    return __builtin_bit_cast(uint32_t, value);
}

inline float __shfl_sync(unsigned, float value, int lane) {
    return __uint_as_float(exchange({{__float_as_uint(value)}})[lane].words[0]);
}

inline float __shfl_xor_sync(unsigned lanes, float value, int distance) {
    return __shfl_sync(lanes, value, threadIdx.x % 32 ^ distance);
}

inline unsigned __ballot_sync(unsigned, bool vote) {
    const offer *all = exchange({{vote}});
    unsigned votes = 0;
    for (int lane = 0; lane < 32; lane++)
        votes |= all[lane].words[0] << lane;
    return votes;
}

static inline uint32_t pack_pair(float first, float second) {
    return float_to_bf16(first) | (uint32_t)float_to_bf16(second) << 16;
}

/* An element of the 8 x 8 block that the lanes have offered as their word `word`. */
static inline float block_element(const offer *all, int word, int row, int column) {
    return bf16_to_float(all[row * 4 + column / 2].words[word] >> column % 2 * 16);
}

static inline uint32_t transpose_block(uint32_t pair) {
    const offer *all = exchange({{pair}});
    const int row = threadIdx.x % 32 / 4, column = threadIdx.x % 4 * 2;
    return pack_pair(block_element(all, 0, column, row), block_element(all, 0, column + 1, row));
}

static inline void multiply_blocks(float (&c)[4], const uint32_t (&a)[4], uint32_t b_left,
                                   uint32_t b_right) {
    const offer *all = exchange({{a[0], a[1], a[2], a[3], b_left, b_right}});
    const int row = threadIdx.x % 32 / 4, column = threadIdx.x % 4 * 2;
    for (int i = 0; i < 4; i++)
        for (int k = 0; k < 16; k++)
            c[i] += block_element(all, k / 8 * 2 + i / 2, row, k % 8) *
                    block_element(all, 4 + k / 8, column + i % 2, k % 8);
}

#endif
