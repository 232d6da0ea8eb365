/* The word CNN's forward and backward pass, over one packed batch. Looking up all words of each
 * window side by side turns a convolution into one product. */
#ifndef EMO_MODEL_CNN_H
#define EMO_MODEL_CNN_H

#include "model/arena.h"
#include "model/model.h"

/* The ids that a row needs: those of one window of each size. */
enum { CNN_ROW_IDS = CNN_WINDOWS * (2 * CNN_NARROWEST + CNN_WINDOWS - 1) / 2 };

typedef struct cnn_buffers {
    void *windows;                                     /* for each size, [rows, size * width] */
    void *responses[CNN_WINDOWS], *saved[CNN_WINDOWS]; /* [rows, filters] */
    void *d_responses;
} cnn_buffers;

void cnn_carve(const model *network, bool training, int rows, arena *memory, cnn_buffers *buffers);

/* Writes, on the host, the windows of a text that starts at `first_row`, into the zeroed
 * [rows * CNN_ROW_IDS] ids of a batch. */
void cnn_pack(const int32_t *ids, int length, int first_row, int rows, int32_t *packed);

/* `pooled` is [texts, CNN_WINDOWS * filters]. */
void cnn_forward(const model *network, stream *queue, const cnn_buffers *buffers, packing texts,
                 const int32_t *packed, float *pooled);
void cnn_backward(const model *network, stream *queue, const cnn_buffers *buffers, packing texts,
                  const float *d_pooled);

#endif
