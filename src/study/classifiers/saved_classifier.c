#include "study/classifiers/saved_classifier.h"

#include <math.h>

#include "compute/device.h"
#include "study/classifiers/classifier_kind.h"
#include "study/manifest.h"
#include "text/mask.h"

struct saved_classifier {
    model_folder *stored;
    const classifier_ops *kind;
    text_reader reader;
    device *device;
    stream *queue;
    weight_reader *weights;
    model *network;
    predictor *runner;
    const char **masked_words; /* that training never saw; they point into `stored` */
    size_t masked_count;
};

static classifier_kind kind_of(const model_folder *stored) {
    if (stored->config.encoder.layers)
        return CLASSIFIER_FINETUNE;
    if (stored->classifier.words)
        return stored->config.cnn.filters ? CLASSIFIER_CNN : CLASSIFIER_LINEAR;
    return stored->encoder_name ? CLASSIFIER_FROZEN : CLASSIFIER_FEATURES;
}

static emo_status load_weights(saved_classifier *self, const settings *options,
                               const progress *listener, emo_error *error) {
    model_setup setup = {.config = self->stored->config, .precision = PRECISION_FP32};
    TRY(device_open(options->device, options->precision, listener, &self->device, error));
    const bool large = setup.config.encoder.layers || setup.config.cnn.filters;
    if (large)
        TRY(device_precision(self->device, options->precision, &setup.precision, error));
    TRY(self->device->ops->stream_new(self->device, &self->queue, error));
    self->weights = weight_reader_new(self->stored, NULL);
    setup.source = weight_reader_source(self->weights);
    TRY(model_new(self->queue, &setup, &self->network, error));
    return predictor_new(self->network, large, &self->runner, error);
}

static emo_status list_masked_words(saved_classifier *self, emo_error *error) {
    const json_t *fix = json_object_get(self->stored->classifier.training, "debias");
    const json_t *words = json_object_get(fix, "masked_words");
    self->masked_count = json_array_size(words);
    TRY_ALLOC(self->masked_words, self->masked_count, error);
    for (size_t i = 0; i < self->masked_count; i++) {
        self->masked_words[i] = json_string_value(json_array_get(words, i));
        if (!self->masked_words[i])
            return FAIL(error, EMO_BAD_INPUT, "%s is damaged: its masked word %zu is no text",
                        self->stored->name, i + 1);
    }
    return EMO_OK;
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
    self->kind = classifier_ops_of(kind_of(self->stored));
    self->reader.stored = self->stored;
    if (options->manifest) {
        content_key key;
        TRY(model_folder_key(self->stored, &key, error));
        manifest_add_model(options, "classifier", self->stored, &key);
    }
    if (self->kind->reopen)
        TRY(self->kind->reopen(&self->reader, &(classifier_request){options, NULL, listener},
                               error));
    TRY(list_masked_words(self, error));
    TRY(load_weights(self, options, listener, error));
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
    tokenizer_free(self->reader.tokenizer);
    lexicon_free(self->reader.words);
    free(self->reader.idf);
    free((void *)self->masked_words);
    embedder_free(self->reader.embedder);
    model_folder_free(self->stored);
    free(self);
}

const classifier_info *saved_classifier_info(const saved_classifier *self) {
    return &self->stored->classifier;
}

int saved_classifier_features(const saved_classifier *self) {
    return self->kind == &FEATURES_OPS ? self->stored->config.features : 0;
}

static emo_status score(saved_classifier *self, model_inputs inputs, size_t count,
                        const progress *listener, const char *stage, float **logits,
                        emo_error *error) {
    const size_t size = count * self->stored->config.head.outputs;
    AUTO_FREE float *values = NULL;
    TRY_ALLOC(values, size, error);
    TRY(predictor_run(self->runner, inputs, NULL, count, values, listener, stage, error));
    for (size_t i = 0; i < size; i++)
        if (!isfinite(values[i]))
            return FAIL(error, EMO_BAD_INPUT,
                        "%s gives scores that are not numbers: its weights are damaged, or its "
                        "training diverged",
                        self->stored->name);
    *logits = TAKE(values);
    return EMO_OK;
}

emo_status saved_classifier_run(saved_classifier *self, embed_request request,
                                const progress *listener, float **logits, size_t *cut,
                                emo_error *error) {
    AUTO(classifier_inputs) inputs = NULL;
    TRY_ALLOC(inputs, 1, error);
    inputs->count = request.count;
    AUTO(masked_texts) masked = NULL;
    if (self->masked_count) {
        TRY(mask_words(request.texts, request.count, self->masked_words, self->masked_count,
                       &masked, error));
        request.texts = (const char *const *)masked->texts;
    }
    TRY(self->kind->reread(&self->reader, request, listener, inputs, error));
    TRY(score(self, classifier_model_inputs(inputs), request.count,
              inputs->tokens ? listener : NULL, request.stage, logits, error));
    *cut += inputs->cut;
    return EMO_OK;
}

emo_status saved_classifier_run_features(saved_classifier *self, const float *features,
                                         size_t count, float **logits, emo_error *error) {
    return score(self, (model_inputs){.features = features}, count, NULL, "", logits, error);
}
