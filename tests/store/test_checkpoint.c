#include <math.h>
#include <string.h>

#include "store/checkpoint.h"
#include "store/scratch.h"

enum { ROWS = 64, FEATURES = 100 };

typedef struct outcome {
    bool resumed;
    recorder seen;
    float logits[ROWS];
} outcome;

static emo_status train(checkpoint *place, outcome *result, emo_error *error) {
    float features[ROWS * FEATURES], ratings[ROWS];
    int32_t rows[ROWS];
    for (int i = 0; i < ROWS * FEATURES; i++)
        features[i] = sinf((float)(i * i));
    for (int row = 0; row < ROWS; row++) {
        rows[row] = row;
        ratings[row] = features[row * FEATURES];
    }
    const model_setup setup = {
        .config = {.features = FEATURES, .head = {1, 0.1F, 1, {{128, ACTIVATION_RELU, 0.1F}}, 0}},
        .trainable = true};
    const train_data data = {.inputs.features = features,
                             .target_count = 1,
                             .targets = {{TASK_RATING, 1, ratings, 1, NULL}},
                             .train_rows = rows,
                             .train_count = ROWS};
    const train_recipe recipe = {.epochs = 4, .batch_size = 8, .learning_rate = 0.01F};
    const progress listener = {record_progress, &result->seen};
    const train_hooks hooks = {&listener, "Training", checkpoint_save, place, 1e6};

    AUTO(device) cpu = NULL;
    AUTO(stream) queue = NULL;
    AUTO(model) network = NULL;
    AUTO(trainer) loop = NULL;
    AUTO(predictor) runner = NULL;
    TRY(cpu_device_new(&cpu, error));
    TRY(cpu->ops->stream_new(cpu, &queue, error));
    TRY(model_new(queue, &setup, &network, error));
    TRY(trainer_new(network, &data, &recipe, &loop, error));
    TRY(checkpoint_resume(place, loop, &listener, &result->resumed, error));
    TRY(trainer_run(loop, &hooks, error));
    TRY(predictor_new(network, false, &runner, error));
    return predictor_run(runner, data.inputs, NULL, ROWS, result->logits, NULL, "", error);
}

static void only_a_whole_checkpoint_of_the_same_run_resumes(G_GNUC_UNUSED void **state) {
    checkpoint place = {"state", {"this run"}}, other = {"state", {"another run"}};
    outcome straight = {0}, stopped = {.seen.stop_at = 0.4}, resumed = {0}, foreign = {0},
            damaged = {0};
    assert_ok(train(&place, &straight, &error));
    assert_false(straight.resumed);
    assert_fails(train(&place, &stopped, &error), EMO_INTERRUPTED, "");
    assert_ok(train(&place, &resumed, &error));
    assert_true(resumed.resumed);
    assert_memory_equal(resumed.logits, straight.logits, sizeof straight.logits);

    assert_ok(train(&other, &foreign, &error));
    assert_false(foreign.resumed);
    assert_non_null(strstr(foreign.seen.notes, "other data or options"));
    flip_byte("state", 70000);
    assert_ok(train(&place, &damaged, &error));
    assert_false(damaged.resumed);
    assert_non_null(strstr(damaged.seen.notes, "is damaged"));
    assert_memory_equal(damaged.logits, straight.logits, sizeof straight.logits);
    assert_int_equal(remove(place.path), 0);
    assert_int_equal(count_entries("."), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(only_a_whole_checkpoint_of_the_same_run_resumes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
