/* A small head on the sentence embeddings of an encoder that does not change. */
#include <string.h>

#include "study/classifiers/classifier_kind.h"

/* A mean square of 1 suits the head's initial weights and rate, whatever the encoder. */
static const float FEATURE_SIZE = 1;

/* Chosen on validation rows of five tasks; docs/training.md has the scores. Strong weight decay
 * does what a logistic regression's penalty does, and leaves early stopping little to do. */
static const head_config FROZEN_HEAD = {.hidden_count = 1, .hidden = {{64, ACTIVATION_RELU, 0.3F}}};
static const train_recipe FROZEN_RECIPE = {.epochs = 10,
                                           .batch_size = 128,
                                           .choice = KEEP_LEAST_LOSS,
                                           .learning_rate = 6e-3F,
                                           .weight_decay = 2,
                                           .warm_up = 0.06F,
                                           .decay = true,
                                           .start_at_prior = true};

static emo_status refuse_length(const settings *options, emo_error *error) {
    if (options->max_length)
        return FAIL(error, EMO_BAD_INPUT,
                    "--max-length is not for a frozen classifier, which reads as much as its "
                    "encoder does; leave it out, or train with --classifier finetune");
    return EMO_OK;
}

/* The thesis's rate is for an encoder that learns too. A head alone takes Adam's usual one. */
static void take_thesis_recipe(classifier *self) {
    self->config.head.hidden[0] = THESIS_LAYER;
    self->recipe = THESIS_RECIPE;
    self->recipe.learning_rate = 1e-3F;
    self->least_steps = self->full_decay_rows = 0;
}

static emo_status open_frozen(classifier *self, const classifier_request *request,
                              emo_error *error) {
    TRY(refuse_length(request->options, error));
    TRY(classifier_take_embedder(self, request, error));
    const embedder_info *about = embedder_about(self->embedder);
    self->description =
        g_strdup_printf("a small head on frozen embeddings of %s", self->base->name);
    self->max_length = about->max_length;
    self->config = (model_config){.features = about->width, .head = FROZEN_HEAD};
    self->recipe = FROZEN_RECIPE;
    self->least_steps = 250;
    self->full_decay_rows = 4000;
    self->source_key = about->model_key;
    if (follows_thesis(request->options))
        take_thesis_recipe(self);
    return EMO_OK;
}

static emo_status embed_texts(embedder *encoder, embed_request request, const progress *listener,
                              classifier_inputs *inputs, emo_error *error) {
    TRY(embedder_run(encoder, request, listener, &inputs->features, &inputs->cut, error));
    vectors_rescale(inputs->features, inputs->count, embedder_about(encoder)->width, FEATURE_SIZE);
    return EMO_OK;
}

static emo_status read_frozen(const classifier *self, const char *const *texts,
                              const float *embeddings, const progress *listener,
                              classifier_inputs *inputs, emo_error *error) {
    const embed_request request = {texts, inputs->count, .stage = "Embedding texts"};
    if (!embeddings)
        return embed_texts(self->embedder, request, listener, inputs, error);
    const size_t values = inputs->count * self->config.features;
    TRY_ALLOC(inputs->features, values, error);
    memcpy(inputs->features, embeddings, values * sizeof *embeddings);
    vectors_rescale(inputs->features, inputs->count, self->config.features, FEATURE_SIZE);
    return EMO_OK;
}

/* --encoder finds the encoder again after its folder has moved. */
static emo_status reopen_frozen(text_reader *reader, const classifier_request *request,
                                emo_error *error) {
    const settings *options = request->options;
    TRY(refuse_length(options, error));
    const char *name = options->encoder ? options->encoder : reader->stored->encoder_name;
    const emo_status status =
        embedder_open(name, options, request->listener, &reader->embedder, error);
    if (status != EMO_OK) {
        error_prefix(error, "the encoder that %s needs (--encoder names another copy)",
                     reader->stored->name);
        return status;
    }
    return model_folder_check_encoder(reader->stored, &embedder_about(reader->embedder)->model_key,
                                      error);
}

static emo_status reread_frozen(const text_reader *reader, embed_request request,
                                const progress *listener, classifier_inputs *inputs,
                                emo_error *error) {
    return embed_texts(reader->embedder, request, listener, inputs, error);
}

const classifier_ops FROZEN_OPS = {.name = "frozen",
                                   .open = open_frozen,
                                   .read = read_frozen,
                                   .reopen = reopen_frozen,
                                   .reread = reread_frozen};
