#include "study/classifier.h"

#include <math.h>
#include <string.h>

#include "compute/device.h"

/* A small corpus gets at most this many times the usual epochs. */
enum { MOST_EPOCH_FACTOR = 8 };

/* Chosen on validation rows of five tasks; docs/method.md has the scores. Strong weight decay does
 * what a logistic regression's penalty does, and leaves early stopping little to do. */
static const head_config FROZEN_HEAD = {.hidden_count = 1, .hidden = {{64, ACTIVATION_RELU, 0.3F}}};
static const train_recipe FROZEN_RECIPE = {.epochs = 10,
                                           .batch_size = 128,
                                           .choice = KEEP_LEAST_LOSS,
                                           .learning_rate = 6e-3F,
                                           .weight_decay = 2,
                                           .warm_up = 0.06F,
                                           .decay = true,
                                           .start_at_prior = true};

/* The rate, the batch size and the warm-up are among those of Liu et al. 2019 (RoBERTa). */
static const train_recipe FINETUNE_RECIPE = {.epochs = 3,
                                             .batch_size = 16,
                                             .choice = KEEP_BEST_SCORE,
                                             .learning_rate = 2e-5F,
                                             .weight_decay = 0.01F,
                                             .max_norm = 1,
                                             .warm_up = 0.06F,
                                             .decay = true,
                                             .start_at_prior = true};

/* Wegge's thesis, section 3.3. Its learning rate and weight decay are assumed. */
static const train_recipe THESIS_RECIPE = {.epochs = 5,
                                           .batch_size = 16,
                                           .patience = 2,
                                           .choice = KEEP_BEST_SCORE,
                                           .learning_rate = 5e-5F,
                                           .weight_decay = 1e-5F};

static head_config thesis_head(int width) {
    return (head_config){.hidden_count = 2,
                         .hidden = {{width, ACTIVATION_TANH, 0}, {768, ACTIVATION_RELU, 0.5F}}};
}

static emo_status choose_kind(const settings *options, classifier_kind usual, classifier *self,
                              emo_error *error) {
    self->kind = options->recipe ? CLASSIFIER_FINETUNE : usual;
    if (options->classifier)
        self->kind =
            g_str_equal(options->classifier, "frozen") ? CLASSIFIER_FROZEN : CLASSIFIER_FINETUNE;
    self->name = self->kind == CLASSIFIER_FROZEN ? "frozen" : "finetune";
    if (self->kind == CLASSIFIER_FROZEN && (options->recipe || options->max_length))
        return FAIL(error, EMO_BAD_INPUT,
                    "%s is for a fine-tuned encoder; add --classifier finetune",
                    options->recipe ? "--recipe thesis" : "--max-length");
    return EMO_OK;
}

static emo_status open_frozen(classifier *self, const settings *options, embedder *shared,
                              const progress *listener, content_key *encoder_key,
                              emo_error *error) {
    if (!shared)
        TRY(embedder_open(options->encoder, options, listener, &self->own_embedder, error));
    self->embedder = shared ? shared : self->own_embedder;
    const embedder_info *about = embedder_about(self->embedder);
    self->base = about->folder;
    self->max_length = about->max_length;
    self->config = (model_config){.features = about->width, .head = FROZEN_HEAD};
    self->recipe = FROZEN_RECIPE;
    self->least_steps = 250;
    self->full_decay_rows = 4000;
    *encoder_key = about->key;
    return EMO_OK;
}

static emo_status open_finetune(classifier *self, const settings *options, const progress *listener,
                                content_key *encoder_key, emo_error *error) {
    if (self->precision == PRECISION_INT8)
        return FAIL(error, EMO_BAD_INPUT, "int8 cannot train an encoder; use bf16 or fp32");
    const char *name = options->encoder ? options->encoder : DEFAULT_FINETUNE_ENCODER;
    TRY(model_folder_open(name, listener, &self->own_folder, error));
    self->base = self->own_folder;
    TRY(classifier_text_reader(self->base, options, &self->tokenizer, &self->max_length, error));

    self->config.encoder = self->base->config.encoder;
    self->config.head = options->recipe ? thesis_head(self->config.encoder.width)
                                        : model_folder_standard_head(self->base, 1);
    self->recipe = options->recipe ? THESIS_RECIPE : FINETUNE_RECIPE;
    self->least_steps = options->recipe ? 0 : 500;
    return model_folder_key(self->base, encoder_key, error);
}

