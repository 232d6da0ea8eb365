/* Judges an epoch by its answers on the validation rows. */
#ifndef EMO_TRAIN_VALIDATION_H
#define EMO_TRAIN_VALIDATION_H

#include "train/trainer.h"

/* Sets the record's validation_loss, validation_score and collapsed. `logits` has `stride` floats
 * for each validation row, to which the data's offsets are added. */
void validation_judge(const train_data *data, float *logits, int stride, epoch_record *record);

/* In the first target. Rows that are all alike would favour a model that always gives their answer,
 * so they choose no epoch. */
bool validation_labels_differ(const train_data *data);

#endif
