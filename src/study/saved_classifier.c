#include "study/saved_classifier.h"

#include <math.h>

#include "compute/device.h"

struct saved_classifier {
    model_folder *stored;
    embedder *embedder; /* for a frozen classifier; else the next two */
    tokenizer *tokenizer;
    int max_length;
    device *device;
    stream *queue;
    weight_reader *weights;
    model *network;
    predictor *runner;
};

/* --encoder finds the encoder again after its folder has moved. */
static emo_status open_embedder(saved_classifier *self, const settings *options,
                                const progress *listener, emo_error *error) {
    if (options->max_length)
        return FAIL(error, EMO_BAD_INPUT, "--max-length is not for a frozen classifier");
    const char *name = options->encoder ? options->encoder : self->stored->encoder_name;
    const emo_status status = embedder_open(name, options, listener, &self->embedder, error);
    if (status != EMO_OK) {
        error_prefix(error, "the encoder that %s needs (--encoder names another copy)",
                     self->stored->name);
        return status;
    }
    return model_folder_check_encoder(self->stored, &embedder_about(self->embedder)->model_key,
                                      error);
}

static emo_status load_weights(saved_classifier *self, const settings *options, emo_error *error) {
    model_setup setup = {.config = self->stored->config, .precision = PRECISION_FP32};
    TRY(device_open(options->device, &self->device, error));
    if (self->tokenizer)
        TRY(device_precision(self->device, options->precision, &setup.precision, error));
    TRY(self->device->ops->stream_new(self->device, &self->queue, error));
    self->weights = weight_reader_new(self->stored, NULL);
    setup.source = weight_reader_source(self->weights);
    TRY(model_new(self->queue, &setup, &self->network, error));
    return predictor_new(self->network, self->tokenizer != NULL, &self->runner, error);
}

emo_status saved_classifier_open(const settings *options, const progress *listener,
                                 saved_classifier **out, emo_error *error) {
    AUTO(saved_classifier) self = NULL;
    TRY_ALLOC(self, 1, error);
    TRY(model_folder_open(options->model, listener, &self->stored, error));
    if (self->stored->classifier.target_count == 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s is an encoder, not a classifier; make one from it with "
                    "`emotopic train DATA --encoder %s -o MODEL`",
                    options->model, options->model);
    TRY(self->stored->encoder_name ? open_embedder(self, options, listener, error)
                                   : classifier_text_reader(self->stored, options, &self->tokenizer,
                                                            &self->max_length, error));
    TRY(load_weights(self, options, error));
    *out = TAKE(self);
    return EMO_OK;
}

void saved_classifier_free(saved_classifier *self) {
    if (!self)
        return;
    predictor_free(self->runner);
    model_free(self->network);
    weight_reader_free(self->weights);
    stream_free(self->queue);
    device_free(self->device);
    tokenizer_free(self->tokenizer);
    embedder_free(self->embedder);
    model_folder_free(self->stored);
    free(self);
}

const classifier_info *saved_classifier_info(const saved_classifier *self) {
    return &self->stored->classifier;
}

emo_status saved_classifier_run(saved_classifier *self, embed_request request,
                                const progress *listener, float **logits, size_t *cut,
                                emo_error *error) {
    const model_config *config = &self->stored->config;
    AUTO(token_list) tokens = NULL;
    AUTO_FREE float *features = NULL;
    size_t too_long = 0;
    if (self->embedder) {
        TRY(embedder_run(self->embedder, request, listener, &features, &too_long, error));
        embeddings_to_features(features, request.count, config->features);
    } else {
        TRY(tokenizer_encode(self->tokenizer, request.texts, request.count, self->max_length,
                             &tokens, &too_long, error));
    }
    AUTO_FREE float *values = NULL;
    TRY_ALLOC(values, request.count * config->head.outputs, error);
    TRY(predictor_run(self->runner, (model_inputs){tokens, features}, NULL, request.count, values,
                      tokens ? listener : NULL, request.stage, error));
    for (size_t i = 0; i < request.count * config->head.outputs; i++)
        if (!isfinite(values[i]))
            return FAIL(error, EMO_BAD_INPUT,
                        "%s gives scores that are not numbers: its weights are damaged, or its "
                        "training diverged",
                        self->stored->name);
    *cut += too_long;
    *logits = TAKE(values);
    return EMO_OK;
}
