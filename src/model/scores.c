#include "model/scores.h"

#include <math.h>

void logits_to_scores(task_kind kind, float *values, int count, float temperature) {
    if (kind == TASK_MULTI)
        for (int i = 0; i < count; i++)
            values[i] = 1 / (1 + expf(-values[i] / temperature));
    if (kind != TASK_SINGLE)
        return;
    float largest = -INFINITY, sum = 0;
    for (int i = 0; i < count; i++)
        largest = fmaxf(largest, values[i]);
    for (int i = 0; i < count; i++)
        sum += values[i] = expf((values[i] - largest) / temperature);
    for (int i = 0; i < count; i++)
        values[i] /= sum;
}
