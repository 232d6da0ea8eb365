/* A batch as its distinct words, and a sparse matrix that mixes rows made from those words into
 * rows for the texts. The CNN and the bag of words both read it, so each word is worked on once. */
#ifndef EMO_MODEL_WORD_BATCH_H
#define EMO_MODEL_WORD_BATCH_H

#include "base/tokens.h"
#include "compute/compute.h"

/* In the terms of mix_op. */
typedef struct sparse_matrix {
    int rows;
    int32_t *starts, *sources;
    float *weights;
} sparse_matrix;

typedef struct word_batch_size {
    int texts, words;                /* both with filler */
    int sources, rows, most_entries; /* of the matrix */
    bool weighted, training;
} word_batch_size;

/* Points into one block of memory, on the host or on the device. */
typedef struct word_batch {
    word_batch_size size;
    size_t bytes;
    int32_t *words;                  /* ids, at the block's start; filler is 0 */
    int32_t *text_starts;            /* [texts + 1], for a model that pools */
    sparse_matrix forward, backward; /* the second, in training, is the transpose */
} word_batch;

/* With a NULL `block`, it only counts the bytes. */
word_batch word_batch_at(void *block, word_batch_size size);

/* Fills in `backward` from `forward`, on the host. It must be zeroed. */
void word_batch_transpose(const word_batch *batch);

static inline void sparse_multiply(stream *queue, const sparse_matrix *m, dtype type, int width,
                                   const void *x, void *y) {
    queue->ops->mix(queue,
                    &(mix_op){type, m->rows, width, m->starts, m->sources, m->weights, x, y});
}

/* The texts of a batch, on the host. */
typedef struct word_texts {
    const token_list *tokens;
    const float *weights;
    const int32_t *items;
    int count;
    const int32_t *place_of; /* by id: its place in the batch's `words` */
} word_texts;

#endif
