#include "model/tensors.h"

#include <math.h>

#include "base/random.h"

typedef struct listing {
    tensor_info *out;
    int count;
} listing;

static void add(listing *list, tensor_info tensor) {
    if (list->out)
        list->out[list->count] = tensor;
    list->count++;
}

static void add_table(listing *list, module_role role, int rows, int width) {
    add(list, (tensor_info){role, 0, false, PARAM_TABLE, rows, width});
}

static void add_linear(listing *list, module_role role, int layer, int inputs, int outputs) {
    add(list, (tensor_info){role, layer, false, PARAM_MATRIX, outputs, inputs});
    add(list, (tensor_info){role, layer, true, PARAM_VECTOR, 1, outputs});
}

static void add_norm(listing *list, module_role role, int layer, int width) {
    add(list, (tensor_info){role, layer, false, PARAM_VECTOR, 1, width});
    add(list, (tensor_info){role, layer, true, PARAM_VECTOR, 1, width});
}

static void add_encoder(listing *list, const encoder_config *encoder) {
    const int width = encoder->width;
    add_table(list, MODULE_WORDS, encoder->vocabulary, width);
    add_table(list, MODULE_POSITIONS, encoder->positions, width);
    if (encoder->segments)
        add_table(list, MODULE_SEGMENTS, encoder->segments, width);
    add_norm(list, MODULE_EMBEDDING_NORM, 0, width);
    for (int layer = 0; layer < encoder->layers; layer++) {
        for (module_role role = MODULE_QUERY; role <= MODULE_PROJECTION; role++)
            add_linear(list, role, layer, width, width);
        add_norm(list, MODULE_ATTENTION_NORM, layer, width);
        add_linear(list, MODULE_EXPAND, layer, width, encoder->inner_width);
        add_linear(list, MODULE_CONTRACT, layer, encoder->inner_width, width);
        add_norm(list, MODULE_OUTPUT_NORM, layer, width);
    }
}

static void add_cnn(listing *list, const cnn_config *cnn) {
    add_table(list, MODULE_WORDS, cnn->vocabulary, cnn->width);
    for (int tap = 0; tap < CNN_TAPS; tap++) {
        if (tap == cnn_first_tap(cnn_window_of(tap)))
            add_linear(list, MODULE_FILTERS, tap, cnn->width, cnn->filters);
        else
            add(list,
                (tensor_info){MODULE_FILTERS, tap, false, PARAM_MATRIX, cnn->filters, cnn->width});
    }
}

static void add_head(listing *list, const head_config *head, int width) {
    for (int layer = 0; layer < head->hidden_count; layer++) {
        add_linear(list, MODULE_HIDDEN, layer, width, head->hidden[layer].width);
        width = head->hidden[layer].width;
    }
    add_linear(list, MODULE_OUTPUT, 0, width, head->outputs);
    if (head->topics)
        add_linear(list, MODULE_ADVERSARY, 0, width, head->topics);
}

int model_tensors(const model_config *config, tensor_info *out) {
    listing list = {out, 0};
    if (config->encoder.layers)
        add_encoder(&list, &config->encoder);
    if (config->cnn.filters)
        add_cnn(&list, &config->cnn);
    if (config->bag.vocabulary)
        add_table(&list, MODULE_WORDS, config->bag.vocabulary, config->bag.width);
    if (config->head.outputs)
        add_head(&list, &config->head, model_pooled_width(config));
    return list.count;
}

/* Around an encoder, new weights have the spread that transformers gives them; a head on its own
 * has Glorot's, as has each window of a CNN. A bag of words starts as a logistic regression does:
 * at zero, with an output layer that passes it on. */
void tensor_draw(const model_config *config, uint64_t seed, const tensor_info *tensor,
                 float *values) {
    const size_t size = tensor_size(tensor);
    if (tensor->kind == PARAM_VECTOR) {
        for (size_t i = 0; i < size; i++)
            values[i] = tensor->is_bias ? 0 : 1;
        return;
    }
    if (config->bag.vocabulary && tensor->role != MODULE_ADVERSARY) {
        for (size_t i = 0; tensor->kind == PARAM_MATRIX && i < size; i++)
            values[i] = i / tensor->columns == i % tensor->columns;
        return;
    }
    const int taps =
        tensor->role == MODULE_FILTERS ? CNN_NARROWEST + cnn_window_of(tensor->layer) : 1;
    const double deviation =
        config->encoder.layers ? 0.02 : sqrt(2.0 / taps / (tensor->rows + tensor->columns));
    rng random = rng_derive(seed, "weights", tensor->layer * MODULE_ROLES + tensor->role);
    for (size_t i = 0; i < size; i++)
        values[i] = (float)((2 * rng_uniform(&random) - 1) * sqrt(3) * deviation);
}
