/* The transformer encoder's forward and backward pass, over one packed batch. */
#ifndef EMO_MODEL_ENCODER_H
#define EMO_MODEL_ENCODER_H

#include "compute/arena.h"
#include "model/model.h"

/* One layer's activations. Shapes are [rows, width] unless noted; where the model reads only each
 * text's first token, the last layer has one row a text from `attended` on. */
typedef struct layer_buffers {
    void *qkv; /* [rows, 3 width] */
    void *attended, *projected, *middle;
    void *expanded, *expanded_saved; /* [rows, inner_width] */
    void *contracted, *output;
    float *attention_saved, *middle_saved, *output_saved;
} layer_buffers;

typedef struct encoder_buffers {
    void *summed, *embedded;
    float *embedded_saved;
    layer_buffers *layers; /* in host memory, one for each layer; inference shares one's buffers */
    void *first_rows;      /* [texts, width] */
    void *d_stream, *d_first_rows, *d_branch, *d_attended, *d_wide;
} encoder_buffers;

typedef struct encoder_batch {
    packing packing;
    const int32_t *word_ids, *position_ids; /* [rows] */
    const int32_t *counting;                /* 0, 1, ... texts */
    const step_values *step;                /* NULL outside training: no dropout */
} encoder_batch;

void encoder_carve(const model *network, bool training, int rows, int texts, arena *memory,
                   encoder_buffers *buffers);

/* Writes one text's rows of the word and the position table, on the host. */
void encoder_pack(const model *network, const int32_t *ids, int length, int32_t *words,
                  int32_t *positions);

/* `pooled` is [texts, width]. */
void encoder_forward(const model *network, stream *queue, const encoder_buffers *buffers,
                     const encoder_batch *batch, float *pooled);
void encoder_backward(const model *network, stream *queue, const encoder_buffers *buffers,
                      const encoder_batch *batch, const float *d_pooled);

#endif
