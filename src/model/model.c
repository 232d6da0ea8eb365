#include "model/model.h"

#include <string.h>

enum { FUSED_PARTS = 3 };

static bool is_fused(const tensor_info *tensor) {
    return tensor->role >= MODULE_QUERY && tensor->role <= MODULE_VALUE;
}

static bool is_word_vectors(const model *network, const tensor_info *tensor) {
    return tensor->role == MODULE_WORDS && network->config.cnn.filters;
}

/* Where in the fused query-key-value parameter a tensor starts. */
static size_t fused_offset(const tensor_info *tensor) {
    return is_fused(tensor) ? (tensor->role - MODULE_QUERY) * tensor_size(tensor) : 0;
}

static int *param_of(const model *network, const tensor_info *tensor) {
    const module_role role = is_fused(tensor) ? MODULE_QUERY : tensor->role;
    module *place = &network->modules[tensor->layer * MODULE_ROLES + role];
    return tensor->is_bias ? &place->bias : &place->weight;
}

static emo_status list_tensors(const model_config *config, tensor_info **tensors, int *count,
                               emo_error *error) {
    *count = model_tensors(config, NULL);
    TRY_ALLOC(*tensors, *count, error);
    model_tensors(config, *tensors);
    return EMO_OK;
}

/* Numbers the tokens that the texts use. Row 0 is always there, since filler rows read it. */
static emo_status choose_words(model *network, const token_list *texts, int *count,
                               emo_error *error) {
    const int vocabulary = network->config.encoder.vocabulary;
    TRY_ALLOC(network->word_rows, vocabulary, error);
    network->word_rows[0] = 1;
    for (size_t i = 0; i < texts->starts[texts->texts]; i++)
        if (texts->ids[i] >= 0 && texts->ids[i] < vocabulary)
            network->word_rows[texts->ids[i]] = 1;
    *count = 0;
    for (int id = 0; id < vocabulary; id++)
        network->word_rows[id] = network->word_rows[id] ? (*count)++ : -1;
    return EMO_OK;
}

static emo_status lay_out_params(model *network, const model_setup *setup,
                                 const tensor_info *tensors, int count, emo_error *error) {
    const int places = (setup->config.encoder.layers + CNN_TAPS + MAX_HIDDEN_LAYERS) * MODULE_ROLES;
    TRY_ALLOC(network->modules, places, error);
    for (int i = 0; i < places; i++)
        network->modules[i] = (module){NO_PARAM, NO_PARAM};
    TRY_ALLOC(network->specs, count, error);
    for (const tensor_info *tensor = tensors; tensor < tensors + count; tensor++) {
        if (fused_offset(tensor) > 0 || is_word_vectors(network, tensor))
            continue;
        param_spec spec = {tensor->kind, tensor->rows, tensor->columns,
                           tensor->role < MODULE_HIDDEN ? setup->precision : PRECISION_FP32};
        if (is_fused(tensor))
            *(tensor->is_bias ? &spec.columns : &spec.rows) *= FUSED_PARTS;
        if (tensor->role == MODULE_WORDS && setup->config.encoder.layers && setup->trainable &&
            setup->texts)
            TRY(choose_words(network, setup->texts, &spec.rows, error));
        *param_of(network, tensor) = network->param_count;
        network->specs[network->param_count++] = spec;
    }
    return EMO_OK;
}

static emo_status write_used_words(model *network, int index, emo_error *error) {
    const size_t width = network->config.encoder.width;
    AUTO_FREE float *used = NULL;
    TRY_ALLOC(used, model_param_size(network, index), error);
    for (int id = 0; id < network->config.encoder.vocabulary; id++)
        if (network->word_rows[id] >= 0)
            memcpy(used + network->word_rows[id] * width, network->all_words + id * width,
                   width * sizeof *used);
    network->stream->ops->params_write(network->stream, network->params, index, SLOT_VALUE, used);
    return EMO_OK;
}

static emo_status write_word_vectors(model *network, const tensor_info *tensor, emo_error *error) {
    stream *queue = network->stream;
    const param_spec table = {PARAM_TABLE, tensor->rows, tensor->columns, PRECISION_FP32};
    TRY(queue->ops->params_new(queue, &table, 1, false, &network->word_vectors, error));
    queue->ops->params_write(queue, network->word_vectors, 0, SLOT_VALUE, network->all_words);
    return EMO_OK;
}

/* `fused` collects a layer's three weights, and then its three biases. */
static emo_status load_tensor(model *network, const model_setup *setup, const tensor_info *tensor,
                              float *fused, emo_error *error) {
    const float *values = NULL;
    AUTO_FREE float *drawn = NULL;
    if (setup->source)
        TRY(setup->source->find(setup->source->context, tensor, &values, error));
    if (!values) {
        TRY_ALLOC(drawn, tensor_size(tensor), error);
        tensor_draw(&setup->config, setup->seed, tensor, drawn);
        values = drawn;
        network->output_is_new |= tensor->role == MODULE_OUTPUT;
        if (tensor->kind == PARAM_TABLE)
            network->drawn_tables[tensor->role] = TAKE(drawn);
    }
    const int index = *param_of(network, tensor);
    if (tensor->role == MODULE_WORDS)
        network->all_words = values;
    if (is_word_vectors(network, tensor))
        return write_word_vectors(network, tensor, error);
    if (tensor->role == MODULE_WORDS && network->word_rows)
        return write_used_words(network, index, error);
    if (is_fused(tensor)) {
        const size_t width = setup->config.encoder.width;
        float *whole = fused + (tensor->is_bias ? FUSED_PARTS * width * width : 0);
        memcpy(whole + fused_offset(tensor), values, tensor_size(tensor) * sizeof *values);
        if (tensor->role != MODULE_VALUE)
            return EMO_OK;
        values = whole;
    }
    network->stream->ops->params_write(network->stream, network->params, index, SLOT_VALUE, values);
    return EMO_OK;
}

