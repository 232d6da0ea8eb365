/* Judges an epoch by its answers on the validation rows. */
#ifndef EMO_TRAIN_VALIDATION_H
#define EMO_TRAIN_VALIDATION_H

#include "train/trainer.h"

/* Sets the record's validation_loss, validation_score and collapsed. `logits` has `stride` floats
 * for each validation row, to which the data's offsets are added. */
void validation_judge(const train_data *data, float *logits, int stride, epoch_record *record);

#endif
