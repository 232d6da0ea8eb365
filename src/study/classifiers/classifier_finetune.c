/* A whole encoder, trained together with its head. */
#include "study/classifiers/classifier_kind.h"
#include "study/manifest.h"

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
const train_recipe THESIS_RECIPE = {.epochs = 5,
                                    .batch_size = 16,
                                    .patience = 2,
                                    .choice = KEEP_BEST_SCORE,
                                    .learning_rate = 5e-5F,
                                    .weight_decay = 1e-5F};

const hidden_layer THESIS_LAYER = {768, ACTIVATION_RELU, 0.5F};

/* That rate is for 12 layers of width 768. A smaller encoder barely moves at it. */
static float rate_for(const encoder_config *encoder) {
    const float smaller = 12.0F * 768 / (float)(encoder->layers * encoder->width);
    return FINETUNE_RECIPE.learning_rate * CLAMP(smaller, 0.5F, 5);
}

static head_config thesis_head(int width) {
    return (head_config){.hidden_count = 2, .hidden = {{width, ACTIVATION_TANH, 0}, THESIS_LAYER}};
}

static emo_status open_tokenizer(const model_folder *stored, const settings *options,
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

static emo_status open_finetune(classifier *self, const classifier_request *request,
                                emo_error *error) {
    const settings *options = request->options;
    if (self->precision == PRECISION_INT8)
        return FAIL(error, EMO_BAD_INPUT, "int8 cannot train an encoder; use bf16 or fp32");
    const char *name = options->encoder ? options->encoder : DEFAULT_FINETUNE_ENCODER;
    TRY(model_folder_open(name, request->listener, &self->own_folder, error));
    self->base = self->own_folder;
    self->description = g_strdup_printf("%s, fine-tuned", name);
    TRY(open_tokenizer(self->base, options, &self->tokenizer, &self->max_length, error));

    const bool thesis = follows_thesis(options);
    self->config.encoder = self->base->config.encoder;
    self->config.head = thesis ? thesis_head(self->config.encoder.width)
                               : model_folder_standard_head(self->base, 1);
    self->recipe = thesis ? THESIS_RECIPE : FINETUNE_RECIPE;
    if (!thesis)
        self->recipe.learning_rate = rate_for(&self->config.encoder);
    self->least_steps = thesis ? 0 : 500;
    TRY(model_folder_key(self->base, &self->source_key, error));
    manifest_add_model(options, "fine-tuning", self->base, &self->source_key);
    return EMO_OK;
}

static emo_status read_finetune(const classifier *self, const char *const *texts,
                                G_GNUC_UNUSED const float *embeddings,
                                G_GNUC_UNUSED const progress *listener, classifier_inputs *inputs,
                                emo_error *error) {
    return tokenizer_encode(self->tokenizer, texts, inputs->count, self->max_length,
                            &inputs->tokens, &inputs->cut, error);
}

static emo_status start_finetune(const classifier *self, fitted *fit, model_setup *setup,
                                 G_GNUC_UNUSED emo_error *error) {
    fit->weights = weight_reader_new(self->base, &setup->config.head);
    setup->source = weight_reader_source(fit->weights);
    setup->precision = self->precision;
    setup->texts = fit->inputs.tokens;
    return EMO_OK;
}

static emo_status reopen_finetune(text_reader *reader, const classifier_request *request,
                                  emo_error *error) {
    return open_tokenizer(reader->stored, request->options, &reader->tokenizer, &reader->max_length,
                          error);
}

static emo_status reread_finetune(const text_reader *reader, embed_request request,
                                  G_GNUC_UNUSED const progress *listener, classifier_inputs *inputs,
                                  emo_error *error) {
    return tokenizer_encode(reader->tokenizer, request.texts, request.count, reader->max_length,
                            &inputs->tokens, &inputs->cut, error);
}

const classifier_ops FINETUNE_OPS = {.name = "finetune",
                                     .open = open_finetune,
                                     .read = read_finetune,
                                     .start = start_finetune,
                                     .reopen = reopen_finetune,
                                     .reread = reread_finetune};
