#include "compute/cpu/params.h"

#include "compute/cpu/operations.h"

static size_t panel_words(const param_spec *spec) {
    return (size_t)words_of(storage_type(spec->precision), spec->columns) * PANEL;
}

static void lay_out_trainable(param *item, layout *block) {
    const param_spec *spec = &item->spec;
    adamw_span *slots = &item->slots;
    const bool split = spec->kind == PARAM_MATRIX && spec->precision == PRECISION_BF16;
    slots->value = layout_take(block, slots->count * (split ? 2 : 4));
    slots->low = split ? layout_take(block, slots->count * 2) : NULL;
    slots->gradient = layout_take(block, slots->count * (split ? 2 : 4));
    slots->mean = layout_take(block, slots->count * 4);
    slots->variance = layout_take(block, slots->count * 4);
    if (spec->kind == PARAM_TABLE)
        item->rows = layout_take(block, spec->rows * sizeof *item->rows);
}

static void lay_out_fixed(param *item, layout *block) {
    const param_spec *spec = &item->spec;
    const size_t words = spec->kind == PARAM_MATRIX
                             ? divide_up(spec->rows, PANEL) * panel_words(spec)
                             : item->slots.count;
    item->slots.value = layout_take(block, 4 * words);
}

/* Tables lie apart, on small pages, since most of their slots are never touched. */
static void lay_out(cpu_params *set, layout *dense_block, layout *table_block) {
    for (param *item = set->items; item < set->items + set->count; item++) {
        layout *block = item->spec.kind == PARAM_TABLE ? table_block : dense_block;
        if (set->trainable)
            lay_out_trainable(item, block);
        else
            lay_out_fixed(item, block);
    }
}

emo_status cpu_params_new(stream *queue, const param_spec *specs, int count, bool trainable,
                          params **out, emo_error *error) {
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
        set->tasks += divide_up(specs[i].rows, rows_per_task(&specs[i]));
    }
    layout dense_block = {0}, table_block = {0};
    lay_out(set, &dense_block, &table_block);
    set->dense_block = memory_new(dense_block.bytes, true);
    set->table_block = memory_new(table_block.bytes, false);
    if (!set->dense_block || !set->table_block) {
        cpu_params_free(queue, &set->base);
        return FAIL(error, EMO_NO_MEMORY, "not enough memory for a model of %zu MB",
                    (dense_block.bytes + table_block.bytes) / 1000000);
    }
    lay_out(set, &(layout){set->dense_block, 0}, &(layout){set->table_block, 0});
    *out = &set->base;
    return EMO_OK;
}

void cpu_params_free(stream *queue, params *set) {
    (void)queue;
    if (!set)
        return;
    memory_free(params_of(set)->dense_block);
    memory_free(params_of(set)->table_block);
    free(set);
}

void table_settle(const kernels *loops, const cpu_params *set, param *table, int row) {
    table_row *state = &table->rows[row];
    if (state->moving || state->decayed == set->pending_count)
        return;
    const size_t width = table->spec.columns;
    loops->decay((float *)table->slots.value + row * width, (int)width,
                 set->pending_decays + state->decayed, set->pending_count - state->decayed);
    state->decayed = set->pending_count;
}

void table_clear_gradient(param *table) {
    const size_t width = table->spec.columns;
    for (int row = 0; row < table->spec.rows; row++)
        if (table->rows[row].has_gradient) {
            memset((float *)table->slots.gradient + row * width, 0, width * sizeof(float));
            table->rows[row].has_gradient = false;
        }
}

float *table_gradient(const kernels *loops, const cpu_params *set, param *table, int row) {
    table_settle(loops, set, table, row);
    table->rows[row].moving = table->rows[row].has_gradient = true;
    return (float *)table->slots.gradient + (size_t)row * table->spec.columns;
}

void sum_into_gradient(const kernels *loops, params *set, int index, const float *rows, int count,
                       size_t stride) {
    if (index == NO_PARAM)
        return;
    const adamw_span *slots = &params_of(set)->items[index].slots;
    memset(slots->gradient, 0, slots->count * sizeof(float));
    for (int r = 0; r < count; r++)
        loops->add_scaled(slots->gradient, rows + r * stride, DTYPE_F32, 1, slots->count);
}

typedef struct packing_job {
    const kernels *loops;
    const param *item;
    matrix host;
} packing_job;

