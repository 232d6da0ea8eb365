/* The vector loops. loops/ holds their one source, and each isa_*.c compiles it into a table. A
 * kernel runs on the calling thread, takes any size, and needs no alignment.
 *
 * Products see all precisions alike, as matrices of 32-bit words: a word is one fp32, two bf16 or
 * four int8 values that are neighbours in the summed dimension. */
#ifndef EMO_COMPUTE_CPU_KERNELS_H
#define EMO_COMPUTE_CPU_KERNELS_H

#include "compute/compute.h"
#include "compute/scalar.h"

enum {
    CACHE_LINE = 64,
    MAX_LANES = 16, /* of any instruction set; scratch rows are padded to a multiple of it */
    PANEL = 64,     /* the columns of a product's right operand that are packed together */
    STRIP = 6,      /* the rows of a product that are summed together in registers */
    MIX_ROWS = 64,  /* the rows of a mix that share a stretch of x's columns in the level 1 cache */
};

static inline int min_int(int a, int b) {
    return a < b ? a : b;
}

static inline int divide_up(int value, int divisor) {
    return (value + divisor - 1) / divisor;
}

static inline int padded(int columns) {
    return divide_up(columns, MAX_LANES) * MAX_LANES;
}

/* A window on a row-major array. `stride` counts elements. */
typedef struct matrix {
    void *data;
    dtype type;
    int rows, columns;
    size_t stride;
} matrix;

static inline matrix dense(const void *data, dtype type, int rows, int columns) {
    return (matrix){(void *)data, type, rows, columns, (size_t)columns};
}

static inline void *row_of(const matrix *m, int row) {
    return (char *)m->data + row * m->stride * dtype_size(m->type);
}

/* At most `rows` x `columns` from the given corner. */
static inline matrix window(const matrix *m, int row, int column, int rows, int columns) {
    return (matrix){(char *)row_of(m, row) + column * dtype_size(m->type), m->type,
                    min_int(rows, m->rows - row), min_int(columns, m->columns - column), m->stride};
}

static inline int words_of(dtype type, int count) {
    return type == DTYPE_F32 ? count : (count + 1) / 2;
}

/* c = a b. Strides count words. b is read, and c written, in padded(columns) columns, and c in a
 * whole number of strips. */
typedef struct word_product {
    precision precision;
    int rows, columns, words;
    const void *a; /* [rows, words] */
    const void *b; /* [words, columns] */
    float *c;      /* [rows, columns] */
    size_t a_stride, b_stride, c_stride;
    /* What will be needed next, or NULL. Each word of a strip fetches `ahead_step` bytes more. */
    const void *ahead;
    size_t ahead_step;
} word_product;

/* What becomes of a product's sums: y (+)= activation(sums scales + bias). */
typedef struct product_output {
    matrix y;
    const float *scales, *bias; /* one for each column; or NULL */
    activation activation;
    void *slopes; /* like y: the activation's derivative; or NULL */
    bool accumulate;
} product_output;

enum { MAX_OUTLIERS = 8 };

typedef struct outlier {
    uint32_t column;
    float excess;
} outlier;

/* A row of activations is step (byte - zero), plus what was cut off its few largest values. */
typedef struct quantized_row {
    float step, zero;
    int outlier_count;
    outlier outliers[MAX_OUTLIERS];
} quantized_row;

/* An output's weights are step (byte + rest / REST_SCALE). Only outliers are multiplied by rests.
 */
enum { REST_SCALE = 128 };

typedef struct quantized_columns {
    float *steps;
    float *totals;   /* of each output's bytes */
    uint32_t *rests; /* laid out like the bytes; or NULL */
} quantized_columns;

/* The part for the panel that starts at `column`. */
static inline quantized_columns columns_from(const quantized_columns *all, int column, int words) {
    return (quantized_columns){all->steps + column, all->totals + column,
                               all->rests ? all->rests + (size_t)column * words : NULL};
}

