/* Linear layers: one product forwards, two backwards. */
#include "compute/cpu/operations.h"
#include "compute/cpu/params.h"
#include "compute/cpu/product.h"

/* The rows that give one vector of bf16 words when transposed. */
enum { CHUNK_ROWS = 2 * MAX_LANES };

/* A bf16 matrix of odd width is copied into `spare`, so that its rows end on whole words. */
static size_t spare_bytes(const matrix *a) {
    return a->type == DTYPE_BF16 && a->columns % 2 ? 2 * (a->columns + (size_t)1) * a->rows : 0;
}

static product product_of(const kernels *loops, precision kind, const matrix *a, void *spare) {
    const int words = words_of(a->type, a->columns);
    product p = {.precision = kind, .words = words, .a = a->data, .a_stride = words};
    if (spare_bytes(a)) {
        const matrix even = dense(spare, a->type, a->rows, 2 * words);
        loops->convert(a, &even);
        p.a = spare;
    }
    return p;
}

typedef struct quantize_job {
    const kernels *loops;
    matrix x;
    int words;
    uint32_t *bytes;
    quantized_row *rows;
} quantize_job;

static void quantize_chunk(const void *context, int chunk, void *work) {
    (void)work;
    const quantize_job *job = context;
    const int first = chunk * CHUNK_ROWS;
    const matrix x = window(&job->x, first, 0, CHUNK_ROWS, job->x.columns);
    job->loops->quantize(&x, (uint8_t *)(job->bytes + (size_t)first * job->words),
                         job->rows + first);
}

static product quantized_product(cpu_stream *cpu, const param *weight, const matrix *x,
                                 void *spare) {
    quantized_row *rows = spare;
    const quantize_job job = {cpu->kernels, *x, divide_up(x->columns, 4),
                              (uint32_t *)(rows + x->rows), rows};
    run_tasks(cpu, divide_up(x->rows, CHUNK_ROWS), 0, quantize_chunk, &job);
    return (product){.precision = PRECISION_INT8,
                     .words = job.words,
                     .a = job.bytes,
                     .a_stride = job.words,
                     .a_rows = rows,
                     .b_columns = &weight->quantized};
}

void cpu_linear(stream *queue, const linear_op *op) {
    cpu_stream *cpu = cpu_of(queue);
    const cpu_params *set = params_of(op->params);
    const param *weight = &set->items[op->weight];
    const int outputs = weight->spec.rows, inputs = weight->spec.columns;
    const matrix x = dense(op->x, op->type, op->rows, inputs);
    const bool int8 = weight->spec.precision == PRECISION_INT8;
    void *spare = shared_scratch(cpu, int8 ? (sizeof(quantized_row) + round_up(inputs, 4)) * x.rows
                                           : spare_bytes(&x));
    if (!spare)
        return;
    product p = int8 ? quantized_product(cpu, weight, &x, spare)
                     : product_of(cpu->kernels, weight->spec.precision, &x, spare);
    p.b_form = set->trainable ? OPERAND_TRANSPOSED : OPERAND_PANELS;
    p.b = dense(weight->slots.value, op->type, outputs, inputs);
    p.out = (product_output){.y = dense(op->y, op->type, op->rows, outputs),
                             .scales = weight->quantized.steps,
                             .bias = vector_of(op->params, op->bias),
                             .activation = op->activation,
                             .slopes = op->saved};
    product_run(cpu, &p);
}

typedef struct backward_job {
    const kernels *loops;
    const linear_op *op;
    param *weight;
    matrix dy;
    int chunks;
    size_t transposed_stride;
    uint32_t *transposed; /* dy' as a left operand */
    float *column_sums;   /* of each chunk of dy */
    float *squares;       /* of each patch of the weight's gradient */
    void *spare;
} backward_job;

static size_t lay_out_backward(backward_job *job, void *memory) {
    const param_spec *spec = &job->weight->spec;
    arena block = {memory, 0};
    job->transposed = arena_take_bytes(&block, 4 * job->transposed_stride * spec->rows);
    job->column_sums = arena_take_bytes(&block, sizeof(float) * job->chunks * padded(spec->rows));
    job->squares =
        arena_take_bytes(&block, sizeof(float) * product_patches(spec->rows, spec->columns));
    job->spare = arena_take_bytes(&block, spare_bytes(&job->dy));
    return block.used;
}

