#include "train/batches.h"

#include <string.h>

#include "base/random.h"

void batches_find_inputs(const train_data *data, const int32_t *rows, size_t count,
                         int32_t *items) {
    for (size_t i = 0; i < count; i++)
        items[i] = input_of_row(data, rows[i]);
}

void batches_order(trainer *loop, int64_t epoch) {
    const size_t count = loop->data.train_count;
    memcpy(loop->order, loop->data.train_rows, count * sizeof *loop->order);
    rng random = rng_derive(loop->recipe.seed, "epoch", epoch);
    if (!loop->recipe.keep_order)
        rng_shuffle(&random, loop->order, count);
    batches_find_inputs(&loop->data, loop->order, count, loop->items);
}

/* Shapes differ only in their rows of tokens, or else of features, so that a device has few steps
 * to record. */
train_batch batches_at(const trainer *loop, uint64_t step) {
    const size_t size = loop->recipe.batch_size, first = step % loop->epoch_steps * size;
    const size_t left = loop->data.train_count - first;
    train_batch next = {
        first, (int)(left < size ? left : size), 0, {.texts = (int)size, .longest = loop->longest}};
    const stream *queue = loop->model->stream;
    if (loop->data.inputs.tokens) {
        for (int i = 0; i < next.count; i++)
            next.tokens += input_length(loop->data.inputs, loop->items[first + i]);
        next.shape.rows = queue->ops->round_rows(queue->device, larger(next.tokens, 1));
    } else {
        const int rounded = queue->ops->round_rows(queue->device, next.count);
        next.shape.texts = rounded < next.shape.texts ? rounded : next.shape.texts;
    }
    return next;
}

/* Every epoch's batches are known beforehand, and the largest is far smaller than a batch of the
 * longest texts. */
batch_shape batches_capacity(trainer *loop) {
    batch_shape most = {.texts = loop->recipe.batch_size};
    loop->longest = 1;
    for (int epoch = 0; loop->data.inputs.tokens && epoch < loop->recipe.epochs; epoch++) {
        batches_order(loop, epoch);
        for (size_t i = 0; i < loop->data.train_count; i++)
            loop->longest = larger(loop->longest, input_length(loop->data.inputs, loop->items[i]));
        for (uint64_t step = 0; step < loop->epoch_steps; step++)
            most.rows = larger(most.rows, batches_at(loop, step).shape.rows);
    }
    return most;
}
