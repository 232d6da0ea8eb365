/* How the CPU keeps parameters. */
#ifndef EMO_COMPUTE_CPU_PARAMS_H
#define EMO_COMPUTE_CPU_PARAMS_H

#include "compute/cpu/stream.h"

/* Most rows of a vocabulary never get a gradient, and AdamW only decays them. That is put off until
 * a row is read, then done factor by factor, so it gives the same bits as doing it every step. */
typedef struct table_row {
    bool moving;       /* it has had a gradient, so each step updates it */
    bool has_gradient; /* from the last backward pass */
    uint16_t decayed;  /* how many of the pending factors it has had, if it is not moving */
} table_row;

enum { MAX_PENDING_DECAYS = 512 };

/* A trainable parameter has all slots, row-major. A fixed one has only `slots.value`: for a matrix,
 * the right operand of its product, panel after panel. */
typedef struct param {
    param_spec spec;
    adamw_span slots;
    double squared_gradient; /* of a matrix, summed while the gradient was in the cache */
    table_row *rows;         /* of a trainable table */
    int first_task;          /* its place among AdamW's tasks */
} param;

typedef struct cpu_params {
    params base;
    bool trainable;
    int count, tasks;
    void *dense_block, *table_block;
    float pending_decays[MAX_PENDING_DECAYS];
    int pending_count;
    param items[];
} cpu_params;

static inline cpu_params *params_of(params *set) {
    return (cpu_params *)set;
}

static inline dtype storage_type(precision kind) {
    return kind == PRECISION_FP32 ? DTYPE_F32 : DTYPE_BF16;
}

/* NULL for NO_PARAM. */
static inline const float *vector_of(params *set, int index) {
    return index == NO_PARAM ? NULL : params_of(set)->items[index].slots.value;
}

/* The rows in one of AdamW's tasks. */
static inline int rows_per_task(const param_spec *spec) {
    return divide_up(1 << 16, spec->columns);
}

/* Brings a table's row up to date before it is read. */
void table_settle(const kernels *, const cpu_params *, param *table, int row);
void table_clear_gradient(param *table);
/* Makes the row move from now on, and returns its gradient. */
float *table_gradient(const kernels *, const cpu_params *, param *table, int row);

/* Sets a vector's gradient to the sum of `count` rows that lie `stride` apart. */
void sum_into_gradient(const kernels *, params *, int index, const float *rows, int count,
                       size_t stride);

#endif
