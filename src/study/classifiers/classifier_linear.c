/* Logistic regression (MaxEnt) on tf-idf words: the baseline of Hofmann et al. 2020, footnote 4. */
#include <math.h>

#include "study/classifiers/classifier_kind.h"

enum { USUAL_LENGTH = 1 << 16 };

/* Chosen on development rows of four tasks. With its usual epsilon, Adam moves a word seen once as
 * far as a common one, and overfits. Above a rare word's gradient, epsilon makes its steps those of
 * gradient descent, and weight decay an L2 penalty. */
static const train_recipe RECIPE = {.epochs = 10,
                                    .batch_size = 256,
                                    .patience = 4,
                                    .choice = KEEP_LEAST_LOSS,
                                    .learning_rate = 0.05F,
                                    .weight_decay = 0.05F,
                                    .epsilon = 5e-3F,
                                    .warm_up = 0.06F,
                                    .decay = true,
                                    .start_at_prior = true};

static emo_status open_linear(classifier *self, const classifier_request *request,
                              G_GNUC_UNUSED emo_error *error) {
    self->description = g_strdup("a linear model on tf-idf words");
    self->precision = PRECISION_FP32;
    self->max_length = request->options->max_length ? request->options->max_length : USUAL_LENGTH;
    self->recipe = RECIPE;
    self->least_steps = 300;
    self->full_decay_rows = 4000;
    return EMO_OK;
}

/* scikit-learn's smoothed idf, from the training rows alone; 0 for a word that they lack. */
static emo_status count_idf(const train_data *data, const token_list *tokens, int vocabulary,
                            float **idf, emo_error *error) {
    AUTO_FREE size_t *rows_with = NULL, *last_row = NULL;
    TRY_ALLOC(rows_with, vocabulary, error);
    TRY_ALLOC(last_row, vocabulary, error);
    TRY_ALLOC(*idf, vocabulary, error);
    for (size_t i = 0; i < data->train_count; i++) {
        const int32_t row = data->train_rows[i], text = input_of_row(data, row);
        for (size_t at = tokens->starts[text]; at < tokens->starts[text + 1]; at++) {
            rows_with[tokens->ids[at]] += last_row[tokens->ids[at]] != i + 1;
            last_row[tokens->ids[at]] = i + 1;
        }
    }
    for (int id = 0; id < vocabulary; id++)
        if (rows_with[id])
            (*idf)[id] = 1 + logf((float)(1 + data->train_count) / (float)(1 + rows_with[id]));
    return EMO_OK;
}

/* A weight for each token, such that a text's words add up to a tf-idf vector of length 1. */
static emo_status weigh_tokens(const token_list *tokens, const float *idf, int vocabulary,
                               float **weights, emo_error *error) {
    AUTO_FREE float *sums = NULL;
    TRY_ALLOC(sums, vocabulary, error);
    TRY_ALLOC(*weights, tokens->starts[tokens->texts], error);
    for (size_t text = 0; text < tokens->texts; text++) {
        const int32_t *ids = tokens->ids + tokens->starts[text];
        const int length = token_list_length(tokens, text);
        double squares = 0;
        for (int i = 0; i < length; i++)
            sums[ids[i]] += idf[ids[i]];
        for (int i = 0; i < length; i++) {
            squares += (double)sums[ids[i]] * sums[ids[i]];
            sums[ids[i]] = 0;
        }
        for (int i = 0; squares > 0 && i < length; i++)
            (*weights)[tokens->starts[text] + i] = idf[ids[i]] / (float)sqrt(squares);
    }
    return EMO_OK;
}

static emo_status start_linear(G_GNUC_UNUSED const classifier *self, fitted *fit,
                               model_setup *setup, emo_error *error) {
    const int vocabulary = lexicon_size(fit->job.inputs->words);
    setup->config.bag = (bag_config){vocabulary, setup->config.head.outputs};
    TRY(count_idf(&fit->job.data, fit->inputs.tokens, vocabulary, &fit->idf, error));
    TRY(weigh_tokens(fit->inputs.tokens, fit->idf, vocabulary, &fit->word_weights, error));
    fit->inputs.weights = fit->word_weights;
    return EMO_OK;
}

static emo_status save_linear(G_GNUC_UNUSED const classifier *self, const fitted *fit,
                              classifier_info info, const folder *place, emo_error *error) {
    json_auto_t *words = words_json(fit->job.inputs->words);
    json_t *idf = json_array();
    for (int id = 1; id < lexicon_size(fit->job.inputs->words); id++)
        json_array_append_new(idf, json_real(fit->idf[id]));
    json_object_set_new(words, "idf", idf);
    info.words = words;
    return model_folder_save(place, NULL, fit->network, &info, error);
}

static emo_status reopen_linear(text_reader *reader, const classifier_request *request,
                                emo_error *error) {
    TRY(words_reopen(reader, request, error));
    const json_t *idf = json_object_get(reader->stored->classifier.words, "idf");
    TRY_ALLOC(reader->idf, lexicon_size(reader->words), error);
    for (int id = 1; id < lexicon_size(reader->words); id++) {
        const json_t *value = json_array_get(idf, (size_t)id - 1);
        if (!json_is_number(value))
            return FAIL(error, EMO_BAD_INPUT, "%s is damaged: its word %d has no idf",
                        reader->stored->name, id);
        reader->idf[id] = (float)json_number_value(value);
    }
    return EMO_OK;
}

static emo_status reread_linear(const text_reader *reader, embed_request request,
                                const progress *listener, classifier_inputs *inputs,
                                emo_error *error) {
    TRY(words_reread(reader, request, listener, inputs, error));
    return weigh_tokens(inputs->tokens, reader->idf, lexicon_size(reader->words), &inputs->weights,
                        error);
}

const classifier_ops LINEAR_OPS = {.name = "linear",
                                   .open = open_linear,
                                   .read = words_read,
                                   .start = start_linear,
                                   .save = save_linear,
                                   .reopen = reopen_linear,
                                   .reread = reread_linear};
