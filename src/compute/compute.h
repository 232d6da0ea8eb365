/* The operations that models are made of: one table, filled in by each back end.
 *
 * A `device` is a place to compute. A `stream` is an ordered queue of work on it, used by one host
 * thread at a time; streams run side by side. `params` are a model's weights, kept in whatever form
 * the back end likes best. Pointers are device memory unless their name says `host`. Matrices are
 * row-major and dense.
 *
 * Operations may return before they have run, and report no errors: a stream remembers its first
 * failure, skips all later work, and hands the failure to `download` or `finish`. Equal calls give
 * equal bits, whatever ran before or beside them. A backward operation overwrites the gradients of
 * the parameters that it is given. */
#ifndef EMO_COMPUTE_COMPUTE_H
#define EMO_COMPUTE_COMPUTE_H

#include <stdint.h>

#include "base/memory.h"
#include "base/task.h"

typedef struct compute_ops compute_ops;

/* Back ends extend these three by putting them first in structs of their own. */
typedef struct device {
    const compute_ops *ops;
    char name[96]; /* for people and for cache keys: "cpu (avx512_bf16)", "NVIDIA H100" */
    bool is_host;  /* its memory is the host's, and its operations have run when they return */
} device;

typedef struct stream {
    const compute_ops *ops;
    struct device *device;
} stream;

typedef struct params {
    const compute_ops *ops;
} params;

/* How activations and their gradients are stored. Sums are always formed in fp32. */
typedef enum dtype { DTYPE_F32, DTYPE_BF16 } dtype;

static inline size_t dtype_size(dtype type) {
    return type == DTYPE_F32 ? 4 : 2;
}

/* How products are formed. int8 is for inference: it scales each row of the input on its own, so
 * that a text's answer does not depend on its batch. */
typedef enum precision { PRECISION_FP32, PRECISION_BF16, PRECISION_INT8 } precision;

typedef enum param_kind {
    PARAM_MATRIX, /* [outputs, inputs], for `linear`; decays */
    PARAM_TABLE,  /* [entries, width], for `embed`; decays */
    PARAM_VECTOR, /* [1, width]: a bias or a LayerNorm scale; does not decay */
} param_kind;

typedef struct param_spec {
    param_kind kind;
    int rows, columns;
    enum precision precision; /* of a matrix's products; master values are fp32 regardless */
} param_spec;

/* Only trainable params have more than a value, and only theirs can be read back. */
typedef enum param_slot { SLOT_VALUE, SLOT_GRADIENT, SLOT_MEAN, SLOT_VARIANCE } param_slot;

enum { NO_PARAM = -1 };

/* All that changes from step to step and is not in the batch. It lies in device memory, so that a
 * recorded step can be replayed. */
typedef struct step_values {
    uint32_t dropout_key;
    float learning_rate;
    float mean_correction;     /* 1 - beta1^step */
    float variance_correction; /* 1 - beta2^step */
    float reversal;            /* -lambda of the gradient reversal */
} step_values;

/* A mask is never stored: scalar.h computes it from the key, the site and the element's index. */
typedef struct dropout {
    float rate; /* 0: no dropout, and `step` may be NULL */
    uint32_t site;
    const step_values *step;
} dropout;

/* Texts laid end to end. Text t has rows starts[t] to starts[t + 1] and may be empty. Rows from
 * starts[texts] on are filler: operations write finite values there, and zero gradients. */
typedef struct packing {
    int rows, texts;
    int longest; /* no text has more rows than this */
    const int32_t *starts;
} packing;

typedef enum activation {
    ACTIVATION_NONE,
    ACTIVATION_GELU, /* with erf; a card may take the tanh form in bf16 inference */
    ACTIVATION_RELU,
    ACTIVATION_TANH,
} activation;

/* y[r] = words[word_ids[r]] + positions[position_ids[r]] + segments[0] */
typedef struct embed_op {
    struct params *params;
    int words, positions, segments; /* tables of one width; the last two may be NO_PARAM */
    dtype type;
    int rows;
    const int32_t *word_ids, *position_ids;
    void *y; /* [rows, width] */
} embed_op;

