/* The word CNN. Each tap's filters meet each distinct word of the batch once; a window's response
 * is then a sum of those products. Before each text stands a response of zero, so that the maximum
 * over the text is also the ReLU. */
#include "model/word_model.h"

static void measure(int tokens, word_batch_size *size) {
    size->sources = CNN_TAPS * size->words;
    size->rows = CNN_WINDOWS * (tokens + size->texts);
    size->most_entries = CNN_TAPS * tokens;
}

static void carve(const model *network, const word_batch_size *size, arena *memory,
                  word_buffers *buffers) {
    const cnn_config *config = &network->config.cnn;
    const size_t value = dtype_size(network->type);
    buffers->vectors = arena_take(memory, size->words, value * config->width);
    buffers->products = arena_take(memory, size->sources, value * config->filters);
    buffers->responses = arena_take(memory, size->rows, value * config->filters);
    if (size->training)
        buffers->d_responses = arena_take(memory, size->rows, value * config->filters);
}

static int window_rows(const word_batch *batch) {
    return batch->size.rows / CNN_WINDOWS;
}

static int length_of(const word_texts *texts, int text) {
    return text < texts->count ? token_list_length(texts->tokens, texts->items[text]) : 0;
}

static void pack_window(const word_texts *texts, const word_batch *batch, int window) {
    int32_t *ends = batch->forward.starts + (size_t)window * window_rows(batch) + 1;
    int32_t entries = ends[-1];
    int row = 0;
    for (int text = 0; text < texts->count; text++) {
        const int32_t *ids = texts->tokens->ids + texts->tokens->starts[texts->items[text]];
        const int length = length_of(texts, text);
        ends[row++] = entries;
        for (int first = 0; first < length; first++) {
            for (int i = 0; i < CNN_NARROWEST + window && first + i < length; i++)
                batch->forward.sources[entries++] =
                    (cnn_first_tap(window) + i) * batch->size.words +
                    texts->place_of[ids[first + i]];
            ends[row++] = entries;
        }
    }
    while (row < window_rows(batch))
        ends[row++] = entries;
}

static void pack(const word_texts *texts, const word_batch *batch) {
    for (int text = 0; text < batch->size.texts; text++)
        batch->text_starts[text + 1] = batch->text_starts[text] + 1 + length_of(texts, text);
    for (int window = 0; window < CNN_WINDOWS; window++)
        pack_window(texts, batch, window);
}

/* One of the [rows, filters] matrices that lie in `all`. */
static void *part_of(const model *network, void *all, int part, int rows) {
    return (char *)all + dtype_size(network->type) * network->config.cnn.filters * rows * part;
}

static linear_op tap_op(const model *network, const word_buffers *buffers, const word_batch *batch,
                        int tap) {
    const int words = batch->size.words;
    return model_linear(network, MODULE_FILTERS, tap, words, buffers->vectors,
                        part_of(network, buffers->products, tap, words));
}

static pool_op maximum_op(const model *network, const word_buffers *buffers,
                          const word_batch *batch, int window) {
    const int rows = window_rows(batch);
    return (pool_op){.packing = {rows, batch->size.texts, rows, batch->text_starts},
                     .pooling = POOLING_MAX,
                     .width = network->config.cnn.filters,
                     .x_type = network->type,
                     .y_type = DTYPE_F32,
                     .x = part_of(network, buffers->responses, window, rows),
                     .y_stride = model_pooled_width(&network->config)};
}

static void forward(const model *network, stream *queue, const word_buffers *buffers,
                    const word_batch *batch, float *pooled) {
    const size_t filters = network->config.cnn.filters;
    const embed_op lookup =
        word_lookup(network->word_vectors, 0, network->type, batch, buffers->vectors);
    queue->ops->embed(queue, &lookup);
    for (int tap = 0; tap < CNN_TAPS; tap++) {
        const linear_op product = tap_op(network, buffers, batch, tap);
        queue->ops->linear(queue, &product);
    }
    sparse_multiply(queue, &batch->forward, network->type, (int)filters, buffers->products,
                    buffers->responses);
    for (int window = 0; window < CNN_WINDOWS; window++) {
        pool_op maximum = maximum_op(network, buffers, batch, window);
        maximum.y = pooled + window * filters;
        queue->ops->pool(queue, &maximum);
    }
}

/* The products' gradients take the products' place. */
static void backward(const model *network, stream *queue, const word_buffers *buffers,
                     const word_batch *batch, const float *d_pooled) {
    const size_t filters = network->config.cnn.filters;
    for (int window = 0; window < CNN_WINDOWS; window++) {
        const pool_op maximum = maximum_op(network, buffers, batch, window);
        queue->ops->pool_backward(
            queue, &maximum, d_pooled + window * filters,
            part_of(network, buffers->d_responses, window, window_rows(batch)));
    }
    sparse_multiply(queue, &batch->backward, network->type, (int)filters, buffers->d_responses,
                    buffers->products);
    for (int tap = 0; tap < CNN_TAPS; tap++) {
        const linear_op product = tap_op(network, buffers, batch, tap);
        queue->ops->linear_backward(queue, &product, product.y, NULL, false);
    }
}

const word_model CNN_MODEL = {measure, carve, pack, forward, backward};