emo_status classifier_text_reader(const model_folder *stored, const settings *options,
                                  tokenizer **reader, int *max_length, emo_error *error) {
    const encoder_config *encoder = &stored->config.encoder;
    if (!encoder->layers)
        return FAIL(error, EMO_BAD_INPUT, "%s holds no encoder; name one, such as %s", stored->name,
                    DEFAULT_FINETUNE_ENCODER);
    if (options->max_length > encoder_max_length(encoder))
        return FAIL(error, EMO_BAD_INPUT,
                    "--max-length %d is more than the %d tokens that %s takes", options->max_length,
                    encoder_max_length(encoder), stored->name);
    *max_length = options->max_length ? options->max_length : stored->classifier.max_length;
    return encoder_tokenizer(stored, reader, error);
}

static void take_overrides(classifier *self, const settings *options) {
    if (options->epochs) {
        self->recipe.epochs = options->epochs;
        self->least_steps = 0;
    }
    if (options->batch_size)
        self->recipe.batch_size = options->batch_size;
    if (options->learning_rate > 0)
        self->recipe.learning_rate = (float)options->learning_rate;
    self->balance_classes = g_strcmp0(options->class_weights, "balanced") == 0;
}

static content_key key_of(const classifier *self, const content_key *encoder_key) {
    json_auto_t *about = classifier_json(self);
    json_object_del(about, "encoder"); /* the same weights may have several names */
    json_object_del(about, "device");  /* checkpoints move between devices */
    AUTO_FREE char *text = json_dumps(about, JSON_COMPACT);
    key_builder key = key_begin("classifier 1");
    key_add_text(&key, encoder_key->hex);
    key_add_text(&key, text);
    return key_finish(&key);
}

emo_status classifier_open(const settings *options, classifier_kind usual, embedder *shared,
                           const progress *listener, classifier **out, emo_error *error) {
    AUTO(classifier) self = NULL;
    TRY_ALLOC(self, 1, error);
    TRY(choose_kind(options, usual, self, error));
    TRY(device_open(options->device, &self->device, error));
    TRY(device_precision(self->device, options->precision, &self->precision, error));
    content_key encoder_key;
    TRY(self->kind == CLASSIFIER_FROZEN
            ? open_frozen(self, options, shared, listener, &encoder_key, error)
            : open_finetune(self, options, listener, &encoder_key, error));
    take_overrides(self, options);
    self->key = key_of(self, &encoder_key);
    *out = TAKE(self);
    return EMO_OK;
}

void classifier_free(classifier *self) {
    if (!self)
        return;
    embedder_free(self->own_embedder);
    model_folder_free(self->own_folder);
    tokenizer_free(self->tokenizer);
    device_free(self->device);
    free(self);
}

json_t *json_float(double value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.7g", value);
    return isfinite(value) ? json_real(g_ascii_strtod(digits, NULL)) : json_null();
}

static json_t *head_json(const head_config *head) {
    static const char *const activations[] = {"none", "gelu", "relu", "tanh"};
    json_t *layers = json_array();
    for (int i = 0; i < head->hidden_count; i++)
        json_array_append_new(layers,
                              json_pack("{s:i, s:s, s:o}", "width", head->hidden[i].width,
                                        "activation", activations[head->hidden[i].activation],
                                        "dropout", json_float(head->hidden[i].dropout)));
    return json_pack("{s:o, s:o}", "input_dropout", json_float(head->input_dropout), "hidden",
                     layers);
}

