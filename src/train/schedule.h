/* The values that change with the step. All follow from the recipe and the step's number, counted
 * from 0, so a resumed run needs no random state. */
#ifndef EMO_TRAIN_SCHEDULE_H
#define EMO_TRAIN_SCHEDULE_H

#include "train/trainer.h"

#define ADAMW_BETA1 0.9
#define ADAMW_BETA2 0.999
#define ADAMW_EPSILON 1e-8

step_values schedule_step(const train_recipe *recipe, uint64_t step, uint64_t total_steps);

/* What the first `steps` steps make of a weight that gets no gradient. */
double schedule_decay(const train_recipe *recipe, uint64_t steps, uint64_t total_steps);

#endif
