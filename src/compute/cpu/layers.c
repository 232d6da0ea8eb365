/* The layers without a product: embeddings, LayerNorm, pooling, dropout and the losses. */
#include "compute/cpu/operations.h"
#include "compute/cpu/params.h"
#include "compute/losses.h"

enum { CHUNK_ROWS = 4 * STRIP, CHUNK_ELEMENTS = 1 << 16, EMBED_TABLES = 3 };

/* The `which`th table of the sum, or NULL. */
static param *table_of(const embed_op *op, int which) {
    const int indices[EMBED_TABLES] = {op->words, op->positions, op->segments};
    return indices[which] == NO_PARAM ? NULL : &params_of(op->params)->items[indices[which]];
}

static int entry_of(const embed_op *op, int which, int row) {
    const int32_t *ids[EMBED_TABLES] = {op->word_ids, op->position_ids, NULL};
    return ids[which] ? ids[which][row] : 0;
}

void cpu_embed(stream *queue, const embed_op *op) {
    const kernels *loops = cpu_of(queue)->kernels;
    const int width = params_of(op->params)->items[op->words].spec.columns;
    const matrix y = dense(op->y, op->type, op->rows, width);
    for (int row = 0; row < op->rows; row++) {
        const float *terms[EMBED_TABLES] = {0};
        for (int which = 0; which < EMBED_TABLES; which++) {
            param *table = table_of(op, which);
            if (!table)
                continue;
            const int entry = entry_of(op, which, row);
            terms[which] = (const float *)table->slots.value + (size_t)entry * width;
        }
        const matrix out = window(&y, row, 0, 1, width);
        loops->add_rows(terms[0], terms[1], terms[2], &out);
    }
}

typedef struct embed_job {
    const kernels *loops;
    const embed_op *op;
    const void *dy;
} embed_job;

static void scatter_gradient(const void *context, int which, void *work) {
    (void)work;
    const embed_job *job = context;
    const embed_op *op = job->op;
    param *table = table_of(op, which);
    if (!table)
        return;
    const matrix dy = dense(job->dy, op->type, op->rows, table->spec.columns);
    const matrix gradient = dense(table->slots.gradient, DTYPE_F32, table->spec.rows, dy.columns);
    memset(gradient.data, 0, table->slots.count * sizeof(float));
    for (int row = 0; row < op->rows; row++)
        job->loops->add_scaled(row_of(&gradient, entry_of(op, which, row)), row_of(&dy, row),
                               dy.type, 1, dy.columns);
    table->squared_gradient = squared_norm(job->loops, gradient.data, table->slots.count);
}

void cpu_embed_backward(stream *queue, const embed_op *op, const void *dy) {
    cpu_stream *cpu = cpu_of(queue);
    run_tasks(cpu, EMBED_TABLES, 0, scatter_gradient, &(embed_job){cpu->kernels, op, dy});
}

typedef struct norm_job {
    const kernels *loops;
    norm_rows rows;
    float *sums; /* [chunks, 3, padded(width)] */
} norm_job;

static norm_job norm_job_of(stream *queue, const norm_op *op) {
    return (norm_job){.loops = cpu_of(queue)->kernels,
                      .rows = {.op = op,
                               .width = params_of(op->params)->items[op->scale].spec.columns,
                               .bias = vector_of(op->params, op->bias),
                               .scale = vector_of(op->params, op->scale),
                               .shift = vector_of(op->params, op->shift),
                               .mask = mask_of(&op->dropout)}};
}

static void norm_chunk(const void *context, int chunk, void *work) {
    const norm_job *job = context;
    const int first = chunk * CHUNK_ROWS, count = min_int(CHUNK_ROWS, job->rows.op->rows - first);
    if (job->sums)
        job->loops->norm_backward(&job->rows, first, count,
                                  job->sums + (size_t)chunk * 3 * padded(job->rows.width));
    else
        job->loops->norm(&job->rows, first, count, work);
}

void cpu_norm(stream *queue, const norm_op *op) {
    const norm_job job = norm_job_of(queue, op);
    run_tasks(cpu_of(queue), divide_up(op->rows, CHUNK_ROWS),
              sizeof(float) * STRIP * padded(job.rows.width), norm_chunk, &job);
}

void cpu_norm_backward(stream *queue, const norm_op *op, void *dy, void *dx) {
    norm_job job = norm_job_of(queue, op);
    const int chunks = divide_up(op->rows, CHUNK_ROWS);
    const size_t stride = padded(job.rows.width);
    job.rows.dy = dy;
    job.rows.dx = dx;
    job.sums = shared_scratch(cpu_of(queue), 3 * stride * chunks * sizeof(float));
    if (!job.sums)
        return;
    run_tasks(cpu_of(queue), chunks, 0, norm_chunk, &job);
    const int summed[] = {op->scale, op->shift, op->bias};
    for (size_t i = 0; i < COUNT_OF(summed); i++)
        sum_into_gradient(job.loops, op->params, summed[i], job.sums + i * stride, chunks,
                          3 * stride);
}

static matrix text_rows(const pool_op *op, const void *x, int text) {
    const int32_t *starts = op->packing.starts;
    const matrix all = dense(x, op->x_type, op->packing.rows, op->width);
    return window(&all, starts[text], 0, starts[text + 1] - starts[text], op->width);
}

static matrix pooled_row(const pool_op *op, const void *y, int text) {
    const matrix all =
        dense(y, op->y_type, op->packing.texts, op->y_stride ? op->y_stride : op->width);
    return window(&all, text, 0, 1, op->width);
}

void cpu_pool(stream *queue, const pool_op *op) {
    for (int text = 0; text < op->packing.texts; text++) {
        const matrix x = text_rows(op, op->x, text), y = pooled_row(op, op->y, text);
        if (x.rows)
            cpu_of(queue)->kernels->pool(&x, op->pooling, &y);
        else
            memset(y.data, 0, op->width * dtype_size(y.type));
    }
}

void cpu_pool_backward(stream *queue, const pool_op *op, const void *dy, void *dx) {
    memset(dx, 0, dtype_size(op->x_type) * op->packing.rows * op->width);
    for (int text = 0; text < op->packing.texts; text++) {
        const matrix from = pooled_row(op, dy, text), to = text_rows(op, dx, text);
        const matrix x = text_rows(op, op->x, text);
        if (to.rows && op->pooling == POOLING_MAX)
            cpu_of(queue)->kernels->max_backward(&x, &from, to.data);
        else if (to.rows)
            cpu_of(queue)->kernels->convert(&from, &to);
    }
}

void cpu_mix(stream *queue, const mix_op *op) {
    cpu_of(queue)->kernels->mix(op);
}

void cpu_drop(stream *queue, const dropout *site, dtype type, void *x, size_t count) {
    for (size_t first = 0; site->rate > 0 && first < count; first += CHUNK_ELEMENTS) {
        const size_t length = count - first < CHUNK_ELEMENTS ? count - first : CHUNK_ELEMENTS;
        const matrix row = dense((char *)x + first * dtype_size(type), type, 1, (int)length);
        cpu_of(queue)->kernels->drop(mask_of(site), (uint32_t)first, &row);
    }
}

void cpu_add_scaled(stream *queue, float *y, const float *x, const float *factor, size_t count) {
    cpu_of(queue)->kernels->add_scaled(y, x, DTYPE_F32, *factor, count);
}

void cpu_loss(stream *queue, const loss_op *op) {
    (void)queue;
    double loss = 0;
    for (int row = 0; row < op->rows; row++)
        loss += row_loss(op, row, op->totals);
    op->totals->loss += (float)loss;
}
