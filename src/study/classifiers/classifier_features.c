/* Dense layers on vectors that the caller gives: appraisals, or the scores of other models. */
#include <string.h>

#include "study/classifiers/classifier_kind.h"

/* Hofmann et al. 2020, section 4.1. */
static const head_config HOFMANN_HEAD = {
    .hidden_count = 2, .hidden = {{128, ACTIVATION_RELU, 0.5F}, {128, ACTIVATION_RELU, 0.5F}}};
static const train_recipe HOFMANN_RECIPE = {
    .epochs = 20, .batch_size = 32, .choice = KEEP_LAST, .learning_rate = 1e-3F};

static const head_config USUAL_HEAD = {.hidden_count = 1, .hidden = {{64, ACTIVATION_RELU, 0.2F}}};
static const train_recipe USUAL_RECIPE = {.epochs = 15,
                                          .batch_size = 64,
                                          .choice = KEEP_LEAST_LOSS,
                                          .learning_rate = 1e-2F,
                                          .weight_decay = 0.1F,
                                          .warm_up = 0.06F,
                                          .decay = true,
                                          .start_at_prior = true};

/* With no hidden layer to multiply them, weights have further to go. */
static const float LINEAR_RATE = 0.05F;

/* The user's --epochs, --batch-size and --learning-rate are meant for the text classifier. */
classifier classifier_for_features(const classifier *self, int width) {
    classifier dense = {.kind = CLASSIFIER_FEATURES,
                        .name = FEATURES_OPS.name,
                        .description = "dense layers",
                        .device = self->device,
                        .precision = PRECISION_FP32,
                        .config = {.features = width, .head = USUAL_HEAD},
                        .recipe = USUAL_RECIPE,
                        .least_steps = 500,
                        .balance_classes = self->balance_classes,
                        .hofmann = self->hofmann};
    if (self->kind == CLASSIFIER_LINEAR) {
        dense.description = "a linear model";
        dense.config.head = (head_config){0};
        dense.recipe.learning_rate = LINEAR_RATE;
    } else if (self->hofmann) {
        dense.config.head = HOFMANN_HEAD;
        dense.recipe = HOFMANN_RECIPE;
        dense.least_steps = 0;
    }
    return dense;
}

emo_status classifier_read_features(const classifier *self, const float *values, size_t count,
                                    classifier_inputs **out, emo_error *error) {
    AUTO(classifier_inputs) inputs = NULL;
    TRY_ALLOC(inputs, 1, error);
    inputs->count = count;
    TRY_ALLOC(inputs->features, count * self->config.features, error);
    memcpy(inputs->features, values, count * self->config.features * sizeof *values);
    *out = TAKE(inputs);
    return EMO_OK;
}

static emo_status refuse_texts(const text_reader *reader, G_GNUC_UNUSED embed_request request,
                               G_GNUC_UNUSED const progress *listener,
                               G_GNUC_UNUSED classifier_inputs *inputs, emo_error *error) {
    return FAIL(error, EMO_BAD_INPUT,
                "%s reads %d numbers, such as appraisals, and not texts; name a model that was "
                "trained on texts",
                reader->stored->name, reader->stored->config.features);
}

const classifier_ops FEATURES_OPS = {.name = "features", .reread = refuse_texts};
