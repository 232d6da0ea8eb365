/* Clipping and AdamW in one pass over memory. */
#include "compute/cpu/operations.h"
#include "compute/cpu/params.h"

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

static double squared_gradient(const kernels *loops, const param *item) {
    if (item->spec.kind == PARAM_MATRIX)
        return item->squared_gradient;
    const size_t width = item->spec.columns;
    double sum = 0;
    for (int row = 0; row < item->spec.rows; row++)
        if (!item->rows || item->rows[row].has_gradient)
            sum += loops->sum_squares((float *)item->slots.gradient + row * width, (int)width);
    return sum;
}

static adamw_span span_of_rows(const param *item, int first, int count) {
    const adamw_span *all = &item->slots;
    const size_t start = (size_t)first * item->spec.columns, size = all->low ? 2 : 4;
    return (adamw_span){.value = (char *)all->value + start * size,
                        .low = all->low ? all->low + start : NULL,
                        .gradient = (char *)all->gradient + start * size,
                        .mean = all->mean + start,
                        .variance = all->variance + start,
                        .count = (size_t)count * item->spec.columns};
}

/* The moments of a weight that gets no gradient fade through the subnormal numbers, on which x86
 * processors are many times slower. */
static void update(const kernels *loops, const adamw_factors *factors, adamw_span span) {
#ifdef __x86_64__
    const unsigned modes = _mm_getcsr();
    _mm_setcsr(modes | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    loops->adamw(factors, &span);
    _mm_setcsr(modes);
#else
    loops->adamw(factors, &span);
#endif
}

typedef struct adamw_job {
    const kernels *loops;
    cpu_params *set;
    adamw_factors factors;
} adamw_job;

static void update_table(const adamw_job *job, param *table, int first, int count) {
    for (int row = first; row < first + count; row++)
        if (table->rows[row].moving) {
            update(job->loops, &job->factors, span_of_rows(table, row, 1));
        } else if (job->set->pending_count == MAX_PENDING_DECAYS) {
            table_settle(job->loops, job->set, table, row);
            table->rows[row].decayed = 0;
        }
}

static void update_rows(const void *context, int task, void *work) {
    (void)work;
    const adamw_job *job = context;
    param *item = job->set->items + job->set->count - 1;
    while (item->first_task > task)
        item--;
    const int size = rows_per_task(&item->spec), first = (task - item->first_task) * size;
    const int count = min_int(size, item->spec.rows - first);
    adamw_factors factors = job->factors;
    if (item->spec.kind == PARAM_VECTOR)
        factors.keep = 1;
    if (item->rows)
        update_table(job, item, first, count);
    else
        update(job->loops, &factors, span_of_rows(item, first, count));
}

void cpu_adamw(stream *queue, const adamw_op *op) {
    cpu_stream *cpu = cpu_of(queue);
    cpu_params *set = params_of(op->params);
    double squared_norm = 0;
    for (int i = 0; op->max_norm > 0 && i < set->count; i++)
        squared_norm += squared_gradient(cpu->kernels, &set->items[i]);
    const step_values *step = op->step;
    const adamw_factors factors = {
        .gradient_scale = clipping_scale((float)squared_norm, op->max_norm),
        .beta1 = op->beta1,
        .beta2 = op->beta2,
        .epsilon = op->epsilon,
        .keep = (float)(1 - (double)step->learning_rate * op->weight_decay),
        .step_size = step->learning_rate / step->mean_correction,
        .root_scale = 1 / sqrtf(step->variance_correction),
    };
    set->pending_decays[set->pending_count++] = factors.keep;
    run_tasks(cpu, set->tasks, 0, update_rows, &(adamw_job){cpu->kernels, set, factors});
    set->pending_count %= MAX_PENDING_DECAYS;
}
