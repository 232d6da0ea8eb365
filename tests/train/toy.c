#include "train/toy.h"

#include "base/random.h"
#include "support/check.h"

enum { LONGEST = 20, WORDS = 40 };

static void draw_row(toy *corpus, int row, rng *random) {
    const int label = (int)rng_below(random, TOY_LABELS);
    const size_t length = 2 + rng_below(random, LONGEST - 1);
    int32_t *ids = corpus->texts.ids + corpus->texts.starts[row];
    corpus->texts.starts[row + 1] = corpus->texts.starts[row] + length;
    for (size_t i = 1; i < length; i++)
        ids[i] = i % 2 ? 3 + label : 10 + (int32_t)rng_below(random, 20);
    corpus->topics[row] = (int32_t)rng_below(random, TOY_TOPICS);
    for (int i = 0; i < TOY_FEATURES; i++)
        corpus->features[row][i] = (i == label) + 0.2F * (float)rng_normal(random);
    corpus->features[row][TOY_FEATURES - 1] += corpus->topics[row] ? 1.5F : -1.5F;
    corpus->labels[row][label] = 1;
    corpus->ratings[row] = 0.5F * (float)label;
    corpus->rows[row] = row;
}

int toy_new(void **state) {
    toy *corpus = *state = calloc(1, sizeof *corpus);
    assert_ok(cpu_device_new(&corpus->device, &error));
    assert_ok(corpus->device->ops->stream_new(corpus->device, &corpus->stream, &error));
    corpus->texts = (token_list){TOY_ROWS, calloc(TOY_ROWS + 1, sizeof(size_t)),
                                 calloc(TOY_ROWS * LONGEST, sizeof(int32_t))};
    rng random = rng_derive(3, "toy", 0);
    for (int row = 0; row < TOY_ROWS; row++)
        draw_row(corpus, row, &random);
    corpus->data =
        (train_data){.inputs = {.tokens = &corpus->texts, .features = corpus->features[0]},
                     .target_count = 2,
                     .targets = {{TASK_SINGLE, TOY_LABELS, corpus->labels[0], 1, NULL},
                                 {TASK_RATING, 1, corpus->ratings, 0.5F, NULL}},
                     .topics = corpus->topics,
                     .train_rows = corpus->rows,
                     .train_count = TOY_TRAIN,
                     .validation_rows = corpus->rows + TOY_TRAIN,
                     .validation_count = TOY_ROWS - TOY_TRAIN};
    corpus->recipe = (train_recipe){.epochs = 40,
                                    .batch_size = 8,
                                    .learning_rate = 1e-3F,
                                    .weight_decay = 0.01F,
                                    .max_norm = 1,
                                    .warm_up = 0.1F,
                                    .decay = true,
                                    .start_at_prior = true,
                                    .seed = 5};
    return 0;
}

int toy_free(void **state) {
    toy *corpus = *state;
    stream_free(corpus->stream);
    device_free(corpus->device);
    free(corpus->texts.starts);
    free(corpus->texts.ids);
    free(corpus);
    return 0;
}

model_config toy_config(bool with_encoder, bool with_adversary) {
    const encoder_config encoder = {.layers = 2,
                                    .width = 32,
                                    .heads = 2,
                                    .inner_width = 48,
                                    .vocabulary = WORDS,
                                    .positions = LONGEST + 2,
                                    .segments = 1,
                                    .first_position = 2,
                                    .epsilon = 1e-5F,
                                    .dropout = 0.1F,
                                    .attention_dropout = 0.1F,
                                    .projection_dropout = 0.1F};
    return (model_config){
        .encoder = with_encoder ? encoder : (encoder_config){0},
        .features = TOY_FEATURES,
        .head = {.outputs = TOY_LABELS + 1,
                 .input_dropout = 0.05F,
                 .hidden_count = 2,
                 .hidden = {{64, ACTIVATION_TANH, 0.1F}, {48, ACTIVATION_GELU, 0.1F}},
                 .topics = with_adversary ? TOY_TOPICS : 0}};
}

model *toy_model(const toy *corpus, model_config config, precision kind, bool trainable) {
    const model_setup setup = {config, kind, .seed = 1, .trainable = trainable,
                               .texts = &corpus->texts};
    model *network = NULL;
    assert_ok(model_new(corpus->stream, &setup, &network, &error));
    return network;
}

float *toy_logits(const toy *corpus, const model *network) {
    float *logits = calloc(TOY_ROWS, model_output_width(&network->config) * sizeof *logits);
    AUTO(predictor) runner = NULL;
    assert_ok(predictor_new(network, false, &runner, &error));
    assert_ok(predictor_run(runner, corpus->data.inputs, NULL, TOY_ROWS, logits, NULL, "", &error));
    return logits;
}
