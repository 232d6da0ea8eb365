/* Logits, every gradient and the losses of 20 steps against PyTorch's, as record.py wrote them.
 * With an argument, checks that recording instead of the tiny ones. */
#include <math.h>
#include <string.h>

#include "support/check.h"
#include "train/schedule.h"
#include "train/state.h"

enum { STEPS = 20 };
static const double TOLERANCE = 1e-4;

typedef struct recording {
    uint32_t *file, *next;
    model_config config;
    token_list texts;
    train_data data;
    train_recipe recipe;
    int32_t *rows;
    const float *weights, *logits, *gradients, *losses, *final_words;
    size_t weight_count;
} recording;

static void *take(recording *r, size_t count) {
    r->next += count;
    return r->next - count;
}

static size_t count_weights(const model_config *config) {
    AUTO_FREE tensor_info *tensors = calloc(model_tensors(config, NULL), sizeof *tensors);
    size_t total = 0;
    for (int i = model_tensors(config, tensors); i-- > 0;)
        total += tensor_size(&tensors[i]);
    return total;
}

static recording read_recording(const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    fseek(file, 0, SEEK_END);
    const size_t words = ftell(file) / 4;
    rewind(file);
    recording r = {.file = calloc(words, 4)};
    assert_int_equal(fread(r.next = r.file, 4, words, file), words);
    fclose(file);

    const int32_t *n = take(&r, 14);
    const float *real = take(&r, 2);
    const int labels = n[9], texts = n[12], batch = n[13];
    r.config = (model_config){
        .encoder = {n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], .epsilon = real[0]},
        .head = {
            .outputs = labels, .hidden_count = 1, .hidden = {{n[1], n[8], 0}}, .topics = n[10]}};
    r.recipe = (train_recipe){.epochs = 1,
                              .batch_size = batch,
                              .learning_rate = real[1],
                              .weight_decay = 0.1F,
                              .max_norm = 1,
                              .warm_up = 0.1F,
                              .decay = true,
                              .keep_order = true,
                              .lambda = 0.5F};
    const int32_t *lengths = take(&r, texts);
    r.texts = (token_list){texts, calloc(texts + 1, sizeof(size_t)), NULL};
    r.rows = calloc(texts, sizeof *r.rows);
    for (int t = 0; t < texts; t++) {
        r.texts.starts[t + 1] = r.texts.starts[t] + lengths[t];
        r.rows[t] = t;
    }
    r.texts.ids = take(&r, r.texts.starts[texts]);
    r.data = (train_data){
        .target_count = 1, .topics = take(&r, texts), .train_rows = r.rows, .train_count = texts};
    r.data.targets[0] = (target){n[11], labels, take(&r, texts * labels), 1, NULL};
    r.data.targets[0].class_weights = take(&r, labels);
    r.weight_count = count_weights(&r.config);
    r.weights = take(&r, r.weight_count);
    r.logits = take(&r, batch * labels);
    r.gradients = take(&r, r.weight_count);
    r.losses = take(&r, STEPS);
    r.final_words = take(&r, (size_t)n[4] * n[1]);
    assert_ptr_equal(r.next, r.file + words);
    return r;
}

static emo_status next_tensor(void *context, const tensor_info *tensor, const float **values,
                              emo_error *error) {
    (void)error;
    const float **cursor = context;
    *values = *cursor;
    *cursor += tensor_size(tensor);
    return EMO_OK;
}

static emo_status append(void *context, const tensor_info *tensor, const float *values,
                         size_t count, emo_error *error) {
    (void)tensor, (void)error;
    float **cursor = context;
    memcpy(*cursor, values, count * sizeof *values);
    *cursor += count;
    return EMO_OK;
}

static float *exported(const recording *r, const model *network, param_slot slot) {
    float *all = calloc(r->weight_count, sizeof *all), *cursor = all;
    assert_ok(model_export(network, slot, &(weight_sink){append, &cursor}, &error));
    assert_ptr_equal(cursor, all + r->weight_count);
    return all;
}

static double relative_error(const float *ours, double scale, const float *theirs, size_t count) {
    double difference = 0, size = 0;
    for (size_t i = 0; i < count; i++) {
        difference += pow(scale * ours[i] - theirs[i], 2);
        size += (double)theirs[i] * theirs[i];
    }
    return sqrt(difference / size);
}

static model *model_of(const recording *r, stream *queue, bool trainable) {
    const float *cursor = r->weights;
    const model_setup setup = {r->config, PRECISION_FP32, &(weight_source){next_tensor, &cursor},
                               .trainable = trainable, .texts = &r->texts};
    model *network = NULL;
    assert_ok(model_new(queue, &setup, &network, &error));
    return network;
}

