/* How the CPU keeps parameters. */
#ifndef EMO_COMPUTE_CPU_PARAMS_H
#define EMO_COMPUTE_CPU_PARAMS_H

#include "compute/cpu/stream.h"

/* A trainable parameter has all slots, row-major. A fixed one has only `slots.value`: for a matrix,
 * the right operand of its product, panel after panel. */
typedef struct param {
    param_spec spec;
    adamw_span slots;
    double squared_gradient;     /* summed while the gradient was in the cache */
    quantized_columns quantized; /* of an int8 matrix */
    int first_task;              /* its place among AdamW's tasks */
} param;

typedef struct cpu_params {
    params base;
    bool trainable;
    int count, tasks;
    void *values, *training; /* two blocks: the second has the gradients and moments */
    param items[];
} cpu_params;

static inline cpu_params *params_of(params *set) {
    return (cpu_params *)set;
}

static inline dtype storage_type(precision kind) {
    return kind == PRECISION_FP32 ? DTYPE_F32 : DTYPE_BF16;
}

static inline int row_words(const param_spec *spec) {
    return spec->precision == PRECISION_INT8
               ? divide_up(spec->columns, 4)
               : words_of(storage_type(spec->precision), spec->columns);
}

static inline size_t panel_words(const param_spec *spec) {
    return (size_t)row_words(spec) * PANEL;
}

/* NULL for NO_PARAM. */
static inline const float *vector_of(params *set, int index) {
    return index == NO_PARAM ? NULL : params_of(set)->items[index].slots.value;
}

/* Threads update and copy a trainable parameter so many values at a time. */
enum { TASK_VALUES = 1 << 16 };

static inline int tasks_of(const param *item) {
    return (int)(round_up(item->slots.count, TASK_VALUES) / TASK_VALUES);
}

adamw_span span_of_task(const param *, int task);

double squared_norm(const kernels *, const float *x, size_t count);

/* Sets a vector's gradient to the sum of `count` rows that lie `stride` apart. */
void sum_into_gradient(const kernels *, params *, int index, const float *rows, int count,
                       size_t stride);

#endif