/* y = activation(x weight' + bias) */
typedef struct linear_op {
    struct params *params;
    int weight, bias; /* bias may be NO_PARAM */
    enum activation activation;
    dtype type; /* what `activation_type` gives for the weight's precision */
    int rows;
    const void *x; /* [rows, inputs] */
    void *y;       /* [rows, outputs]; may be changed before the backward pass */
    void *saved;   /* like y, the back end's own; NULL if there is no activation or no backward */
} linear_op;

/* y = LayerNorm(dropout(x + bias) + residual) scale + shift. The mask's index is x's. */
typedef struct norm_op {
    struct params *params;
    int bias, scale, shift; /* bias may be NO_PARAM */
    float epsilon;
    struct dropout dropout;
    dtype type;
    int rows;
    void *x;              /* [rows, width]; overwritten with what the backward pass needs */
    const void *residual; /* or NULL */
    void *y;              /* neither x nor residual */
    float *saved;         /* [rows, 2], the back end's own; NULL if there is no backward */
} norm_op;

/* y = dropout(softmax(q k' / sqrt(head_size))) v, within each text and head. The mask's index is
 * scalar.h's attention_mask_index. */
typedef struct attention_op {
    struct packing packing;
    int heads, head_size;
    bool first_only; /* only each text's first row asks: y is [texts, width], 0 for an empty text */
    struct dropout dropout;
    dtype type;
    const void *qkv; /* [rows, 3, heads, head_size] */
    void *y;         /* [rows, heads, head_size]; unchanged until the backward pass */
    float *saved;    /* [rows, heads], the back end's own; NULL if there is no backward */
} attention_op;

typedef enum pooling { POOLING_FIRST, POOLING_MEAN, POOLING_MAX } pooling;

/* One row for each text; 0 for an empty text. */
typedef struct pool_op {
    struct packing packing;
    enum pooling pooling;
    int width;
    dtype x_type, y_type;
    const void *x; /* [rows, width] */
    void *y;       /* [texts, width] */
    int y_stride;  /* from one row of y, or of dy, to the next; 0: width */
} pool_op;

/* y = m x, for a sparse m: row r of y is the sum of weights[e] x[sources[e]] over the entries e
 * from starts[r] up to starts[r + 1]. With the transpose of m, it is its own backward pass. */
typedef struct mix_op {
    dtype type;
    int rows, width; /* of y */
    const int32_t *starts, *sources;
    const float *weights; /* NULL: all are 1 */
    const void *x;
    void *y;
} mix_op;

/* Sums that stay on the device until the training loop asks. */
typedef struct loss_totals {
    float loss;
    float hits, tries; /* TASK_SINGLE: rows of nonzero weight, and those answered right */
} loss_totals;

/* The weighted sum of cross-entropy (TASK_SINGLE), binary cross-entropy (TASK_MULTI) or squared
 * error (TASK_RATING) over `count` columns from `first`, and its gradient in those columns. A
 * softmax row's weight stands in its column `first`. All four matrices are [rows, columns]. */
typedef struct loss_op {
    task_kind kind;
    int rows, columns, first, count;
    const float *logits, *targets, *weights;
    float *gradient;
    loss_totals *totals; /* added to */
} loss_op;

/* Scales all gradients to a joint norm of at most max_norm (0: never), then takes one AdamW step,
 * both as PyTorch does. Gradients are undefined afterwards. */
typedef struct adamw_op {
    struct params *params;
    float beta1, beta2, epsilon, weight_decay, max_norm;
    const step_values *step;
} adamw_op;

/* What a device is asked to run, so that it can say how best to share itself out. */
typedef enum workload {
    WORKLOAD_INFERENCE,  /* batches of texts through one encoder */
    WORKLOAD_SMALL_FITS, /* heads on fixed features */
    WORKLOAD_FINE_TUNES, /* whole encoders */
} workload;

typedef struct device_plan {
    int streams;    /* how many to run side by side, each from a thread of its own */
    int batch_rows; /* WORKLOAD_INFERENCE: the tokens in a batch */
} device_plan;

