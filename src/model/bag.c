/* The bag of words: each text is the weighted sum of its words' vectors. */
#include "model/word_model.h"

static void measure(int tokens, word_batch_size *size) {
    size->sources = size->words;
    size->rows = size->texts;
    size->most_entries = tokens;
    size->weighted = true;
}

static void carve(const model *network, const word_batch_size *size, arena *memory,
                  word_buffers *buffers) {
    buffers->vectors = arena_take(memory, size->words, sizeof(float) * network->config.bag.width);
}

static void pack(const word_texts *texts, const word_batch *batch) {
    const sparse_matrix *m = &batch->forward;
    int32_t entries = 0;
    for (int text = 0; text < m->rows; text++) {
        const size_t *ends =
            text < texts->count ? texts->tokens->starts + texts->items[text] : NULL;
        for (size_t at = ends ? ends[0] : 0; ends && at < ends[1]; at++, entries++) {
            m->sources[entries] = texts->place_of[texts->tokens->ids[at]];
            m->weights[entries] = texts->weights[at];
        }
        m->starts[text + 1] = entries;
    }
}

static embed_op lookup_of(const model *network, const word_buffers *buffers,
                          const word_batch *batch) {
    return word_lookup(network->params, model_module(network, MODULE_WORDS, 0).weight, DTYPE_F32,
                       batch, buffers->vectors);
}

static void forward(const model *network, stream *queue, const word_buffers *buffers,
                    const word_batch *batch, float *pooled) {
    const embed_op lookup = lookup_of(network, buffers, batch);
    queue->ops->embed(queue, &lookup);
    sparse_multiply(queue, &batch->forward, DTYPE_F32, network->config.bag.width, buffers->vectors,
                    pooled);
}

/* The vectors' gradients take the vectors' place. */
static void backward(const model *network, stream *queue, const word_buffers *buffers,
                     const word_batch *batch, const float *d_pooled) {
    const embed_op lookup = lookup_of(network, buffers, batch);
    sparse_multiply(queue, &batch->backward, DTYPE_F32, network->config.bag.width, d_pooled,
                    buffers->vectors);
    queue->ops->embed_backward(queue, &lookup, buffers->vectors);
}

const word_model BAG_MODEL = {measure, carve, pack, forward, backward};
