/* Clipping and AdamW in one pass over memory. */
#include "compute/cpu/operations.h"
#include "compute/cpu/params.h"

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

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

static void update_span(const void *context, int task, void *work) {
    (void)work;
    const adamw_job *job = context;
    param *item = job->set->items + job->set->count - 1;
    while (item->first_task > task)
        item--;
    adamw_factors factors = job->factors;
    if (item->spec.kind == PARAM_VECTOR)
        factors.keep = 1;
    update(job->loops, &factors, span_of_task(item, task - item->first_task));
}

void cpu_adamw(stream *queue, const adamw_op *op) {
    cpu_stream *cpu = cpu_of(queue);
    cpu_params *set = params_of(op->params);
    double squares = 0;
    for (int i = 0; i < set->count; i++)
        squares += set->items[i].squared_gradient;
    const step_values *step = op->step;
    const adamw_factors factors = {
        .gradient_scale = clipping_scale((float)squares, op->max_norm),
        .beta1 = op->beta1,
        .beta2 = op->beta2,
        .epsilon = op->epsilon,
        .keep = (float)(1 - (double)step->learning_rate * op->weight_decay),
        .step_size = step->learning_rate / step->mean_correction,
        .root_scale = 1 / sqrtf(step->variance_correction),
    };

    run_tasks(cpu, set->tasks, 0, update_span, &(adamw_job){cpu->kernels, set, factors});
}
