/* All that only nvcc can compile. The tests put a file of their own in its place, to run the
 * kernels on the host. */
#ifndef EMO_COMPUTE_CUDA_HARDWARE_CUH
#define EMO_COMPUTE_CUDA_HARDWARE_CUH

#include <stdint.h>

template <class... Args>
static cudaError_t start_kernel(cudaStream_t handle, void (*kernel)(Args...), dim3 grid,
                                int threads, Args... arguments) {
    void *pointers[] = {&arguments...};
    return cudaLaunchKernel((const void *)kernel, grid, threads, pointers, 0, handle);
}

/* Two values rounded to bf16, the first in the low half. */
__device__ inline uint32_t pack_pair(float first, float second) {
    uint32_t pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    return pair;
}

/* A warp holds an 8 x 8 block of bf16 as one pair in each lane: lane l has row l / 4, from column
 * 2 (l % 4). This gives its transpose. */
__device__ inline uint32_t transpose_block(uint32_t pair) {
    uint32_t result;
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(result) : "r"(pair));
    return result;
}

/* c += a b' on the tensor cores. a is 16 x 16, in blocks: top left, bottom left, top right, bottom
 * right. b is 8 x 16: left, right. c is 16 x 8: the lane's pair of the top, then of the bottom. */
__device__ inline void multiply_blocks(float (&c)[4], const uint32_t (&a)[4], uint32_t b_left,
                                       uint32_t b_right) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_left), "r"(b_right));
}

#endif
