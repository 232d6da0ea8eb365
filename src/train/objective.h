/* What a model is trained toward: the targets and weights of a batch, and the losses over them. */
#ifndef EMO_TRAIN_OBJECTIVE_H
#define EMO_TRAIN_OBJECTIVE_H

#include "model/head.h"
#include "train/trainer.h"

enum { TOTAL_TASKS, TOTAL_ADVERSARY, TOTALS };

/* The floats that objective_fill writes for a batch with room for `texts` rows. */
size_t objective_size(const head_config *head, const train_data *data, int texts);

/* Writes targets and weights on the host. Each loss is a mean, as in PyTorch; filler weighs 0. */
void objective_fill(const head_config *head, const train_data *data, const int32_t *rows, int count,
                    int texts, float *host);

/* From the logits to their gradients. `filled` is objective_fill's output, on the device. */
void objective_apply(stream *queue, const head_config *head, const train_data *data, int texts,
                     const float *filled, const head_buffers *buffers, loss_totals totals[TOTALS]);

/* The logits of the best constant answer on the training rows. */
void objective_prior(const train_data *data, float *logits);

#endif