struct compute_ops {
    void (*device_free)(device *);
    bool (*supports)(const device *, precision); /* at full speed and without overflow */
    dtype (*activation_type)(const device *, precision);
    /* `stream_bytes` is the memory that each stream's job will take. */
    device_plan (*plan)(const device *, workload, size_t stream_bytes);
    /* Row counts are rounded up to a few sizes, since each size is compiled or recorded once. */
    int (*round_rows)(const device *, int rows);

    /* On the CPU, a stream used inside an OpenMP parallel region keeps to its thread; elsewhere it
     * spreads each operation over all of OpenMP's threads. */
    emo_status (*stream_new)(device *, stream **, emo_error *);
    void (*stream_free)(stream *);
    emo_status (*finish)(stream *, emo_error *);

    /* Zeroed, aligned to 256 bytes; NULL when memory is short. `release` takes NULL. */
    void *(*allocate)(stream *, size_t bytes);
    void (*release)(stream *, void *memory);
    /* `host` may be reused as soon as this returns. */
    void (*upload)(stream *, void *memory, const void *host, size_t bytes);
    emo_status (*download)(stream *, void *host, const void *memory, size_t bytes, emo_error *);

    /* Has the effect of work(context), which calls only the operations from `embed` on. Under
     * one key, on one stream, it must always make the same calls with the same arguments, so that a
     * back end may record them once. Releasing memory or params forgets the stream's recordings. */
    void (*replay)(stream *, uint64_t key, void (*work)(void *context), void *context);

    /* All slots start at 0. Once the writing stream has finished, any number of streams may share
     * params that are not trainable. */
    emo_status (*params_new)(stream *, const param_spec *host_specs, int count, bool trainable,
                             params **, emo_error *);
    void (*params_free)(stream *, params *);
    /* One whole parameter. A table that is not trainable may keep `host` instead of copying it. */
    void (*params_write)(stream *, params *, int index, param_slot, const float *host);
    emo_status (*params_read)(stream *, params *, int index, param_slot, float *host, emo_error *);
    /* Only values and forward operations will be used from now on. NULL if that frees nothing. */
    void (*params_end_training)(stream *, params *);

    /* A backward operation takes the forward one's arguments and dy, the gradient of its y. */
    void (*embed)(stream *, const embed_op *);
    void (*embed_backward)(stream *, const embed_op *, const void *dy);
    void (*linear)(stream *, const linear_op *);
    /* Destroys dy. dx may be NULL; it is added to if `accumulate`, else overwritten. */
    void (*linear_backward)(stream *, const linear_op *, void *dy, void *dx, bool accumulate);
    void (*norm)(stream *, const norm_op *);
    /* dy is replaced by the gradient of the residual. */
    void (*norm_backward)(stream *, const norm_op *, void *dy, void *dx);
    void (*attention)(stream *, const attention_op *);
    void (*attention_backward)(stream *, const attention_op *, const void *dy, void *dqkv);
    void (*pool)(stream *, const pool_op *);
    /* Not for POOLING_MEAN. Overwrites all of dx. POOLING_MAX needs x unchanged, and gives the
     * gradient to the first of equal values. */
    void (*pool_backward)(stream *, const pool_op *, const void *dy, void *dx);
    void (*mix)(stream *, const mix_op *);
    /* In place, and its own backward pass. */
    void (*drop)(stream *, const dropout *, dtype, void *x, size_t count);
    /* y += *factor x */
    void (*add_scaled)(stream *, float *y, const float *x, const float *factor, size_t count);
    void (*loss)(stream *, const loss_op *);
    void (*adamw)(stream *, const adamw_op *);
};

emo_status cpu_device_new(device **out, emo_error *error);

static inline void device_free(device *place) {
    if (place)
        place->ops->device_free(place);
}
DEFINE_AUTO(device)

static inline void stream_free(stream *queue) {
    if (queue)
        queue->ops->stream_free(queue);
}
DEFINE_AUTO(stream)

#endif
