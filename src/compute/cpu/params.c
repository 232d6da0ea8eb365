#include "compute/cpu/params.h"

#include "compute/cpu/operations.h"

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
