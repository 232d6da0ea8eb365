/* Which rows each training step sees. */
#ifndef EMO_TRAIN_BATCHES_H
#define EMO_TRAIN_BATCHES_H

#include "train/state.h"

/* One step's share of the epoch's order. */
typedef struct train_batch {
    size_t first;
    int count, tokens;
    batch_shape shape;
} train_batch;

void batches_find_inputs(const train_data *data, const int32_t *rows, size_t count, int32_t *items);

/* Sets the trainer's `order` and `items` for one epoch. */
void batches_order(trainer *loop, int64_t epoch);

/* The step must lie in the epoch that was ordered last. */
train_batch batches_at(const trainer *loop, uint64_t step);

/* Room for the largest batch of the whole run. Sets the trainer's `longest`. */
batch_shape batches_capacity(trainer *loop);

#endif
