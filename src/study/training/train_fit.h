/* One fit of the `train` study: trained, tuned on the validation rows, and described. */
#ifndef EMO_STUDY_TRAIN_FIT_H
#define EMO_STUDY_TRAIN_FIT_H

#include "study/tasks/task.h"

typedef struct train_fit {
    task_setup setup;
    classifier_inputs *inputs; /* of a second step */
    fit planned;

    fitted *fit;
    float *logits;    /* of the validation rows */
    json_t *training; /* what is saved with the model */
} train_fit;

/* Trains `planned`, and fills in what follows it. `checkpoint` may be NULL. */
emo_status train_fit_run(train_fit *self, const char *checkpoint, double checkpoint_seconds,
                         const progress *listener, emo_error *error);

/* Adds to a result what the saved model does not say in that form: targets, times. */
void train_fit_describe(const train_fit *self, json_t *result);

void train_fit_clear(train_fit *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(train_fit, train_fit_clear)

#endif
