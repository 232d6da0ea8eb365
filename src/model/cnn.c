#include "model/cnn.h"

/* Where a window size's ids start, and so its looked-up vectors. */
static size_t first_id(int window, int rows) {
    return (size_t)rows * (window * (2 * CNN_NARROWEST + window - 1) / 2);
}

void cnn_carve(const model *network, bool training, int rows, arena *memory, cnn_buffers *buffers) {
    const cnn_config *config = &network->config.cnn;
    const size_t size = dtype_size(network->type);
    buffers->windows = arena_take(memory, rows, size * CNN_ROW_IDS * config->width);
    for (int window = 0; window < CNN_WINDOWS; window++) {
        buffers->responses[window] = arena_take(memory, rows, size * config->filters);
        if (training)
            buffers->saved[window] = arena_take(memory, rows, size * config->filters);
    }
    if (training)
        buffers->d_responses = arena_take(memory, rows, size * config->filters);
}

void cnn_pack(const int32_t *ids, int length, int first_row, int rows, int32_t *packed) {
    for (int window = 0; window < CNN_WINDOWS; window++) {
        const int size = CNN_NARROWEST + window;
        int32_t *text = packed + first_id(window, rows) + (size_t)first_row * size;
        for (int row = 0; row < length; row++)
            for (int i = 0; i < size && row + i < length; i++)
                text[(size_t)row * size + i] = ids[row + i];
    }
}

static linear_op filters_of(const model *network, const cnn_buffers *buffers, int window,
                            int rows) {
    const size_t vector = network->config.cnn.width * dtype_size(network->type);
    const char *x = (const char *)buffers->windows + first_id(window, rows) * vector;
    linear_op op =
        model_linear(network, MODULE_FILTERS, window, rows, x, buffers->responses[window]);
    op.activation = ACTIVATION_RELU;
    op.saved = buffers->saved[window];
    return op;
}

static pool_op pooling_of(const model *network, const linear_op *filters, packing texts, float *y) {
    return (pool_op){.packing = texts,
                     .pooling = POOLING_MAX,
                     .width = network->config.cnn.filters,
                     .x_type = network->type,
                     .y_type = DTYPE_F32,
                     .x = filters->y,
                     .y = y,
                     .y_stride = model_pooled_width(&network->config)};
}

void cnn_forward(const model *network, stream *queue, const cnn_buffers *buffers, packing texts,
                 const int32_t *packed, float *pooled) {
    const embed_op lookup = {.params = network->word_vectors,
                             .positions = NO_PARAM,
                             .segments = NO_PARAM,
                             .type = network->type,
                             .rows = texts.rows * CNN_ROW_IDS,
                             .word_ids = packed,
                             .y = buffers->windows};
    queue->ops->embed(queue, &lookup);
    for (int window = 0; window < CNN_WINDOWS; window++) {
        const linear_op filters = filters_of(network, buffers, window, texts.rows);
        const pool_op pool =
            pooling_of(network, &filters, texts, pooled + window * network->config.cnn.filters);
        queue->ops->linear(queue, &filters);
        queue->ops->pool(queue, &pool);
    }
}

void cnn_backward(const model *network, stream *queue, const cnn_buffers *buffers, packing texts,
                  const float *d_pooled) {
    for (int window = 0; window < CNN_WINDOWS; window++) {
        const linear_op filters = filters_of(network, buffers, window, texts.rows);
        const pool_op pool = pooling_of(network, &filters, texts, NULL);
        queue->ops->pool_backward(queue, &pool, d_pooled + window * pool.width,
                                  buffers->d_responses);
        queue->ops->linear_backward(queue, &filters, buffers->d_responses, NULL, false);
    }
}
