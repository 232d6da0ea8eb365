/* What the files of the CUDA back end share. The host's side is C; the kernels are in .cu files. */
#ifndef EMO_COMPUTE_CUDA_BACKEND_H
#define EMO_COMPUTE_CUDA_BACKEND_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "compute/compute.h"

typedef uint16_t bf16;

typedef struct cuda_device {
    device base;
    int index, multiprocessors;
    int streams;        /* open now; read and written atomically */
    cudaMemPool_t pool; /* unlike cudaFree, giving memory back to it stalls no other stream */
    struct cublasLtContext *blas;
} cuda_device;

enum {
    SCRATCH_BYTES = 32 << 20, /* what cuBLASLt asks for on Hopper */
    STAGING_SLOTS = 16,
    SLOT_BYTES = 256 << 10,
};

typedef struct recording {
    struct recording *next;
    uint64_t key;
    cudaGraphExec_t graph; /* NULL until the key is seen a second time */
} recording;

typedef struct cuda_stream {
    stream base;
    cuda_device *card;
    cudaStream_t handle;
    emo_error failure; /* the first one */
    void *scratch;     /* holds nothing from one operation to the next */
    char *staging;     /* pinned slots, used in turn */
    cudaEvent_t slot_done[STAGING_SLOTS];
    int next_slot;
    recording *recordings;
} cuda_stream;

/* All parameters end to end, so that one kernel updates them: bf16 matrices, vectors, the rest.
 *
 * A bf16 matrix has no fp32 copy. Its master value is cut in two, `high` being the nearest bf16 and
 * `low` what rounding took off; and its gradient is bf16, as under PyTorch's autocast. That takes
 * a step's memory traffic from 38 to 30 bytes a weight. */
typedef struct param_arrays {
    size_t vectors, rest, end; /* where the second and third part begin, and all ends */
    bf16 *high;                /* below `rest`: cuBLASLt wants the bias in bf16 too */
    int16_t *low;              /* below `vectors` */
    bf16 *short_gradient;      /* below `vectors` */
    float *value, *gradient;   /* element 0 is number `vectors` */
    float *mean, *variance;
} param_arrays;

/* One parameter's place in the arrays. */
typedef struct tensor {
    int rows, columns;
    size_t offset;
    const float *value;  /* NULL for a bf16 matrix */
    const bf16 *rounded; /* of a bf16 matrix or a vector */
    void *gradient;      /* bf16 for a bf16 matrix, else float */
} tensor;

typedef struct cuda_params {
    params base;
    param_arrays arrays;
    void *memory;
    tensor *tensors;
} cuda_params;

static inline size_t at_most(size_t value, size_t limit) {
    return value < limit ? value : limit;
}

/* The multiprocessors that one of several fits should take: a good third. */
static inline size_t share_of(const cuda_device *card) {
    return round_up(card->multiprocessors / 3 + 1, 4);
}

static inline cuda_stream *own_stream(stream *queue) {
    return (cuda_stream *)queue;
}

/* All NULL for NO_PARAM. */
static inline tensor tensor_at(const params *weights, int index) {
    const tensor none = {0, 0, 0, NULL, NULL, NULL};
    return index == NO_PARAM ? none : ((const cuda_params *)weights)->tensors[index];
}

/* backend.c */
EMO_API emo_status emo_cuda_open_2(int index, device **out, emo_error *error);

/* stream.c. `stream_ready` also makes the stream's card the calling thread's. */
bool stream_ready(cuda_stream *);
bool stream_check(cuda_stream *, cudaError_t result, const char *doing);
emo_status cuda_stream_new(device *, stream **, emo_error *);
void cuda_stream_free(stream *);
emo_status cuda_finish(stream *, emo_error *);
void *cuda_allocate(stream *, size_t bytes);
void cuda_release(stream *, void *memory);
void cuda_zero(stream *, void *memory, size_t bytes);
void cuda_upload(stream *, void *memory, const void *host, size_t bytes);
emo_status cuda_download(stream *, void *host, const void *memory, size_t bytes, emo_error *);
void cuda_replay(stream *, uint64_t key, void (*work)(void *), void *context);

/* params.c */
emo_status cuda_params_new(stream *, const param_spec *, int count, bool trainable, params **,
                           emo_error *);
void cuda_params_free(stream *, params *);
void cuda_params_write(stream *, params *, int index, param_slot, const float *host);
emo_status cuda_params_read(stream *, params *, int index, param_slot, float *host, emo_error *);

/* product.c: c = activation(a b + bias), plus c if `accumulate`. All have the one type. */
typedef struct product {
    dtype type;
    int rows, columns, depth; /* c is [rows, columns] */
    const void *a, *b, *bias;
    bool a_transposed, b_transposed, accumulate;
    enum activation activation; /* none, ReLU, or GELU by its tanh approximation */
    void *c;
} product;
void cuda_product(stream *, const product *);

/* optimiser.cu: `count` fp32 values in the stream's scratch memory, to or from a slot. */
void scratch_to_slot(stream *, const param_arrays *, param_slot, size_t first, size_t count);
void slot_to_scratch(stream *, const param_arrays *, param_slot, size_t first, size_t count);
void cuda_adamw(stream *, const adamw_op *);

/* columns.cu. Sums over rows are formed in parts, [parts, sums, width] in the stream's scratch
 * memory, and then added up in a fixed order. A NULL output is skipped. */
enum { MAX_COLUMN_SUMS = 3 };
typedef struct column_outputs {
    float *sums[MAX_COLUMN_SUMS];
} column_outputs;
int column_parts(int wanted, int sums, int width);
void add_column_parts(stream *, int parts, int sums, int width, column_outputs);

/* First multiplies x by `factors`, in place. Either those or `sums` may be NULL. */
typedef struct column_sum {
    dtype type;
    int rows, width;
    void *x;
    const void *factors;
    float *sums;
} column_sum;
void sum_columns(stream *, const column_sum *);

/* attention_tiles.cu: for bf16 heads of 32 or 64. */
void tiled_attention(stream *, const attention_op *);
void tiled_attention_backward(stream *, const attention_op *, const void *dy, void *dqkv);

void cuda_embed(stream *, const embed_op *);
void cuda_embed_backward(stream *, const embed_op *, const void *dy);
void cuda_linear(stream *, const linear_op *);
void cuda_linear_backward(stream *, const linear_op *, void *dy, void *dx, bool accumulate);
void cuda_norm(stream *, const norm_op *);
void cuda_norm_backward(stream *, const norm_op *, void *dy, void *dx);
void cuda_attention(stream *, const attention_op *);
void cuda_attention_backward(stream *, const attention_op *, const void *dy, void *dqkv);
void cuda_pool(stream *, const pool_op *);
void cuda_pool_backward(stream *, const pool_op *, const void *dy, void *dx);
void cuda_mix(stream *, const mix_op *);
void cuda_drop(stream *, const dropout *, dtype, void *x, size_t count);
void cuda_add_scaled(stream *, float *y, const float *x, const float *factor, size_t count);
void cuda_loss(stream *, const loss_op *);

#ifdef __cplusplus
}
#endif

#endif
