/* Just enough of a card to run the back end's own source on the host. */
#ifndef EMO_TESTS_CUDA_EMULATOR_H
#define EMO_TESTS_CUDA_EMULATOR_H

#include <cstdint>
#include <functional>

#include <cuda_runtime_api.h>

/* Runs `work` now, or adds it to the graph that the stream is capturing. */
void enqueue(cudaStream_t handle, std::function<void()> work);

extern __thread uint3 threadIdx, blockIdx, blockDim, gridDim;

/* Blocks run one after another, each of their threads as a fiber. */
void run_grid(dim3 grid, int threads, const std::function<void()> &kernel);

void wait_for_block();

/* Waits for all lanes of the warp, and returns what each has offered. */
struct offer {
    uint32_t words[6];
};
const offer *exchange(const offer &own);

#endif
