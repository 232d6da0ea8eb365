#include "study/classifiers/classifier_kind.h"

#include <math.h>

#include "compute/device.h"
#include "store/json_value.h"

/* A small corpus gets at most this many times the usual epochs. */
enum { MOST_EPOCH_FACTOR = 8 };

const classifier_ops *classifier_ops_of(classifier_kind kind) {
    static const classifier_ops *const KINDS[] = {[CLASSIFIER_FROZEN] = &FROZEN_OPS,
                                                  [CLASSIFIER_FINETUNE] = &FINETUNE_OPS,
                                                  [CLASSIFIER_CNN] = &CNN_OPS,
                                                  [CLASSIFIER_LINEAR] = &LINEAR_OPS,
                                                  [CLASSIFIER_FEATURES] = &FEATURES_OPS};
    return KINDS[kind];
}

static emo_status choose_kind(const settings *options, classifier_kind usual, classifier *self,
                              emo_error *error) {
    const bool thesis = follows_thesis(options);
    self->hofmann = follows_hofmann(options);
    self->kind = self->hofmann || options->vectors ? CLASSIFIER_CNN : usual;
    if (thesis)
        self->kind = CLASSIFIER_FINETUNE;
    for (classifier_kind kind = 0; kind < CLASSIFIER_FEATURES; kind++)
        if (g_strcmp0(options->classifier, classifier_ops_of(kind)->name) == 0)
            self->kind = kind;
    self->name = classifier_ops_of(self->kind)->name;
    if (thesis && self->kind != CLASSIFIER_FINETUNE && self->kind != CLASSIFIER_FROZEN)
        return FAIL(
            error, EMO_BAD_INPUT,
            "--recipe thesis puts its head on an encoder: pass --classifier finetune or frozen");
    if (options->vectors && self->kind != CLASSIFIER_CNN)
        return FAIL(error, EMO_BAD_INPUT, "--vectors is for --classifier cnn, not %s", self->name);
    if (options->encoder && (options->vectors || self->kind == CLASSIFIER_LINEAR))
        return FAIL(error, EMO_BAD_INPUT,
                    "with %s, the classifier has no use for --encoder; leave one of them out",
                    options->vectors ? "--vectors" : "--classifier linear");
    return EMO_OK;
}

emo_status classifier_take_embedder(classifier *self, const classifier_request *request,
                                    emo_error *error) {
    const settings *options = request->options;
    if (!request->shared)
        TRY(embedder_open(options->encoder, options, request->listener, &self->own_embedder,
                          error));
    self->embedder = request->shared ? request->shared : self->own_embedder;
    self->base = embedder_about(self->embedder)->folder;
    return EMO_OK;
}

void classifier_take_overrides(classifier *self, const settings *options) {
    if (options->epochs)
        *self = classifier_with_epochs(self, options->epochs);
    self->epochs_given = options->epochs > 0;
    if (options->batch_size)
        self->recipe.batch_size = options->batch_size;
    if (options->learning_rate > 0)
        self->recipe.learning_rate = (float)options->learning_rate;
    self->balance_classes = g_strcmp0(options->class_weights, "balanced") == 0;
}

emo_status classifier_open(const settings *options, classifier_kind usual, embedder *shared,
                           const progress *listener, classifier **out, emo_error *error) {
    AUTO(classifier) self = NULL;
    TRY_ALLOC(self, 1, error);
    TRY(choose_kind(options, usual, self, error));
    TRY(device_open(options->device, options->precision, listener, &self->device, error));
    TRY(device_precision(self->device, options->precision, &self->precision, error));
    self->precision_given = options->precision != NULL;
    const classifier_request request = {options, shared, listener};
    TRY(classifier_ops_of(self->kind)->open(self, &request, error));
    g_autofree char *description = self->description;
    self->description = g_utf8_make_valid(description, -1);
    classifier_take_overrides(self, options);
    *out = TAKE(self);
    return EMO_OK;
}

void classifier_free(classifier *self) {
    if (!self)
        return;
    embedder_free(self->own_embedder);
    model_folder_free(self->own_folder);
    tokenizer_free(self->tokenizer);
    vector_source_free(self->vectors);
    device_free(self->device);
    g_free(self->description);
    free(self);
}

classifier classifier_with_epochs(const classifier *self, int epochs) {
    classifier variant = *self;
    if (!self->epochs_given) {
        variant.recipe.epochs = epochs;
        variant.least_steps = 0;
    }
    return variant;
}