emo_status model_new(stream *queue, const model_setup *setup, model **out, emo_error *error) {
    AUTO(model) network = NULL;
    TRY_ALLOC(network, 1, error);
    network->config = setup->config;
    network->stream = queue;
    network->type = queue->ops->activation_type(queue->device, setup->precision);
    network->absent_word_decay = 1;

    AUTO_FREE tensor_info *tensors = NULL;
    int count = 0;
    TRY(list_tensors(&setup->config, &tensors, &count, error));
    TRY(lay_out_params(network, setup, tensors, count, error));
    TRY(queue->ops->params_new(queue, network->specs, network->param_count, setup->trainable,
                               &network->params, error));
    const size_t width = setup->config.encoder.width;
    AUTO_FREE float *fused = NULL;
    TRY_ALLOC(fused, FUSED_PARTS * width * (width + 1), error);
    for (int i = 0; i < count; i++)
        TRY(load_tensor(network, setup, &tensors[i], fused, error));
    TRY(queue->ops->finish(queue, error));
    *out = TAKE(network);
    return EMO_OK;
}

void model_free(model *network) {
    if (!network)
        return;
    if (network->params)
        network->stream->ops->params_free(network->stream, network->params);
    if (network->word_vectors)
        network->stream->ops->params_free(network->stream, network->word_vectors);
    for (size_t i = 0; i < COUNT_OF(network->drawn_tables); i++)
        free(network->drawn_tables[i]);
    free(network->specs);
    free(network->modules);
    free(network->word_rows);
    free(network);
}

void model_end_training(const model *network) {
    stream *queue = network->stream;
    if (queue->ops->params_end_training)
        queue->ops->params_end_training(queue, network->params);
}

emo_status model_read_param(const model *network, int index, param_slot slot, float **values,
                            emo_error *error) {
    TRY_ALLOC(*values, model_param_size(network, index), error);
    return network->stream->ops->params_read(network->stream, network->params, index, slot, *values,
                                             error);
}

static emo_status export_words(const model *network, param_slot slot, const tensor_info *tensor,
                               const float *used, const weight_sink *sink, emo_error *error) {
    const size_t width = tensor->columns;
    const float decay = (float)network->absent_word_decay;
    AUTO_FREE float *absent = NULL;
    TRY_ALLOC(absent, width, error);
    for (int id = 0; id < tensor->rows; id++) {
        const int32_t row = network->word_rows[id];
        if (row < 0 && slot == SLOT_VALUE) {
#pragma omp simd
            for (size_t i = 0; i < width; i++)
                absent[i] = network->all_words[id * width + i] * decay;
        }
        TRY(sink->write(sink->context, tensor, row < 0 ? absent : used + row * width, width,
                        error));
    }
    return EMO_OK;
}

emo_status model_export(const model *network, param_slot slot, const weight_sink *sink,
                        emo_error *error) {
    AUTO_FREE tensor_info *tensors = NULL;
    int count = 0;
    TRY(list_tensors(&network->config, &tensors, &count, error));
    size_t largest = 0;
    for (int i = 0; i < network->param_count; i++)
        largest = model_param_size(network, i) > largest ? model_param_size(network, i) : largest;
    AUTO_FREE float *values = NULL;
    TRY_ALLOC(values, largest, error);
    stream *queue = network->stream;
    for (const tensor_info *tensor = tensors; tensor < tensors + count; tensor++) {
        if (is_word_vectors(network, tensor)) {
            TRY(sink->write(sink->context, tensor, network->all_words, tensor_size(tensor), error));
            continue;
        }
        TRY(queue->ops->params_read(queue, network->params, *param_of(network, tensor), slot,
                                    values, error));
        if (tensor->role == MODULE_WORDS && network->word_rows)
            TRY(export_words(network, slot, tensor, values, sink, error));
        else
            TRY(sink->write(sink->context, tensor, values + fused_offset(tensor),
                            tensor_size(tensor), error));
    }
    return EMO_OK;
}

size_t model_training_bytes(const model_config *config, int rows) {
    const encoder_config *encoder = &config->encoder;
    const size_t width = encoder->width, inner = encoder->inner_width;
    const size_t weights = width * (encoder->vocabulary + encoder->positions) +
                           encoder->layers * width * (4 * width + 2 * inner);
    const size_t activations = (size_t)rows * (encoder->layers + 1) * (8 * width + 2 * inner);
    /* A value, a gradient, two moments and a copy for products. */
    return (5 * weights + activations) * sizeof(float);
}