static void pack_panel(const void *context, int panel, void *work) {
    const packing_job *job = context;
    const param_spec *spec = &job->item->spec;
    matrix rows = window(&job->host, panel * PANEL, 0, PANEL, spec->columns);
    if (spec->precision == PRECISION_BF16) {
        const matrix rounded = dense(work, DTYPE_BF16, rows.rows, rows.columns);
        job->loops->convert(&rows, &rounded);
        rows = rounded;
    }
    job->loops->pack_transposed(
        &rows, (uint32_t *)job->item->slots.value + panel * panel_words(spec), PANEL);
}

static void write_fixed(cpu_stream *cpu, param *item, const float *host) {
    const param_spec *spec = &item->spec;
    if (spec->kind == PARAM_MATRIX) {
        const packing_job job = {cpu->kernels, item,
                                 dense(host, DTYPE_F32, spec->rows, spec->columns)};
        run_tasks(cpu, divide_up(spec->rows, PANEL), 4 * panel_words(spec), pack_panel, &job);
    } else if (spec->kind == PARAM_TABLE) {
        item->slots.value = (void *)host;
    } else {
        memcpy(item->slots.value, host, item->slots.count * sizeof *host);
    }
}

static matrix slot_of(const param *item, param_slot slot) {
    const adamw_span *slots = &item->slots;
    const void *arrays[] = {slots->value, slots->gradient, slots->mean, slots->variance};
    const bool halved = slots->low && (slot == SLOT_VALUE || slot == SLOT_GRADIENT);
    return dense(arrays[slot], halved ? DTYPE_BF16 : DTYPE_F32, item->spec.rows,
                 item->spec.columns);
}

static bool all_zero(const float *values, int count) {
    for (int i = 0; i < count; i++)
        if (values[i] != 0)
            return false;
    return true;
}

/* Rows of zeros are left untouched, so that resuming takes no more memory than training did. */
static void write_table(const kernels *loops, const cpu_params *set, param *table, param_slot slot,
                        const matrix *host) {
    const matrix to = slot_of(table, slot);
    for (int row = 0; row < to.rows; row++) {
        if (slot == SLOT_VALUE)
            table->rows[row].decayed = set->pending_count;
        else if (table->rows[row].moving || !all_zero(row_of(host, row), to.columns))
            table_gradient(loops, set, table, row);
        else
            continue;
        memcpy(row_of(&to, row), row_of(host, row), to.columns * sizeof(float));
    }
}

void cpu_params_write(stream *queue, params *all, int index, param_slot slot, const float *host) {
    const kernels *loops = cpu_of(queue)->kernels;
    cpu_params *set = params_of(all);
    param *item = &set->items[index];
    const matrix from = dense(host, DTYPE_F32, item->spec.rows, item->spec.columns);
    const matrix to = slot_of(item, slot);
    if (!set->trainable) {
        write_fixed(cpu_of(queue), item, host);
    } else if (item->rows) {
        write_table(loops, set, item, slot, &from);
    } else if (slot == SLOT_VALUE && item->slots.low) {
        uint16_t *high = to.data;
        int16_t *low = item->slots.low;
#pragma omp simd
        for (size_t i = 0; i < item->slots.count; i++)
            split_value(host[i], &high[i], &low[i]);
    } else {
        loops->convert(&from, &to);
    }
    if (slot == SLOT_GRADIENT) {
        item->squared_gradient = 0;
        for (int row = 0; row < from.rows; row++)
            item->squared_gradient += loops->sum_squares(row_of(&from, row), from.columns);
    }
}

emo_status cpu_params_read(stream *queue, params *all, int index, param_slot slot, float *host,
                           emo_error *error) {
    const kernels *loops = cpu_of(queue)->kernels;
    cpu_params *set = params_of(all);
    param *item = &set->items[index];
    if (!set->trainable)
        return FAIL(error, EMO_FAILED, "only trainable parameters can be read back");
    const matrix from = slot_of(item, slot), to = dense(host, DTYPE_F32, from.rows, from.columns);
    for (int row = 0; item->rows && slot == SLOT_VALUE && row < from.rows; row++)
        table_settle(loops, set, item, row);
    if (slot == SLOT_VALUE && item->slots.low) {
        const uint16_t *high = from.data;
        const int16_t *low = item->slots.low;
#pragma omp simd
        for (size_t i = 0; i < item->slots.count; i++)
            host[i] = join_value(high[i], low[i]);
    } else {
        loops->convert(&from, &to);
    }
    return cpu_finish(queue, error);
}