/* The attention weights of some queries of one text and head. */
typedef struct attention_rows {
    int queries, keys;
    float scale;
    bool drops;
    dropout_mask mask;
    uint32_t first_index, index_step; /* the mask's index for key 0 of each query */
    float *scores;                    /* [queries in whole strips, padded(keys)]; destroyed */
    matrix weights;                   /* dropout(softmax(scale scores)), in padded(keys) columns */
    float *weight_gradients;          /* like `scores`; NULL in a forward pass */
    matrix score_gradients;           /* like `weights` */
} attention_rows;

/* A norm_op with its parameters looked up. */
typedef struct norm_rows {
    const norm_op *op;
    int width;
    const float *bias, *scale, *shift;
    dropout_mask mask;
    void *dy, *dx;
} norm_rows;

/* A stretch of a parameter's slots. Where `low` is not NULL, the gradient is bf16 and a value is
 * split in two: its nearest bf16, which products read, and the signed rest of its bits. */
typedef struct adamw_span {
    void *value;
    int16_t *low;
    void *gradient;
    float *mean, *variance;
    size_t count;
} adamw_span;

static inline __attribute__((always_inline)) float join_value(uint16_t high, int16_t low) {
    const uint32_t bits = ((uint32_t)high << 16) + (uint32_t)low;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline __attribute__((always_inline)) void split_value(float value, uint16_t *high,
                                                              int16_t *low) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    *high = (uint16_t)((bits + 0x8000U) >> 16);
    *low = (int16_t)bits;
}

typedef struct kernels {
    void (*multiply)(const word_product *);
    /* Writes sums, whose stride is PANEL, at (row, column); returns their sum of squares. */
    float (*finish)(const product_output *, const matrix *sums, int row, int column);

    /* These three write rows of words, `stride` apart and filled with zeros to whole vectors. The
     * first two make `from`, or its transpose, a right operand; the last makes its transpose a left
     * operand. */
    void (*pack)(const matrix *from, void *to, size_t stride);
    void (*pack_transposed)(const matrix *from, void *to, size_t stride);
    void (*transpose)(const matrix *from, void *to, size_t stride);
    /* `to` may have more columns than `from`; they become 0. */
    void (*convert)(const matrix *from, const matrix *to);

    void (*softmax)(const attention_rows *);
    /* `work` is [STRIP, padded(width)]. */
    void (*norm)(const norm_rows *, int first, int count, float *work);
    /* `sums` is [3, padded(width)]: the rows' gradients of the scale, the shift and the bias. */
    void (*norm_backward)(const norm_rows *, int first, int count, float *sums);
    /* dy *= slopes (if not NULL); `sums` gets padded(columns) sums of the columns. */
    void (*activation_backward)(const matrix *dy, const void *slopes, float *sums);
    /* y = the sum of up to three rows; the later ones may be NULL. */
    void (*add_rows)(const float *a, const float *b, const float *c, const matrix *y);
    void (*pool)(const matrix *x, pooling, const matrix *y);
    void (*max_backward)(const matrix *x, const matrix *dy, void *dx);
    void (*mix)(const mix_op *);
    /* Lists the values of x that are not 0, with their places, and returns how many there are. Both
     * lists need room for padded(count). */
    int (*list_nonzero)(const float *x, int count, float *values, int32_t *places);
    void (*drop)(dropout_mask, uint32_t first_index, const matrix *row);
    void (*add_scaled)(float *y, const void *x, dtype, float factor, size_t count);

    float (*sum_squares)(const float *x, int count);
    void (*adamw)(const adamw_factors *, const adamw_span *);

    /* int8, only where the processor has VNNI. Rows of bytes are filled up to whole words. */
    void (*quantize)(const matrix *x, uint8_t *to, quantized_row *rows);
    void (*quantize_weights)(const matrix *weights, uint32_t *to, const quantized_columns *);
    /* Turns a product's integer sums into real ones, in place, but for the columns' steps. */
    void (*dequantize)(const word_product *, const quantized_row *, const quantized_columns *);
} kernels;

extern const kernels kernels_baseline;
#ifdef __x86_64__
extern const kernels kernels_avx2, kernels_avx512, kernels_avx512_bf16;
#endif

#endif
