/* The one training loop, for every classifier. */
#ifndef EMO_TRAIN_TRAINER_H
#define EMO_TRAIN_TRAINER_H

#include <stdio.h>

#include "model/predictor.h"

/* One thing to learn. Targets take the head's outputs in order. */
typedef struct target {
    task_kind kind;
    int labels;
    const float *values; /* [rows, labels] */
    float weight;        /* in the sum of losses; usually 1 */
    /* [labels] or NULL. As in PyTorch, it weighs a class's rows (TASK_SINGLE) or a label's positive
     * rows (TASK_MULTI). */
    const float *class_weights;
} target;

enum { MAX_TARGETS = 4, MAX_EPOCHS = 1000 };

/* All of it is borrowed, and must outlive the trainer. */
typedef struct train_data {
    model_inputs inputs;
    const int32_t *input_of; /* each row's input; NULL: row r has input r */
    int target_count;
    target targets[MAX_TARGETS];
    const int32_t *topics; /* for the adversary: each row's class, or -1 to leave the row out */
    /* The next three may be NULL. The first two are [rows, the labels of all targets], and count in
     * the choice of the epoch too. */
    const float *row_weights;   /* of each label's loss; a TASK_SINGLE row's are all alike */
    const float *offsets;       /* added to the logits while the model learns, and never after */
    const float *topic_offsets; /* [rows, the adversary's classes]: added to its logits */
    const int32_t *train_rows, *validation_rows;
    size_t train_count, validation_count; /* without validation rows, the last epoch is kept */
} train_data;

static inline int32_t input_of_row(const train_data *data, int32_t row) {
    return data->input_of ? data->input_of[row] : row;
}

/* Where a target's labels start among those of all; for target_count, how many there are. */
static inline int first_output(const train_data *data, int target_index) {
    int outputs = 0;
    for (int t = 0; t < target_index; t++)
        outputs += data->targets[t].labels;
    return outputs;
}

static inline int output_count(const train_data *data) {
    return first_output(data, data->target_count);
}

typedef enum epoch_choice {
    KEEP_BEST_SCORE, /* see epoch_record */
    KEEP_LEAST_LOSS,
    KEEP_LAST,
} epoch_choice;

typedef struct train_recipe {
    int epochs, batch_size;
    int patience; /* stop after this many epochs without a gain; 0: never */
    epoch_choice choice;
    float learning_rate, weight_decay, max_norm; /* AdamW, with PyTorch's betas */
    float epsilon;                               /* AdamW's; 0: PyTorch's */
    float warm_up;       /* the share of steps over which the rate rises from 0 */
    bool decay;          /* after that the rate falls linearly to 0 */
    bool start_at_prior; /* a new output layer's bias starts at the best constant answer */
    bool keep_order;     /* do not shuffle the rows */
    float lambda;        /* of the gradient reversal */
    bool ramp_lambda;    /* from 0, by 2 / (1 + exp(-10 p)) - 1 (Ganin and Lempitsky 2015) */
    uint64_t seed;
} train_recipe;

typedef struct epoch_record {
    double train_loss;         /* without the adversary's */
    double adversary_accuracy; /* on the training rows, 0 to 1; NaN without an adversary */
    double validation_loss;    /* NaN without validation rows, like the score */
    /* Of the first target: accuracy, micro-F1 at a threshold of 0.5, or minus the RMSE. */
    double validation_score;
    bool collapsed; /* every validation row got the same answer, though their labels differ */
} epoch_record;

typedef struct train_report {
    int epochs, best_epoch; /* finished so far; the one kept, counted from 0 */
    uint64_t steps, tokens; /* tokens: without filler; 0 for a model that reads features */
    double seconds;         /* in training steps, before a resume too */
    bool diverged;          /* the loss became NaN or infinite */
    const epoch_record *history;
} train_report;

typedef struct trainer trainer;

typedef struct train_hooks {
    const progress *listener;
    const char *stage;
    /* Optional. Called between steps, every `checkpoint_seconds` and when the listener stops the
     * run; it would call trainer_save. */
    emo_status (*checkpoint)(void *context, trainer *, emo_error *);
    void *context;
    double checkpoint_seconds;
} train_hooks;

/* `network` is trainable, and does its work on its own stream. */
emo_status trainer_new(model *network, const train_data *data, const train_recipe *recipe,
                       trainer **out, emo_error *error);
void trainer_free(trainer *loop);
DEFINE_AUTO(trainer)

/* Trains to the end and leaves the chosen epoch's weights in the model. A loss that is not finite
 * is EMO_FAILED, with `diverged` set in the report. `hooks` may be NULL. */
emo_status trainer_run(trainer *loop, const train_hooks *hooks, emo_error *error);

/* Valid while the trainer lives. */
train_report trainer_report(const trainer *loop);

/* All state, at the file's position, in a versioned form that is the same on every device. A new
 * trainer with the same model, data and recipe that loads it goes on to the same result. A file
 * that is cut short or does not fit is EMO_BAD_INPUT, and leaves model and trainer unusable. */
emo_status trainer_save(trainer *loop, FILE *file, emo_error *error);
emo_status trainer_load(trainer *loop, FILE *file, emo_error *error);

/* Class weights under which each class counts alike, from the given rows: n / (classes n_c) for
 * TASK_SINGLE, negatives / positives for TASK_MULTI, 1 for ratings and unseen labels. */
void balanced_class_weights(const target *goal, const int32_t *rows, size_t count, float *weights);

#endif