static void check_logits(const recording *r, stream *queue) {
    const size_t count = (size_t)r->recipe.batch_size * r->config.head.outputs;
    AUTO(model) network = model_of(r, queue, false);
    AUTO(predictor) runner = NULL;
    AUTO_FREE float *logits = calloc(count, sizeof *logits);
    assert_ok(predictor_new(network, true, &runner, &error));
    assert_ok(predictor_run(runner, r->data.inputs, NULL, r->recipe.batch_size, logits, NULL, "",
                            &error));
    const double miss = relative_error(logits, 1, r->logits, count);
    print_message("logits: relative error %.1e\n", miss);
    assert_near(miss, 0, TOLERANCE);
}

/* After one step without clipping, Adam's mean is the gradient times 1 - beta1. */
static void check_gradients(const recording *r, stream *queue) {
    train_data data = r->data;
    train_recipe recipe = r->recipe;
    data.train_count = recipe.batch_size;
    recipe.max_norm = 0;
    AUTO(model) network = model_of(r, queue, true);
    AUTO(trainer) loop = NULL;
    assert_ok(trainer_new(network, &data, &recipe, &loop, &error));
    assert_ok(trainer_run(loop, NULL, &error));
    AUTO_FREE float *means = exported(r, network, SLOT_MEAN);
    AUTO_FREE tensor_info *tensors = calloc(model_tensors(&r->config, NULL), sizeof *tensors);
    const int count = model_tensors(&r->config, tensors);
    double worst = 0;
    size_t at = 0;
    for (const tensor_info *t = tensors; t < tensors + count; at += tensor_size(t++)) {
        /* Softmax cancels the keys' bias: its true gradient is 0, and both sides hold rounding. */
        if (t->role == MODULE_KEY && t->is_bias) {
            for (size_t i = 0; i < tensor_size(t); i++)
                assert_near(means[at + i], 0, 1e-7);
            continue;
        }
        const double miss =
            relative_error(means + at, 1 / (1 - ADAMW_BETA1), r->gradients + at, tensor_size(t));
        if (!(miss <= TOLERANCE))
            fail_msg("role %d, layer %d, bias %d: error %g", t->role, t->layer, t->is_bias, miss);
        worst = fmax(worst, miss);
    }
    print_message("gradients: worst relative error %.1e\n", worst);
}

static emo_status note_total(void *context, trainer *loop, emo_error *error) {
    float *running_totals = context;
    stream *queue = loop->model->stream;
    return queue->ops->download(queue, &running_totals[loop->at.steps], loop->totals, sizeof(float),
                                error);
}

static void check_steps(const recording *r, stream *queue) {
    float totals[STEPS + 1] = {0};
    const train_hooks hooks = {.checkpoint = note_total, .context = totals};
    AUTO(model) network = model_of(r, queue, true);
    AUTO(trainer) loop = NULL;
    assert_ok(trainer_new(network, &r->data, &r->recipe, &loop, &error));
    assert_ok(trainer_run(loop, &hooks, &error));
    assert_int_equal(trainer_report(loop).tokens, r->texts.starts[r->texts.texts]);
    double worst = 0;
    for (int step = 0; step < STEPS; step++) {
        const double ratio = (totals[step + 1] - totals[step]) / r->losses[step];
        assert_near(ratio, 1, TOLERANCE);
        worst = fmax(worst, fabs(ratio - 1));
    }
    print_message("losses: worst relative error %.1e\n", worst);
    AUTO_FREE float *values = exported(r, network, SLOT_VALUE);
    const size_t words = (size_t)r->config.encoder.vocabulary * r->config.encoder.width;
    assert_near(relative_error(values, 1, r->final_words, words), 0, TOLERANCE);
}

static void matches_pytorch(void **state) {
    recording r = read_recording(*state);
    r.data.inputs.tokens = &r.texts;
    AUTO(device) place = NULL;
    AUTO(stream) queue = NULL;
    assert_ok(cpu_device_new(&place, &error));
    assert_ok(place->ops->stream_new(place, &queue, &error));
    check_logits(&r, queue);
    check_gradients(&r, queue);
    check_steps(&r, queue);
    free(r.texts.starts);
    free(r.rows);
    free(r.file);
}

int main(int count, char **arguments) {
    const struct CMUnitTest given[] = {cmocka_unit_test_prestate(matches_pytorch, arguments[1])};
    const struct CMUnitTest tiny[] = {
        cmocka_unit_test_prestate(matches_pytorch, SOURCE_DIR "/tests/train/recorded/roberta.bin"),
        cmocka_unit_test_prestate(matches_pytorch, SOURCE_DIR "/tests/train/recorded/bert.bin"),
        cmocka_unit_test_prestate(matches_pytorch,
                                  SOURCE_DIR "/tests/train/recorded/distilbert.bin"),
    };
    return count > 1 ? cmocka_run_group_tests(given, NULL, NULL)
                     : cmocka_run_group_tests(tiny, NULL, NULL);
}
