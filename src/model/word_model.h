/* The two models that read whole words: the CNN (cnn.c) and the bag of words (bag.c). */
#ifndef EMO_MODEL_WORD_MODEL_H
#define EMO_MODEL_WORD_MODEL_H

#include "compute/arena.h"
#include "model/model.h"
#include "model/word_batch.h"

typedef struct word_buffers {
    void *vectors;                 /* [words, width] */
    void *products;                /* the CNN's [taps, words, filters] */
    void *responses, *d_responses; /* the CNN's [windows, rows, filters] */
} word_buffers;

typedef struct word_model {
    /* Sets the matrix's part of `size`, for a batch of so many tokens. */
    void (*measure)(int tokens, word_batch_size *size);
    void (*carve)(const model *, const word_batch_size *, arena *, word_buffers *);
    /* Fills in the zeroed `forward` matrix and `text_starts`, on the host. */
    void (*pack)(const word_texts *, const word_batch *);
    /* `pooled` is [texts, model_pooled_width]. */
    void (*forward)(const model *, stream *, const word_buffers *, const word_batch *,
                    float *pooled);
    void (*backward)(const model *, stream *, const word_buffers *, const word_batch *,
                     const float *d_pooled);
} word_model;

extern const word_model CNN_MODEL, BAG_MODEL;

/* Looks the batch's words up in table `index` of `table`. */
static inline embed_op word_lookup(params *table, int index, dtype type, const word_batch *batch,
                                   void *vectors) {
    return (embed_op){.params = table,
                      .words = index,
                      .positions = NO_PARAM,
                      .segments = NO_PARAM,
                      .type = type,
                      .rows = batch->size.words,
                      .word_ids = batch->words,
                      .y = vectors};
}

#endif