json_t *classifier_json(const classifier *self) {
    static const char *const precisions[] = {"fp32", "bf16", "int8"};
    const train_recipe *recipe = &self->recipe;
    g_autofree char *encoder = g_utf8_make_valid(self->base->name, -1);
    return json_pack(
        "{s:s, s:s, s:s, s:s, s:i, s:o, s:i, s:i, s:i, s:s, s:i, s:o, s:o, s:i, s:o, s:b, s:o, "
        "s:s}",
        "name", self->name, "encoder", encoder, "device", self->device->name, "precision",
        precisions[self->precision], "max_length", self->max_length, "head",
        head_json(&self->config.head), "epochs", recipe->epochs, "least_steps", self->least_steps,
        "patience", recipe->patience, "keep", recipe->choice == KEEP_BEST_SCORE ? "score" : "loss",
        "batch_size", recipe->batch_size, "learning_rate", json_float(recipe->learning_rate),
        "weight_decay", json_float(recipe->weight_decay), "full_decay_rows", self->full_decay_rows,
        "warm_up", json_float(recipe->warm_up), "decay", recipe->decay, "max_norm",
        json_float(recipe->max_norm), "class_weights", self->balance_classes ? "balanced" : "none");
}

/* A mean square of 1 suits the head's initial weights and rate, whatever the encoder. */
void embeddings_to_features(float *vectors, size_t count, int width) {
    for (float *vector = vectors; vector < vectors + count * width; vector += width) {
        double squares = 0;
        for (int i = 0; i < width; i++)
            squares += (double)vector[i] * vector[i];
        const float scale = squares > 0 ? (float)sqrt(width / squares) : 0;
        for (int i = 0; i < width; i++)
            vector[i] *= scale;
    }
}

static emo_status read_features(const classifier *self, const char *const *texts,
                                const float *embeddings, const progress *listener,
                                classifier_inputs *inputs, emo_error *error) {
    const size_t values = inputs->count * self->config.features;
    if (embeddings) {
        TRY_ALLOC(inputs->features, values, error);
        memcpy(inputs->features, embeddings, values * sizeof *embeddings);
    } else {
        const embed_request request = {texts, inputs->count, .stage = "Embedding texts"};
        TRY(embedder_run(self->embedder, request, listener, &inputs->features, &inputs->cut,
                         error));
    }
    embeddings_to_features(inputs->features, inputs->count, self->config.features);
    return EMO_OK;
}

emo_status classifier_read(const classifier *self, const char *const *texts, size_t count,
                           const float *embeddings, const progress *listener,
                           classifier_inputs **out, emo_error *error) {
    AUTO(classifier_inputs) inputs = NULL;
    TRY_ALLOC(inputs, 1, error);
    inputs->count = count;
    TRY(self->kind == CLASSIFIER_FROZEN
            ? read_features(self, texts, embeddings, listener, inputs, error)
            : tokenizer_encode(self->tokenizer, texts, count, self->max_length, &inputs->tokens,
                               &inputs->cut, error));
    *out = TAKE(inputs);
    return EMO_OK;
}

void key_add_classifier(key_builder *key, const classifier *self, const classifier_inputs *inputs) {
    const token_list *tokens = inputs->tokens;
    key_add_text(key, self->key.hex);
    if (tokens) {
        key_add_array(key, tokens->starts, tokens->texts + 1, sizeof *tokens->starts);
        key_add_array(key, tokens->ids, tokens->starts[tokens->texts], sizeof *tokens->ids);
    } else {
        key_add_array(key, inputs->features, inputs->count * self->config.features,
                      sizeof *inputs->features);
    }
}

void classifier_inputs_free(classifier_inputs *inputs) {
    if (!inputs)
        return;
    token_list_free(inputs->tokens);
    free(inputs->features);
    free(inputs);
}

int classifier_parallel_fits(const classifier *self) {
    const bool frozen = self->kind == CLASSIFIER_FROZEN;
    const int rows = self->recipe.batch_size * (frozen ? 1 : MIN(self->max_length, 128));
    return self->device->ops
        ->plan(self->device, frozen ? WORKLOAD_SMALL_FITS : WORKLOAD_FINE_TUNES,
               model_training_bytes(&self->config, rows))
        .streams;
}

int classifier_epochs(const classifier *self, size_t train_rows) {
    const double steps = ceil((double)MAX(train_rows, 1) / self->recipe.batch_size);
    const int wanted = (int)ceil(self->least_steps / steps);
    return CLAMP(wanted, self->recipe.epochs, MOST_EPOCH_FACTOR * self->recipe.epochs);
}
