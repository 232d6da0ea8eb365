/* A training run's whole state in one file, so that a killed run resumes to the same result. */
#ifndef EMO_STORE_CHECKPOINT_H
#define EMO_STORE_CHECKPOINT_H

#include "store/key.h"
#include "train/trainer.h"

typedef struct checkpoint {
    const char *path;
    content_key key; /* of all that the run depends on: encoder, data, recipe, precision */
} checkpoint;

/* Fits train_hooks.checkpoint, with a `checkpoint *` as its context. */
emo_status checkpoint_save(void *place, trainer *loop, emo_error *error);

/* Loads the checkpoint into a new trainer. If it is missing, of another run or damaged, the trainer
 * is left untouched and `resumed` is false; a note tells of the last two. */
emo_status checkpoint_resume(const checkpoint *place, trainer *loop, const progress *listener,
                             bool *resumed, emo_error *error);

#endif
