/* Moving parameters in and out. A fixed matrix is packed for its product on the way in. */
#include "compute/cpu/operations.h"
#include "compute/cpu/params.h"

typedef struct packing_job {
    const kernels *loops;
    const param *item;
    matrix host;
} packing_job;

/* Packs the panel's rests, and returns its bytes as a matrix of words. `work` holds both. */
static matrix quantize_panel(const packing_job *job, const matrix *weights, int panel,
                             uint32_t *work) {
    const int words = row_words(&job->item->spec);
    quantized_columns columns = columns_from(&job->item->quantized, panel * PANEL, words);
    uint32_t *packed_rests = columns.rests;
    columns.rests = packed_rests ? work + (size_t)words * PANEL : NULL;
    job->loops->quantize_weights(weights, work, &columns);
    const matrix rests = dense(columns.rests, DTYPE_F32, weights->rows, words);
    if (packed_rests)
        job->loops->pack_transposed(&rests, packed_rests, PANEL);
    return dense(work, DTYPE_F32, weights->rows, words);
}

static void pack_panel(const void *context, int panel, void *work) {
    const packing_job *job = context;
    const param_spec *spec = &job->item->spec;
    matrix rows = window(&job->host, panel * PANEL, 0, PANEL, spec->columns);
    if (spec->precision == PRECISION_BF16) {
        const matrix rounded = dense(work, DTYPE_BF16, rows.rows, rows.columns);
        job->loops->convert(&rows, &rounded);
        rows = rounded;
    } else if (spec->precision == PRECISION_INT8) {
        rows = quantize_panel(job, &rows, panel, work);
    }
    job->loops->pack_transposed(
        &rows, (uint32_t *)job->item->slots.value + panel * panel_words(spec), PANEL);
}

static void write_fixed(cpu_stream *cpu, param *item, const float *host) {
    const param_spec *spec = &item->spec;
    if (spec->kind == PARAM_MATRIX) {
        const packing_job job = {cpu->kernels, item,
                                 dense(host, DTYPE_F32, spec->rows, spec->columns)};
        run_tasks(cpu, divide_up(spec->rows, PANEL), 2 * sizeof(uint32_t) * panel_words(spec),
                  pack_panel, &job);
    } else if (spec->kind == PARAM_TABLE) {
        item->slots.value = (void *)host;
    } else {
        memcpy(item->slots.value, host, item->slots.count * sizeof *host);
    }
}

/* One slot of a trainable parameter, on its way in or out. */
typedef struct copy_job {
    const kernels *loops;
    const param *item;
    param_slot slot;
    float *host;
    bool reading;
} copy_job;

static void join_values(const uint16_t *high, const int16_t *low, size_t count, float *values) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        values[i] = join_value(high[i], low[i]);
}

static void split_values(const float *values, size_t count, uint16_t *high, int16_t *low) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        split_value(values[i], &high[i], &low[i]);
}

static void copy_span(const void *context, int task, void *work) {
    (void)work;
    const copy_job *job = context;
    const adamw_span span = span_of_task(job->item, task);
    float *host = job->host + (size_t)task * TASK_VALUES;
    if (job->slot == SLOT_VALUE && span.low) {
        if (job->reading)
            join_values(span.value, span.low, span.count, host);
        else
            split_values(host, span.count, span.value, span.low);
        return;
    }
    const void *arrays[] = {span.value, span.gradient, span.mean, span.variance};
    const dtype type = job->slot == SLOT_GRADIENT && span.low ? DTYPE_BF16 : DTYPE_F32;
    const matrix own = dense(arrays[job->slot], type, 1, (int)span.count);
    const matrix theirs = dense(host, DTYPE_F32, 1, own.columns);
    job->loops->convert(job->reading ? &own : &theirs, job->reading ? &theirs : &own);
}

void cpu_params_write(stream *queue, params *all, int index, param_slot slot, const float *host) {
    cpu_stream *cpu = cpu_of(queue);
    param *item = &params_of(all)->items[index];
    if (params_of(all)->trainable)
        run_tasks(cpu, tasks_of(item), 0, copy_span,
                  &(copy_job){cpu->kernels, item, slot, (float *)host, .reading = false});
    else
        write_fixed(cpu, item, host);
    if (slot == SLOT_GRADIENT)
        item->squared_gradient = squared_norm(cpu->kernels, host, item->slots.count);
}

emo_status cpu_params_read(stream *queue, params *all, int index, param_slot slot, float *host,
                           emo_error *error) {
    cpu_stream *cpu = cpu_of(queue);
    const param *item = &params_of(all)->items[index];
    if (!params_of(all)->trainable)
        return FAIL(error, EMO_FAILED, "only trainable parameters can be read back");
    run_tasks(cpu, tasks_of(item), 0, copy_span,
              &(copy_job){cpu->kernels, item, slot, host, .reading = true});
    return cpu_finish(queue, error);
}