static json_t *head_json(const head_config *head) {
    json_t *layers = json_array();
    for (int i = 0; i < head->hidden_count; i++)
        json_array_append_new(layers,
                              json_pack("{s:i, s:s, s:o}", "width", head->hidden[i].width,
                                        "activation", activation_name(head->hidden[i].activation),
                                        "dropout", json_float(head->hidden[i].dropout)));
    return json_pack("{s:o, s:o}", "input_dropout", json_float(head->input_dropout), "hidden",
                     layers);
}

json_t *classifier_json(const classifier *self) {
    static const char *const choices[] = {"score", "loss", "last"};
    const train_recipe *recipe = &self->recipe;
    g_autofree char *encoder = self->base ? g_utf8_make_valid(self->base->name, -1) : NULL;
    return json_pack(
        "{s:s, s:s?, s:s, s:s, s:i, s:o, s:i, s:i, s:i, s:s, s:i, s:o, s:o, s:i, s:o, s:b, s:o, "
        "s:s, s:o*}",
        "name", self->name, "encoder", encoder, "device", self->device->name, "precision",
        precision_name(self->precision), "max_length", self->max_length, "head",
        head_json(&self->config.head), "epochs", recipe->epochs, "least_steps", self->least_steps,
        "patience", recipe->patience, "keep", choices[recipe->choice], "batch_size",
        recipe->batch_size, "learning_rate", json_float(recipe->learning_rate), "weight_decay",
        json_float(recipe->weight_decay), "full_decay_rows", self->full_decay_rows, "warm_up",
        json_float(recipe->warm_up), "decay", recipe->decay, "max_norm",
        json_float(recipe->max_norm), "class_weights", self->balance_classes ? "balanced" : "none",
        "epsilon", recipe->epsilon > 0 ? json_float(recipe->epsilon) : NULL);
}

void vectors_rescale(float *vectors, size_t count, int width, float size) {
    for (float *vector = vectors; vector < vectors + count * width; vector += width) {
        double squares = 0;
        for (int i = 0; i < width; i++)
            squares += (double)vector[i] * vector[i];
        const float scale = squares > 0 ? size * (float)sqrt(width / squares) : 0;
        for (int i = 0; i < width; i++)
            vector[i] *= scale;
    }
}

emo_status classifier_read(const classifier *self, const char *const *texts, size_t count,
                           const float *embeddings, const progress *listener,
                           classifier_inputs **out, emo_error *error) {
    AUTO(classifier_inputs) inputs = NULL;
    TRY_ALLOC(inputs, 1, error);
    inputs->count = count;
    TRY(classifier_ops_of(self->kind)->read(self, texts, embeddings, listener, inputs, error));
    *out = TAKE(inputs);
    return EMO_OK;
}

void key_add_classifier(key_builder *key, const classifier *self, const classifier_inputs *inputs) {
    const token_list *tokens = inputs->tokens;
    json_auto_t *about = classifier_json(self);
    json_object_del(about, "encoder"); /* the same weights may have several names */
    /* Checkpoints move between devices, and the usual precision follows the device. */
    json_object_del(about, "device");
    json_object_del(about, "precision");
    AUTO_FREE char *text = json_dumps(about, JSON_COMPACT);
    key_add_text(key, text);
    key_add_text(key, self->source_key.hex);
    if (inputs->vectors)
        key_add_bulk(key, inputs->vectors,
                     sizeof(float) * lexicon_size(inputs->words) * inputs->vector_width);
    if (tokens) {
        key_add_array(key, tokens->starts, tokens->texts + 1, sizeof *tokens->starts);
        key_add_array(key, tokens->ids, tokens->starts[tokens->texts], sizeof *tokens->ids);
    } else {
        key_add_bulk(key, inputs->features, sizeof(float) * inputs->count * self->config.features);
    }
}

void classifier_inputs_free(classifier_inputs *inputs) {
    if (!inputs)
        return;
    token_list_free(inputs->tokens);
    free(inputs->features);
    lexicon_free(inputs->words);
    free(inputs->vectors);
    free(inputs->weights);
    free(inputs);
}

int classifier_parallel_fits(const classifier *self) {
    const bool small = self->kind != CLASSIFIER_FINETUNE;
    const int rows = self->recipe.batch_size * (small ? 1 : MIN(self->max_length, 128));
    return self->device->ops
        ->plan(self->device, small ? WORKLOAD_SMALL_FITS : WORKLOAD_FINE_TUNES,
               model_training_bytes(&self->config, rows))
        .streams;
}

int classifier_epochs(const classifier *self, size_t train_rows) {
    const double steps = ceil((double)MAX(train_rows, 1) / self->recipe.batch_size);
    const int wanted = (int)ceil(self->least_steps / steps);
    return CLAMP(wanted, self->recipe.epochs, MOST_EPOCH_FACTOR * self->recipe.epochs);
}
