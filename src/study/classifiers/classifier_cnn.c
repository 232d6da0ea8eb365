/* The word CNN of Hofmann et al. 2020, section 4.1, on word vectors that are not trained. */
#include "study/classifiers/classifier_kind.h"

enum { FILTERS = 128, USUAL_LENGTH = 1024 };

static const head_config HEAD = {.hidden_count = 1, .hidden = {{128, ACTIVATION_RELU, 0.5F}}};

/* As the authors ran it: Adam's defaults, and no early stopping. */
static const train_recipe HOFMANN_RECIPE = {
    .epochs = 15, .batch_size = 32, .choice = KEEP_LAST, .learning_rate = 1e-3F};

static const float USUAL_INPUT_DROPOUT = 0.3F;
static const train_recipe USUAL_RECIPE = {.epochs = 8,
                                          .batch_size = 32,
                                          .patience = 4,
                                          .choice = KEEP_LEAST_LOSS,
                                          .learning_rate = 1e-3F,
                                          .weight_decay = 0.01F,
                                          .warm_up = 0.06F,
                                          .decay = true,
                                          .start_at_prior = true};

static emo_status open_cnn(classifier *self, const classifier_request *request, emo_error *error) {
    const settings *options = request->options;
    if (self->precision == PRECISION_INT8)
        return FAIL(error, EMO_BAD_INPUT, "int8 cannot train a CNN; use bf16 or fp32");
    if (!options->vectors)
        TRY(classifier_take_embedder(self, request, error));
    if (!options->vectors && self->hofmann)
        progress_note(request->listener,
                      "The paper's CNN read GloVe 840B; pass it as --vectors glove.840B.300d.zip. "
                      "Taking word vectors from %s instead",
                      self->base->name);
    self->vectors = vector_source_new(options->vectors, self->embedder, self->hofmann);
    self->description = g_strdup_printf("a CNN on word vectors from %s",
                                        options->vectors ? options->vectors : self->base->name);
    self->max_length = options->max_length ? options->max_length : USUAL_LENGTH;
    self->config = (model_config){.cnn.filters = FILTERS, .head = HEAD};
    self->config.head.input_dropout = self->hofmann ? 0 : USUAL_INPUT_DROPOUT;
    self->recipe = self->hofmann ? HOFMANN_RECIPE : USUAL_RECIPE;
    self->least_steps = self->hofmann ? 0 : 500;
    return EMO_OK;
}

/* Vectors of another language would otherwise train a model that guesses, without a word said. */
static emo_status check_coverage(const char *path, const classifier_inputs *inputs,
                                 const progress *listener, emo_error *error) {
    const token_list *tokens = inputs->tokens;
    const size_t count = tokens->starts[tokens->texts], width = inputs->vector_width;
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        known += !vector_is_zero(inputs->vectors + tokens->ids[i] * width, (int)width);
    if (known == 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s has a vector for no word of the texts; pass vectors of their language",
                    path);
    progress_note(listener, "%s%s has vectors for %.1f%% of the texts' running words",
                  2 * known < count ? "Warning: " : "", path,
                  100.0 * (double)known / (double)count);
    return EMO_OK;
}

static emo_status read_cnn(const classifier *self, const char *const *texts,
                           const float *embeddings, const progress *listener,
                           classifier_inputs *inputs, emo_error *error) {
    const bool first = self->vectors->fetched == 0;
    TRY(words_read(self, texts, embeddings, listener, inputs, error));
    TRY(vector_source_look_up(self->vectors, inputs->words, listener, &inputs->vectors, error));
    inputs->vector_width = self->vectors->width;
    if (first && self->vectors->path)
        TRY(check_coverage(self->vectors->path, inputs, listener, error));
    return EMO_OK;
}

static emo_status find_vectors(void *vectors, const tensor_info *tensor, const float **values,
                               G_GNUC_UNUSED emo_error *error) {
    *values = tensor->role == MODULE_WORDS ? vectors : NULL;
    return EMO_OK;
}

static emo_status start_cnn(const classifier *self, fitted *fit, model_setup *setup,
                            G_GNUC_UNUSED emo_error *error) {
    const classifier_inputs *inputs = fit->job.inputs;
    setup->config.cnn.vocabulary = lexicon_size(inputs->words);
    setup->config.cnn.width = inputs->vector_width;
    setup->precision = self->precision;
    fit->word_vectors = (weight_source){find_vectors, inputs->vectors};
    setup->source = &fit->word_vectors;
    return EMO_OK;
}

/* The filters work on any word's vector, so the model is stored with more words than it met. */
static emo_status save_cnn(const classifier *self, const fitted *fit, classifier_info info,
                           const folder *place, emo_error *error) {
    AUTO(lexicon) known = NULL;
    AUTO_FREE float *vectors = NULL;
    TRY(vector_source_known(self->vectors, fit->job.listener, &known, error));
    TRY(vector_source_look_up(self->vectors, known, NULL, &vectors, error));
    json_auto_t *words = words_json(known);
    info.words = words;
    const model whole = model_with_words(fit->network, vectors, lexicon_size(known));
    return model_folder_save(place, self->base, &whole, &info, error);
}

const classifier_ops CNN_OPS = {.name = "cnn",
                                .open = open_cnn,
                                .read = read_cnn,
                                .start = start_cnn,
                                .save = save_cnn,
                                .reopen = words_reopen,
                                .reread = words_reread};
