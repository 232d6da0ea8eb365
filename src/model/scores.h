/* What a model's outputs mean. */
#ifndef EMO_MODEL_SCORES_H
#define EMO_MODEL_SCORES_H

#include "base/task.h"

/* Turns one row's logits for one target into probabilities, in place. Ratings stay as they are. */
void logits_to_scores(task_kind kind, float *values, int count, float temperature);

#endif
