/* The calls of the CUDA driver and runtime that the back end makes. Work runs at once. The variable
 * EMULATED_CARD makes the card "absent", "old" or "full". */
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <vector>

#include "emulator.h"

struct CUgraph_st {
    std::vector<std::function<void()>> steps;
};

struct CUgraphExec_st : CUgraph_st {};

struct CUstream_st {
    CUgraph_st *capture;
};

constexpr size_t CARD_BYTES = (size_t)4 << 30;

static bool card_is(std::string_view state) {
    const char *given = getenv("EMULATED_CARD");
    return given && given == state;
}

void enqueue(cudaStream_t handle, std::function<void()> work) {
    if (handle->capture)
        handle->capture->steps.push_back(std::move(work));
    else
        work();
}

#define DOES_NOTHING(call, ...)                                                                    \
    cudaError_t call(__VA_ARGS__) {                                                                \
        return cudaSuccess;                                                                        \
    }

extern "C" {

DOES_NOTHING(cuInit, unsigned)
DOES_NOTHING(cudaSetDevice, int)
DOES_NOTHING(cudaMemPoolCreate, cudaMemPool_t *, const cudaMemPoolProps *)
DOES_NOTHING(cudaMemPoolSetAttribute, cudaMemPool_t, cudaMemPoolAttr, void *)
DOES_NOTHING(cudaMemPoolTrimTo, cudaMemPool_t, size_t)
DOES_NOTHING(cudaMemPoolDestroy, cudaMemPool_t)
DOES_NOTHING(cudaEventCreateWithFlags, cudaEvent_t *, unsigned)
DOES_NOTHING(cudaEventRecord, cudaEvent_t, cudaStream_t)
DOES_NOTHING(cudaEventSynchronize, cudaEvent_t)
DOES_NOTHING(cudaEventDestroy, cudaEvent_t)

int cuDeviceGetCount(int *count) {
    *count = !card_is("absent");
    return 0;
}

const char *cudaGetErrorString(cudaError_t) {
    return "an error of the emulated card";
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int) {
    *properties = {};
    strcpy(properties->name, "emulated card");
    properties->major = card_is("old") ? 7 : 9;
    properties->multiProcessorCount = 2;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    *total = CARD_BYTES;
    *available = card_is("full") ? 100 << 20 : CARD_BYTES;
    return cudaSuccess;
}

cudaError_t cudaMallocHost(void **memory, size_t bytes) {
    return bytes > CARD_BYTES || posix_memalign(memory, 256, bytes) ? cudaErrorMemoryAllocation
                                                                    : cudaSuccess;
}

cudaError_t cudaFreeHost(void *memory) {
    free(memory);
    return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void **memory, size_t bytes, cudaMemPool_t, cudaStream_t) {
    return cudaMallocHost(memory, bytes);
}

cudaError_t cudaFreeAsync(void *memory, cudaStream_t) {
    return cudaFreeHost(memory);
}

cudaError_t cudaMemsetAsync(void *memory, int value, size_t bytes, cudaStream_t handle) {
    enqueue(handle, [=] { memset(memory, value, bytes); });
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind,
                            cudaStream_t handle) {
    enqueue(handle, [=] { memcpy(to, from, bytes); });
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned) {
    *handle = new CUstream_st{};
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
    return handle->capture ? cudaErrorStreamCaptureUnsupported : cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
    delete handle;
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode) {
    handle->capture = new CUgraph_st;
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *graph) {
    *graph = handle->capture;
    handle->capture = nullptr;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *ready, cudaGraph_t graph,
                                          unsigned long long) {
    *ready = new CUgraphExec_st{*graph};
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t handle) {
    for (const auto &step : graph->steps)
        enqueue(handle, step);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
    delete graph;
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph) {
    delete graph;
    return cudaSuccess;
}
}
