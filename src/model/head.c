#include "model/head.h"

#include "model/dropout.h"

void head_carve(const model *network, bool training, int texts, arena *memory,
                head_buffers *buffers) {
    const head_config *head = &network->config.head;
    size_t row = 0;
    for (int level = 0; level <= head->hidden_count; level++) {
        row = model_level_width(&network->config, level) * sizeof(float);
        buffers->values[level] = arena_take(memory, texts, row);
        if (training && (level || model_reads_tokens(&network->config)))
            buffers->d_values[level] = arena_take(memory, texts, row);
        if (training && level)
            buffers->saved[level - 1] = arena_take(memory, texts, row);
    }
    buffers->logits = head->outputs ? arena_take(memory, texts, head->outputs * sizeof(float))
                                    : buffers->values[head->hidden_count];
    if (training)
        buffers->d_logits = arena_take(memory, texts, head->outputs * sizeof(float));
    if (training && head->topics) {
        buffers->topic_logits = arena_take(memory, texts, head->topics * sizeof(float));
        buffers->d_topic_logits = arena_take(memory, texts, head->topics * sizeof(float));
        buffers->d_from_topics = arena_take(memory, texts, row);
    }
}

static linear_op hidden_op(const model *network, const head_buffers *b, int layer, int texts) {
    linear_op op =
        model_linear(network, MODULE_HIDDEN, layer, texts, b->values[layer], b->values[layer + 1]);
    op.activation = network->config.head.hidden[layer].activation;
    op.saved = op.activation == ACTIVATION_NONE ? NULL : b->saved[layer];
    return op;
}

/* The output layer or the adversary. */
static linear_op top_op(const model *network, const head_buffers *b, module_role role, int texts) {
    return model_linear(network, role, 0, texts, b->values[network->config.head.hidden_count],
                        role == MODULE_OUTPUT ? b->logits : b->topic_logits);
}

/* `values` is a level's values or their gradient. */
static void drop_level(const model *network, stream *queue, int level, int texts,
                       const step_values *step, float *values) {
    const head_config *head = &network->config.head;
    const float rate = level ? head->hidden[level - 1].dropout : head->input_dropout;
    const dropout mask = dropout_after(MODULE_HIDDEN, level, rate, step);
    if (values)
        apply_dropout(queue, &mask, DTYPE_F32, values,
                      (size_t)texts * model_level_width(&network->config, level));
}

void head_forward(const model *network, stream *queue, const head_buffers *buffers, int texts,
                  const step_values *step) {
    const head_config *head = &network->config.head;
    drop_level(network, queue, 0, texts, step, buffers->values[0]);
    for (int layer = 0; layer < head->hidden_count; layer++) {
        const linear_op hidden = hidden_op(network, buffers, layer, texts);
        queue->ops->linear(queue, &hidden);
        drop_level(network, queue, layer + 1, texts, step, buffers->values[layer + 1]);
    }
    if (!head->outputs)
        return;
    const linear_op output = top_op(network, buffers, MODULE_OUTPUT, texts);
    queue->ops->linear(queue, &output);
    if (step && head->topics) {
        const linear_op adversary = top_op(network, buffers, MODULE_ADVERSARY, texts);
        queue->ops->linear(queue, &adversary);
    }
}

void head_backward(const model *network, stream *queue, const head_buffers *buffers, int texts,
                   const step_values *step) {
    const head_config *head = &network->config.head;
    float *d_top = buffers->d_values[head->hidden_count];
    const linear_op output = top_op(network, buffers, MODULE_OUTPUT, texts);
    queue->ops->linear_backward(queue, &output, buffers->d_logits, d_top, false);
    if (head->topics) {
        /* The adversary learns the topic; what lies below it learns to hide it (thesis, 3.3). */
        const linear_op adversary = top_op(network, buffers, MODULE_ADVERSARY, texts);
        queue->ops->linear_backward(queue, &adversary, buffers->d_topic_logits,
                                    buffers->d_from_topics, false);
        if (d_top)
            queue->ops->add_scaled(queue, d_top, buffers->d_from_topics, &step->reversal,
                                   (size_t)texts * model_top_width(&network->config));
    }
    for (int layer = head->hidden_count - 1; layer >= 0; layer--) {
        drop_level(network, queue, layer + 1, texts, step, buffers->d_values[layer + 1]);
        const linear_op hidden = hidden_op(network, buffers, layer, texts);
        queue->ops->linear_backward(queue, &hidden, buffers->d_values[layer + 1],
                                    buffers->d_values[layer], false);
    }
    drop_level(network, queue, 0, texts, step, buffers->d_values[0]);
}
