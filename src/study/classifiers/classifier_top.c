#include "study/classifiers/classifier_top.h"

#include <math.h>

emo_status dense_layer_read(const model *network, module_role role, dense_layer **out,
                            emo_error *error) {
    const module place = model_module(network, role, 0);
    AUTO(dense_layer) layer = NULL;
    TRY_ALLOC(layer, 1, error);
    layer->outputs = network->specs[place.weight].rows;
    layer->inputs = network->specs[place.weight].columns;
    TRY(model_read_param(network, place.weight, SLOT_VALUE, &layer->weight, error));
    TRY(model_read_param(network, place.bias, SLOT_VALUE, &layer->bias, error));
    *out = TAKE(layer);
    return EMO_OK;
}

emo_status dense_layer_write(model *network, module_role role, const dense_layer *layer,
                             emo_error *error) {
    const module place = model_module(network, role, 0);
    stream *queue = network->stream;
    queue->ops->params_write(queue, network->params, place.weight, SLOT_VALUE, layer->weight);
    queue->ops->params_write(queue, network->params, place.bias, SLOT_VALUE, layer->bias);
    return queue->ops->finish(queue, error);
}

void dense_layer_free(dense_layer *layer) {
    if (!layer)
        return;
    free(layer->weight);
    free(layer->bias);
    free(layer);
}

emo_status top_vectors_new(const fitted *trained, row_list first, row_list second,
                           top_vectors **out, emo_error *error) {
    const fit_job *job = &trained->job;
    const size_t count = first.count + second.count;
    model without_output = *trained->network;
    without_output.config.head.outputs = 0;
    AUTO(top_vectors) top = NULL;
    AUTO_FREE int32_t *items = NULL;
    AUTO(predictor) runner = NULL;
    TRY_ALLOC(top, 1, error);
    top->width = model_top_width(&without_output.config);
    top->vectors.count = count;
    TRY_ALLOC(top->vectors.features, count * top->width, error);
    TRY_ALLOC(top->place_of, job->rows, error);
    TRY_ALLOC(top->means, top->width, error);
    TRY_ALLOC(items, count, error);
    for (size_t i = 0; i < count; i++) {
        const int32_t row = i < first.count ? first.rows[i] : second.rows[i - first.count];
        top->place_of[row] = (int32_t)i;
        items[i] = input_of_row(&job->data, row);
    }
    TRY(predictor_new(&without_output, false, &runner, error));
    TRY(predictor_run(runner, trained->inputs, items, count, top->vectors.features, job->listener,
                      "Reading the last layer", error));
    *out = TAKE(top);
    return EMO_OK;
}

void top_vectors_free(top_vectors *top) {
    if (!top)
        return;
    free(top->vectors.features);
    free(top->place_of);
    free(top->means);
    free(top);
}

void top_vectors_standardize(top_vectors *top, size_t count) {
    const size_t width = (size_t)top->width;
    float *values = top->vectors.features;
    double squares = 0;
    for (size_t at = 0; at < count * width; at++)
        top->means[at % width] += values[at] / (float)count;
    for (size_t at = 0; at < count * width; at++)
        squares += pow(values[at] - top->means[at % width], 2);
    top->size = squares > 0 ? (float)sqrt(squares / (double)(count * width)) : 1;
    for (size_t at = 0; at < top->vectors.count * width; at++)
        values[at] = (values[at] - top->means[at % width]) / top->size;
}

emo_status top_vectors_of_job(const fitted *trained, top_vectors **out, emo_error *error) {
    const train_data *data = &trained->job.data;
    return top_vectors_new(trained, (row_list){data->train_rows, data->train_count},
                           (row_list){data->validation_rows, data->validation_count}, out, error);
}

/* Adam moves every weight about as far, so a logit moves in proportion to the width. The last epoch
 * is kept, since a few weighted validation rows would mostly keep the first, and so change nothing.
 */
static classifier output_layer_classifier(const classifier *self, int width) {
    classifier linear = classifier_for_features(self, width);
    linear.config.head = (head_config){0};
    linear.recipe = (train_recipe){.epochs = 10,
                                   .batch_size = 128,
                                   .choice = KEEP_LAST,
                                   .learning_rate = 1 / (float)width,
                                   .weight_decay = 0.02F * (float)width,
                                   .warm_up = 0.06F,
                                   .decay = true};
    linear.least_steps = 500;
    linear.full_decay_rows = 4000;
    return linear;
}

static emo_status find_zeros(void *zeros, G_GNUC_UNUSED const tensor_info *tensor,
                             const float **values, G_GNUC_UNUSED emo_error *error) {
    *values = zeros;
    return EMO_OK;
}

/* Writes what the layer makes of each of these rows' vectors to its row of `logits`. */
static void apply_layer(const dense_layer *layer, const top_vectors *top, row_list rows,
                        float *logits) {
    for (size_t i = 0; i < rows.count; i++) {
        const size_t row = (size_t)rows.rows[i];
        const float *vector = top->vectors.features + (size_t)top->place_of[row] * top->width;
        for (int output = 0; output < layer->outputs; output++) {
            double sum = layer->bias[output];
            for (int at = 0; at < top->width; at++)
                sum += layer->weight[(size_t)output * top->width + at] * vector[at];
            logits[row * layer->outputs + output] = (float)sum;
        }
    }
}

/* What is trained is a change to the layer, which starts at 0 and which weight decay keeps small.
 * A few hundred rows are too few to learn a wide layer afresh. */
emo_status fitted_retrain_output(const classifier *self, fitted *trained, top_vectors *top,
                                 const float *row_weights, emo_error *error) {
    const train_data *data = &trained->job.data;
    AUTO(dense_layer) layer = NULL;
    AUTO(dense_layer) change = NULL;
    AUTO_FREE float *zeros = NULL, *logits = NULL;
    AUTO(fitted) changed = NULL;
    TRY(dense_layer_read(trained->network, MODULE_OUTPUT, &layer, error));
    TRY_ALLOC(zeros, (size_t)layer->outputs * layer->inputs, error);
    TRY_ALLOC(logits, trained->job.rows * layer->outputs, error);
    apply_layer(layer, top, (row_list){data->train_rows, data->train_count}, logits);
    apply_layer(layer, top, (row_list){data->validation_rows, data->validation_count}, logits);
    top_vectors_standardize(top, data->train_count);

    classifier linear = output_layer_classifier(self, top->width);
    linear.start_from = &(weight_source){find_zeros, zeros};
    fit_job job = fit_job_beside(&trained->job);
    job.inputs = &top->vectors;
    job.rows = trained->job.rows;
    job.data = *data;
    job.data.input_of = top->place_of;
    job.data.row_weights = row_weights;
    job.data.offsets = logits;
    TRY(classifier_train(&linear, &job, &changed, error));
    TRY(dense_layer_read(changed->network, MODULE_OUTPUT, &change, error));
    for (size_t output = 0, at = 0; output < (size_t)layer->outputs; output++) {
        layer->bias[output] += change->bias[output];
        for (int input = 0; input < layer->inputs; input++, at++) {
            layer->weight[at] += change->weight[at] / top->size;
            layer->bias[output] -= change->weight[at] / top->size * top->means[input];
        }
    }
    return dense_layer_write(trained->network, MODULE_OUTPUT, layer, error);
}