static void prepare_chunk(const void *context, int chunk, void *work) {
    (void)work;
    const backward_job *job = context;
    const linear_op *op = job->op;
    const int first = chunk * CHUNK_ROWS, outputs = job->dy.columns;
    const matrix dy = window(&job->dy, first, 0, CHUNK_ROWS, outputs);
    const matrix slopes = dense(op->saved, op->type, op->rows, outputs);
    const bool activated = op->activation != ACTIVATION_NONE;
    if (activated || op->bias != NO_PARAM)
        job->loops->activation_backward(&dy, activated ? row_of(&slopes, first) : NULL,
                                        job->column_sums + (size_t)chunk * padded(outputs));
    job->loops->transpose(&dy, job->transposed + words_of(dy.type, first), job->transposed_stride);
}

/* A block of rows of the weight's gradient. Each sums the rows of x for which its output has a
 * gradient, in the order of a product. `work` has room for a weight and a source for each pair. */
static void mix_gradient_block(const void *context, int block, void *work) {
    const backward_job *job = context;
    const int rows = job->dy.rows, inputs = job->weight->spec.columns, first = block * MIX_ROWS;
    const int outputs = min_int(MIX_ROWS, job->dy.columns - first);
    float *weights = work, *gradient = job->weight->slots.gradient;
    int32_t *sources = (int32_t *)(weights + (size_t)MIX_ROWS * padded(rows));
    int32_t starts[MIX_ROWS + 1] = {0};
    for (int output = 0; output < outputs; output++) {
        const float *dy =
            (const float *)job->transposed + (first + output) * job->transposed_stride;
        const int start = starts[output];
        starts[output + 1] =
            start + job->loops->list_nonzero(dy, rows, weights + start, sources + start);
    }
    job->loops->mix(&(mix_op){DTYPE_F32, outputs, inputs, starts, sources, weights, job->op->x,
                              gradient + (size_t)first * inputs});
}

/* After ReLU and dropout most of dy is 0. Skipping that pays while x stays in the level 2 cache. */
static bool skips_zeros(const linear_op *op, int inputs) {
    enum { MOST_VALUES = 1 << 16 };
    return op->activation == ACTIVATION_RELU && op->type == DTYPE_F32 &&
           (size_t)op->rows * inputs <= MOST_VALUES;
}

static void weight_gradient(cpu_stream *cpu, const backward_job *job) {
    const linear_op *op = job->op;
    param *weight = job->weight;
    const int outputs = weight->spec.rows, inputs = weight->spec.columns;
    if (skips_zeros(op, inputs)) {
        run_tasks(cpu, divide_up(outputs, MIX_ROWS),
                  (sizeof(float) + sizeof(int32_t)) * MIX_ROWS * padded(op->rows),
                  mix_gradient_block, job);
        weight->squared_gradient =
            squared_norm(job->loops, weight->slots.gradient, weight->slots.count);
        return;
    }
    const int patches = product_patches(outputs, inputs);
    memset(job->squares, 0, patches * sizeof *job->squares);
    product_run(cpu, &(product){.precision = weight->spec.precision,
                                .words = words_of(op->type, op->rows),
                                .a = job->transposed,
                                .a_stride = job->transposed_stride,
                                .b_form = OPERAND_PLAIN,
                                .b = dense(op->x, op->type, op->rows, inputs),
                                .out.y = dense(weight->slots.gradient, op->type, outputs, inputs),
                                .squares = job->squares});
    weight->squared_gradient = 0;
    for (int patch = 0; patch < patches; patch++)
        weight->squared_gradient += job->squares[patch];
}

void cpu_linear_backward(stream *queue, const linear_op *op, void *dy, void *dx, bool accumulate) {
    cpu_stream *cpu = cpu_of(queue);
    param *weight = &params_of(op->params)->items[op->weight];
    const int outputs = weight->spec.rows, inputs = weight->spec.columns;
    /* An odd number of cache lines keeps the transposed rows out of each other's cache sets. */
    backward_job job = {.loops = cpu->kernels,
                        .op = op,
                        .weight = weight,
                        .dy = dense(dy, op->type, op->rows, outputs),
                        .chunks = divide_up(op->rows, CHUNK_ROWS),
                        .transposed_stride = padded(words_of(op->type, op->rows)) | MAX_LANES};
    void *memory = shared_scratch(cpu, lay_out_backward(&job, NULL));
    if (!memory)
        return;
    lay_out_backward(&job, memory);
    run_tasks(cpu, job.chunks, 0, prepare_chunk, &job);
    sum_into_gradient(job.loops, op->params, op->bias, job.column_sums, job.chunks,
                      padded(outputs));
    weight_gradient(cpu, &job);
    if (!dx)
        return;
    product p = product_of(job.loops, weight->spec.precision, &job.dy, job.spare);
    p.b_form = OPERAND_PLAIN;
    p.b = dense(weight->slots.value, op->type, outputs, inputs);
    p.out = (product_output){.y = dense(dx, op->type, op->rows, inputs), .accumulate = accumulate};
    product_run(cpu, &p);
}
