#include "train/schedule.h"

#include <math.h>

#include "base/random.h"

/* As transformers' linear schedule with warm-up. */
static double learning_rate(const train_recipe *recipe, double step, double total) {
    const double rising = round(recipe->warm_up * total);
    if (step < rising)
        return recipe->learning_rate * step / rising;
    return recipe->learning_rate * (recipe->decay ? (total - step) / (total - rising) : 1);
}

step_values schedule_step(const train_recipe *recipe, uint64_t step, uint64_t total_steps) {
    const double number = (double)step, total = (double)total_steps;
    const double ramp = recipe->ramp_lambda ? 2 / (1 + exp(-10 * number / total)) - 1 : 1;
    rng random = rng_derive(recipe->seed, "dropout", step);
    return (step_values){.dropout_key = (uint32_t)rng_next(&random),
                         .learning_rate = (float)learning_rate(recipe, number, total),
                         .mean_correction = (float)(1 - pow(ADAMW_BETA1, number + 1)),
                         .variance_correction = (float)(1 - pow(ADAMW_BETA2, number + 1)),
                         .reversal = (float)(-recipe->lambda * ramp)};
}

double schedule_decay(const train_recipe *recipe, uint64_t steps, uint64_t total_steps) {
    double factor = 1;
    for (uint64_t step = 0; step < steps; step++)
        factor *=
            1 - learning_rate(recipe, (double)step, (double)total_steps) * recipe->weight_decay;
    return factor;
}
