/* Opening a card, and the table of operations. */
#include "compute/cuda/backend.h"

#include <cublasLt.h>
#include <stdio.h>

enum {
    LEAST_MAJOR_VERSION = 8, /* Ampere brought bf16 tensor cores */
    LEAST_FREE_MIB = 512,
    INFERENCE_ROWS = 16384,
};

static void cuda_device_free(device *place) {
    cuda_device *card = (cuda_device *)place;
    if (card->blas)
        cublasLtDestroy(card->blas);
    if (card->pool)
        cudaMemPoolDestroy(card->pool);
    free(card);
}

static bool supports(const device *place, precision wanted) {
    (void)place;
    return wanted != PRECISION_INT8;
}

static dtype activation_type(const device *place, precision wanted) {
    (void)place;
    return wanted == PRECISION_BF16 ? DTYPE_BF16 : DTYPE_F32;
}

static size_t free_bytes(const cuda_device *card) {
    size_t available = 0;
    size_t total = 0;
    cudaSetDevice(card->index);
    cudaMemPoolTrimTo(card->pool, 0);
    cudaMemGetInfo(&available, &total);
    return available;
}

/* One fit's small products leave most of a card idle, and its optimiser leaves the tensor cores
 * idle, so fits share it. Batches for inference fill it: a second stream only hides the host. */
static device_plan plan(const device *place, workload work, size_t stream_bytes) {
    const size_t wanted = work == WORKLOAD_INFERENCE ? 2 : 6;
    const size_t usable = free_bytes((const cuda_device *)place) / 10 * 9;
    const size_t streams = at_most(usable / (stream_bytes + SCRATCH_BYTES), wanted);
    return (device_plan){.streams = streams ? (int)streams : 1, .batch_rows = INFERENCE_ROWS};
}

/* Whole tiles of a product, and few sizes for each doubling. */
static int round_rows(const device *place, int rows) {
    (void)place;
    int step = 64;
    while (rows / 16 > step && step < 512)
        step *= 2;
    return (int)round_up(rows, step);
}

static const compute_ops cuda_ops = {
    .device_free = cuda_device_free,
    .supports = supports,
    .activation_type = activation_type,
    .plan = plan,
    .round_rows = round_rows,
    .stream_new = cuda_stream_new,
    .stream_free = cuda_stream_free,
    .finish = cuda_finish,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .upload = cuda_upload,
    .download = cuda_download,
    .replay = cuda_replay,
    .params_new = cuda_params_new,
    .params_free = cuda_params_free,
    .params_write = cuda_params_write,
    .params_read = cuda_params_read,
    .embed = cuda_embed,
    .embed_backward = cuda_embed_backward,
    .linear = cuda_linear,
    .linear_backward = cuda_linear_backward,
    .norm = cuda_norm,
    .norm_backward = cuda_norm_backward,
    .attention = cuda_attention,
    .attention_backward = cuda_attention_backward,
    .pool = cuda_pool,
    .pool_backward = cuda_pool_backward,
    .mix = cuda_mix,
    .drop = cuda_drop,
    .add_scaled = cuda_add_scaled,
    .loss = cuda_loss,
    .adamw = cuda_adamw,
};

static emo_status check_opening(cudaError_t result, int index, emo_error *error) {
    if (result == cudaSuccess)
        return EMO_OK;
    if (result == cudaErrorInsufficientDriver)
        return FAIL(error, EMO_BAD_INPUT,
                    "the NVIDIA driver is too old for CUDA %d, which emotopic was built with; "
                    "update it, or use --device cpu",
                    CUDART_VERSION / 1000);
    return FAIL(error, result == cudaErrorMemoryAllocation ? EMO_NO_MEMORY : EMO_FAILED,
                "cuda:%d cannot be opened: %s; see nvidia-smi, or use another --device", index,
                cudaGetErrorString(result));
}

static emo_status describe(cuda_device *card, emo_error *error) {
    struct cudaDeviceProp properties;
    TRY(check_opening(cudaGetDeviceProperties(&properties, card->index), card->index, error));
    snprintf(card->base.name, sizeof card->base.name, "%.95s", properties.name);
    card->multiprocessors = properties.multiProcessorCount;
    if (properties.major < LEAST_MAJOR_VERSION)
        return FAIL(error, EMO_BAD_INPUT,
                    "cuda:%d (%s) has compute capability %d.%d, and emotopic needs %d.0 (Ampere) "
                    "or later; use --device cpu",
                    card->index, card->base.name, properties.major, properties.minor,
                    LEAST_MAJOR_VERSION);
    return EMO_OK;
}

/* The pool keeps what one fit gives back for the next, and never makes a stream wait for it. */
static emo_status make_pool(cuda_device *card, emo_error *error) {
    const struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = card->index}};
    TRY(check_opening(cudaMemPoolCreate(&card->pool, &properties), card->index, error));
    uint64_t keep = UINT64_MAX;
    int wait = 0;
    cudaMemPoolSetAttribute(card->pool, cudaMemPoolAttrReleaseThreshold, &keep);
    cudaMemPoolSetAttribute(card->pool, cudaMemPoolReuseAllowInternalDependencies, &wait);
    return EMO_OK;
}

emo_status emo_cuda_open_2(int index, device **out, emo_error *error) {
    cuda_device *card;
    TRY_ALLOC(card, 1, error);
    *card = (cuda_device){.base.ops = &cuda_ops, .index = index};
    AUTO(device) place = &card->base;
    TRY(describe(card, error));
    TRY(check_opening(cudaSetDevice(index), index, error));
    TRY(make_pool(card, error));
    const size_t free_mib = free_bytes(card) >> 20;
    if (free_mib < LEAST_FREE_MIB)
        return FAIL(error, EMO_NO_MEMORY,
                    "cuda:%d (%s) has %zu MiB of memory free, and emotopic needs at least %d; see "
                    "nvidia-smi, or use another --device",
                    index, place->name, free_mib, LEAST_FREE_MIB);
    const cublasStatus_t result = cublasLtCreate(&card->blas);
    if (result != CUBLAS_STATUS_SUCCESS)
        return FAIL(error, EMO_FAILED, "cuBLAS cannot start on cuda:%d: %s; use --device cpu",
                    index, cublasLtGetStatusString(result));
    *out = TAKE(place);
    return EMO_OK;
}
