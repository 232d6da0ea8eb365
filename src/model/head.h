/* The dense layers between a pooled vector and the logits, with the topic adversary beside the
 * output layer. Every buffer has one row a text. */
#ifndef EMO_MODEL_HEAD_H
#define EMO_MODEL_HEAD_H

#include "compute/arena.h"
#include "model/model.h"

typedef struct head_buffers {
    /* [0] is the pooled vector, [i + 1] the output of hidden layer i. */
    float *values[MAX_HIDDEN_LAYERS + 1], *d_values[MAX_HIDDEN_LAYERS + 1];
    float *saved[MAX_HIDDEN_LAYERS];
    float *logits, *d_logits; /* without outputs, `logits` is the last of `values` */
    float *topic_logits, *d_topic_logits, *d_from_topics;
} head_buffers;

void head_carve(const model *network, bool training, int texts, arena *memory,
                head_buffers *buffers);

/* With a `step`, as in training, dropout and the adversary run too. */
void head_forward(const model *network, stream *queue, const head_buffers *buffers, int texts,
                  const step_values *step);

/* From d_logits and d_topic_logits to the gradients, and to d_values[0] if the model reads tokens.
 */
void head_backward(const model *network, stream *queue, const head_buffers *buffers, int texts,
                   const step_values *step);

#endif
