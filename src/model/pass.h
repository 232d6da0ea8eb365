/* One batch's way through a model on one stream: its inputs, and one block of activations. */
#ifndef EMO_MODEL_PASS_H
#define EMO_MODEL_PASS_H

#include "model/encoder.h"
#include "model/head.h"
#include "model/word_model.h"

typedef struct batch_shape {
    int rows; /* tokens; 0 for a model that reads features */
    int texts, longest;
    int words; /* a word model's distinct tokens, which pass_load counts */
} batch_shape;

typedef struct pass {
    const model *model;
    stream *stream;
    bool training;
    batch_shape capacity, shape;
    char *block;
    void *staging;           /* host memory, where a batch is put together */
    int32_t *ids, *counting; /* `ids` holds a word_batch, or the starts and an encoder's ids */
    encoder_buffers encoder;
    const word_model *word_model; /* or NULL */
    word_buffers words;
    int32_t *place_of; /* host memory, for word_texts; -1 between batches */
    head_buffers head;
} pass;

static inline int larger(int a, int b) {
    return a > b ? a : b;
}

/* The tokens in one input; 0 for features. */
static inline int input_length(model_inputs inputs, size_t input) {
    return inputs.tokens ? token_list_length(inputs.tokens, input) : 0;
}

emo_status pass_new(const model *network, stream *queue, bool training, batch_shape capacity,
                    pass **out, emo_error *error);
void pass_free(pass *work);
DEFINE_AUTO(pass)

/* Packs `count` inputs, fills up to `shape`, and sends them to the device. */
emo_status pass_load(pass *work, model_inputs inputs, const int32_t *items, int count,
                     batch_shape shape, emo_error *error);

/* Leaves the answer in head.logits. `step` is NULL outside training. */
void pass_forward(const pass *work, const step_values *step);
void pass_backward(const pass *work, const step_values *step);

#endif
