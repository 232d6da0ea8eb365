/* The trainer's insides, shared by the loop and the code that stores it. */
#ifndef EMO_TRAIN_STATE_H
#define EMO_TRAIN_STATE_H

#include "model/pass.h"
#include "train/objective.h"

/* How far training is. A checkpoint holds these bytes: a change needs a new checkpoint version. */
typedef struct train_position {
    uint64_t steps, tokens;
    int64_t epochs, best_epoch; /* best_epoch: -1 before the first */
    int64_t has_snapshot;
    double seconds;
} train_position;

/* What one step sends to the device besides its inputs. */
typedef struct step_block {
    step_values values;
    float objective[];
} step_block;

struct trainer {
    model *model;
    train_data data;
    train_recipe recipe;
    uint64_t epoch_steps;
    int longest;
    train_position at;
    epoch_record *history;
    bool diverged;

    pass *pass;
    int32_t *order, *items; /* this epoch's training rows, and their inputs */
    step_block *host_step, *step;
    loss_totals *totals; /* on the device, over this epoch */

    predictor *validator;
    int32_t *validation_items;
    float *validation_logits;
    FILE *snapshot; /* the best epoch's weights */
};

static inline size_t step_bytes(const trainer *loop) {
    return sizeof(step_block) +
           objective_size(&loop->model->config.head, &loop->data, loop->recipe.batch_size) *
               sizeof(float);
}

/* The best epoch's weights wait in a temporary file, since memory is what limits a fine-tune.
 * Reserving it beforehand shows a lack of room at once, and not after an epoch's work. */
emo_status snapshot_reserve(trainer *loop, emo_error *error);
emo_status snapshot_take(trainer *loop, emo_error *error);
emo_status snapshot_restore(trainer *loop, emo_error *error);

#endif
