#include "compute/cpu/params.h"

#include "compute/cpu/operations.h"

static int row_words(const param_spec *spec) {
    return spec->precision == PRECISION_INT8
               ? divide_up(spec->columns, 4)
               : words_of(storage_type(spec->precision), spec->columns);
}

static size_t panel_words(const param_spec *spec) {
    return (size_t)row_words(spec) * PANEL;
}

static int tasks_of(const param *item) {
    return (int)(round_up(item->slots.count, TASK_VALUES) / TASK_VALUES);
}

adamw_span span_of_task(const param *item, int task) {
    const adamw_span *all = &item->slots;
    const size_t start = (size_t)task * TASK_VALUES, left = all->count - start;
    const size_t size = all->low ? 2 : 4;
    return (adamw_span){.value = (char *)all->value + start * size,
                        .low = all->low ? all->low + start : NULL,
                        .gradient = (char *)all->gradient + start * size,
                        .mean = all->mean + start,
                        .variance = all->variance + start,
                        .count = left < TASK_VALUES ? left : TASK_VALUES};
}

static void lay_out_trainable(param *item, arena *block, arena *training) {
    const param_spec *spec = &item->spec;
    adamw_span *slots = &item->slots;
    const bool split = spec->kind == PARAM_MATRIX && spec->precision == PRECISION_BF16;
    slots->value = arena_take_bytes(block, slots->count * (split ? 2 : 4));
    slots->low = split ? arena_take_bytes(block, slots->count * 2) : NULL;
    slots->gradient = arena_take_bytes(training, slots->count * (split ? 2 : 4));
    slots->mean = arena_take_bytes(training, slots->count * 4);
    slots->variance = arena_take_bytes(training, slots->count * 4);
}

/* A table takes no room: it stays where the caller has it. */
static void lay_out_fixed(param *item, arena *block) {
    const param_spec *spec = &item->spec;
    if (spec->kind == PARAM_VECTOR)
        item->slots.value = arena_take_bytes(block, 4 * item->slots.count);
    if (spec->kind != PARAM_MATRIX)
        return;
    const size_t bytes = 4 * panel_words(spec) * divide_up(spec->rows, PANEL);
    item->slots.value = arena_take_bytes(block, bytes);
    if (spec->precision != PRECISION_INT8)
        return;
    item->quantized.steps = arena_take_bytes(block, sizeof(float) * padded(spec->rows));
    item->quantized.totals = arena_take_bytes(block, sizeof(float) * padded(spec->rows));
    /* The great outliers sit in a few channels of the residual stream, which the widening layers
     * read. There they magnify the weights' rounding into most of int8's error. */
    if (spec->rows > spec->columns)
        item->quantized.rests = arena_take_bytes(block, bytes);
}

typedef struct layout {
    arena values, training;
} layout;

static layout lay_out(cpu_params *set) {
    layout blocks = {{set->values, 0}, {set->training, 0}};
    for (int i = 0; i < set->count; i++) {
        if (set->trainable)
            lay_out_trainable(&set->items[i], &blocks.values, &blocks.training);
        else
            lay_out_fixed(&set->items[i], &blocks.values);
    }
    return blocks;
}

static emo_status check_precisions(const device *place, const param_spec *specs, int count,
                                   bool trainable, emo_error *error) {
    for (int i = 0; i < count; i++) {
        if (specs[i].kind != PARAM_MATRIX || specs[i].precision != PRECISION_INT8)
            continue;
        if (trainable)
            return FAIL(error, EMO_BAD_INPUT, "int8 is for inference only; train in bf16 or fp32");
        if (!place->ops->supports(place, PRECISION_INT8))
            return FAIL(error, EMO_BAD_INPUT, "int8 needs VNNI, which %s lacks; use fp32",
                        place->name);
    }
    return EMO_OK;
}

emo_status cpu_params_new(stream *queue, const param_spec *specs, int count, bool trainable,
                          params **out, emo_error *error) {
    TRY(check_precisions(queue->device, specs, count, trainable, error));
    cpu_params *set = array_new(1, sizeof *set + count * sizeof *set->items);
    if (!set)
        return FAIL_MEMORY(error, "a model's parameters");
    set->base.ops = queue->ops;
    set->trainable = trainable;
    set->count = count;
    for (int i = 0; i < count; i++) {
        set->items[i] = (param){.spec = specs[i],
                                .slots.count = (size_t)specs[i].rows * specs[i].columns,
                                .first_task = set->tasks};
        set->tasks += tasks_of(&set->items[i]);
    }
    const layout sizes = lay_out(set);
    set->training = cpu_allocate(queue, sizes.training.used);
    set->values = set->training ? cpu_allocate(queue, sizes.values.used) : NULL;
    if (!set->values) {
        cpu_params_free(queue, &set->base);
        return FAIL(error, EMO_NO_MEMORY, "not enough memory for a model of %zu MB",
                    (sizes.values.used + sizes.training.used) / 1000000);
    }
    lay_out(set);
    *out = &set->base;
    return EMO_OK;
}

void cpu_params_free(stream *queue, params *set) {
    (void)queue;
    if (!set)
        return;
    memory_free(params_of(set)->values);
    memory_free(params_of(set)->training);
    free(set);
}

void cpu_params_end_training(stream *queue, params *set) {
    (void)queue;
    memory_free(TAKE(params_of(set)->training));
}

double squared_norm(const kernels *loops, const float *x, size_t count) {
    enum { RUN = 4096 }; /* short enough to sum in fp32 */
    double sum = 0;
    for (size_t i = 0; i < count; i += RUN)
        sum += loops->sum_squares(x + i, count - i < RUN ? (int)(count - i) : RUN);
    return sum;
}

void sum_into_gradient(const kernels *loops, params *set, int index, const float *rows, int count,
                       size_t stride) {
    if (index == NO_PARAM)
        return;
    param *item = &params_of(set)->items[index];
    const adamw_span *slots = &item->slots;
    memset(slots->gradient, 0, slots->count * sizeof(float));
    for (int r = 0; r < count; r++)
        loops->add_scaled(slots->gradient, rows + r * stride, DTYPE_F32, 1, slots->count);
    item->squared_gradient = squared_norm(loops, slots->gradient, slots->count);
}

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

static void copy_split_values(const adamw_span *span, float *host, bool reading) {
    uint16_t *high = span->value;
    int16_t *low = span->low;
    const size_t count = span->count;
    if (reading) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            host[i] = join_value(high[i], low[i]);
    } else {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            split_value(host[i], &high[i], &low[i]);
    }
}

static void copy_span(const void *context, int task, void *work) {
    (void)work;
    const copy_job *job = context;
    const adamw_span span = span_of_task(job->item, task);
    float *host = job->host + (size_t)task * TASK_VALUES;
    if (job->slot == SLOT_VALUE && span.low) {
        copy_split_values(&span, host, job->reading);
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
