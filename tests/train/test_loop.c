#include <math.h>
#include <string.h>
#include <unistd.h>

#include "support/check.h"
#include "train/schedule.h"
#include "train/toy.h"
#include "train/validation.h"

enum { OUTPUTS = TOY_LABELS + 1 };

static precision best_precision(const toy *corpus) {
    return corpus->device->ops->supports(corpus->device, PRECISION_BF16) ? PRECISION_BF16
                                                                         : PRECISION_FP32;
}

static trainer *trained(const toy *corpus, model *network) {
    trainer *loop = NULL;
    assert_ok(trainer_new(network, &corpus->data, &corpus->recipe, &loop, &error));
    assert_ok(trainer_run(loop, NULL, &error));
    return loop;
}

static epoch_record kept_epoch(const trainer *loop) {
    const train_report report = trainer_report(loop);
    return report.history[report.best_epoch];
}

static void an_encoder_and_a_head_both_learn_two_targets(void **state) {
    const toy *corpus = *state;
    for (int with_encoder = 0; with_encoder < 2; with_encoder++) {
        AUTO(model)
        network = toy_model(corpus, toy_config(with_encoder, false), best_precision(corpus), true);
        AUTO(trainer) loop = trained(corpus, network);
        assert_true(kept_epoch(loop).validation_score >= 0.95);
        assert_true(kept_epoch(loop).validation_loss < 0.3);
        assert_false(kept_epoch(loop).collapsed);
    }
}

/* The two players chase each other, so what counts is the adversary's worst epoch once it is warm.
 */
static void reversal_defeats_the_adversary(void **state) {
    toy *corpus = *state;
    double accuracy[] = {1, 1};
    for (int lambda = 0; lambda < 2; lambda++) {
        corpus->recipe.lambda = (float)lambda;
        AUTO(model) network = toy_model(corpus, toy_config(false, true), PRECISION_FP32, true);
        AUTO(trainer) loop = trained(corpus, network);
        for (int epoch = 5; epoch < corpus->recipe.epochs; epoch++)
            accuracy[lambda] = fmin(accuracy[lambda], loop->history[epoch].adversary_accuracy);
        assert_true(kept_epoch(loop).validation_score >= 0.95);
    }
    assert_true(accuracy[1] < 0.5);
    assert_true(accuracy[0] > 0.65);
}

static void early_stopping_leaves_the_best_epoch_in_the_model(void **state) {
    toy *corpus = *state;
    for (int row = TOY_TRAIN; row < TOY_ROWS; row += 2) {
        const float first = corpus->labels[row][0];
        corpus->labels[row][0] = corpus->labels[row][1];
        corpus->labels[row][1] = first;
    }
    corpus->recipe.epochs = 50;
    corpus->recipe.patience = 3;
    corpus->recipe.warm_up = 0;
    corpus->recipe.choice = KEEP_LEAST_LOSS;
    AUTO(model) network = toy_model(corpus, toy_config(false, false), PRECISION_FP32, true);
    AUTO(trainer) loop = trained(corpus, network);
    const train_report report = trainer_report(loop);
    assert_int_equal(report.epochs, report.best_epoch + 4);
    AUTO_FREE float *logits = toy_logits(corpus, network);
    epoch_record now = {0};
    validation_judge(&corpus->data, logits + TOY_TRAIN * OUTPUTS, OUTPUTS, &now);
    assert_near(now.validation_loss, kept_epoch(loop).validation_loss, 1e-5);
}

static void patience_outlasts_the_warm_up_and_short_epochs(void **state) {
    toy *corpus = *state;
    corpus->recipe.epochs = 100;
    corpus->recipe.batch_size = TOY_TRAIN;
    corpus->recipe.patience = 2;
    corpus->recipe.warm_up = 0.25F;
    corpus->recipe.learning_rate = 0;
    AUTO(model) network = toy_model(corpus, toy_config(false, false), PRECISION_FP32, true);
    AUTO(trainer) loop = trained(corpus, network);
    assert_int_equal(trainer_report(loop).best_epoch, 0);
    assert_int_equal(trainer_report(loop).steps, 25 + 40);
}

typedef struct interruption {
    FILE *file;
    _Atomic int calls_left; /* validation reports from several threads */
} interruption;

static bool count_down(void *user, const char *stage, double done, double total) {
    (void)stage, (void)done, (void)total;
    return --((interruption *)user)->calls_left > 0;
}

static emo_status save_when_stopped(void *context, trainer *loop, emo_error *error) {
    const interruption *stop = context;
    rewind(stop->file);
    return stop->calls_left > 0 ? EMO_OK : trainer_save(loop, stop->file, error);
}

static void a_stopped_run_resumes_to_the_same_bits(void **state) {
    toy *corpus = *state;
    corpus->recipe.epochs = 3;
    corpus->recipe.lambda = 0.3F;
    corpus->recipe.ramp_lambda = true;
    const model_config config = toy_config(true, true);
    AUTO(model) whole = toy_model(corpus, config, best_precision(corpus), true);
    AUTO(trainer) whole_loop = trained(corpus, whole);
    AUTO_FREE float *expected = toy_logits(corpus, whole);

    /* Inside the first epoch, at its end, in its validation, and in a later epoch. */
    const int stops[] = {5, 15, 16, 40};
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        interruption stop = {tmpfile(), stops[i]};
        const train_hooks hooks = {&(progress){count_down, &stop}, "", save_when_stopped, &stop, 0};
        AUTO(model) first = toy_model(corpus, config, best_precision(corpus), true);
        AUTO(model) second = toy_model(corpus, config, best_precision(corpus), true);
        AUTO(trainer) before = NULL;
        AUTO(trainer) after = NULL;
        assert_ok(trainer_new(first, &corpus->data, &corpus->recipe, &before, &error));
        assert_fails(trainer_run(before, &hooks, &error), EMO_INTERRUPTED, "");
        assert_ok(trainer_new(second, &corpus->data, &corpus->recipe, &after, &error));
        rewind(stop.file);
        assert_ok(trainer_load(after, stop.file, &error));
        assert_ok(trainer_run(after, NULL, &error));
        AUTO_FREE float *logits = toy_logits(corpus, second);
        assert_memory_equal(logits, expected, sizeof(float[TOY_ROWS][OUTPUTS]));
        assert_memory_equal(after->history, whole_loop->history, sizeof(epoch_record[3]));
        assert_int_equal(trainer_report(after).tokens, trainer_report(whole_loop).tokens);
        fclose(stop.file);
    }
}

static void a_cut_or_foreign_checkpoint_is_refused(void **state) {
    toy *corpus = *state;
    AUTO(model) network = toy_model(corpus, toy_config(false, false), PRECISION_FP32, true);
    AUTO(trainer) loop = trained(corpus, network);
    AUTO(trainer) other = NULL;
    FILE *file = tmpfile();
    assert_ok(trainer_save(loop, file, &error));
    assert_int_equal(ftruncate(fileno(file), ftell(file) - 1), 0);
    rewind(file);
    assert_fails(trainer_load(loop, file, &error), EMO_BAD_INPUT, "cut short");
    corpus->recipe.batch_size = 4;
    assert_ok(trainer_new(network, &corpus->data, &corpus->recipe, &other, &error));
    rewind(file);
    assert_fails(trainer_load(other, file, &error), EMO_BAD_INPUT, "another run");
    fclose(file);
}

static void a_useless_temporary_folder_shows_before_the_first_step(void **state) {
    const toy *corpus = *state;
    AUTO(model) network = toy_model(corpus, toy_config(false, false), PRECISION_FP32, true);
    AUTO(trainer) loop = NULL;
    assert_ok(trainer_new(network, &corpus->data, &corpus->recipe, &loop, &error));
    AUTO_FREE char *usual = strdup(getenv("TMPDIR") ? getenv("TMPDIR") : "");
    setenv("TMPDIR", SOURCE_DIR "/no-such-folder", 1);
    assert_fails(trainer_run(loop, NULL, &error), EMO_FAILED, "set TMPDIR");
    setenv("TMPDIR", usual, 1);
    assert_int_equal(trainer_report(loop).steps, 0);
}

static void divergence_and_collapse_are_reported(void **state) {
    toy *corpus = *state;
    memset(corpus->features, 0, sizeof corpus->features);
    AUTO(model) network = toy_model(corpus, toy_config(false, false), PRECISION_FP32, true);
    AUTO(trainer) blind = trained(corpus, network);
    assert_true(kept_epoch(blind).collapsed);

    corpus->recipe.learning_rate = 1e30F;
    AUTO(trainer) wild = NULL;
    assert_ok(trainer_new(network, &corpus->data, &corpus->recipe, &wild, &error));
    assert_fails(trainer_run(wild, NULL, &error), EMO_FAILED, "diverged");
    assert_true(trainer_report(wild).diverged);
}

static void class_weights_and_the_ramp_follow_their_formulas(void **state) {
    (void)state;
    const float values[] = {1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 0};
    const int32_t rows[] = {0, 1, 2, 3};
    float weights[3];
    balanced_class_weights(&(target){TASK_SINGLE, 3, values, 1, NULL}, rows, 4, weights);
    assert_memory_equal(weights, ((float[]){4.0F / 9, 4.0F / 3, 1}), sizeof weights);
    balanced_class_weights(&(target){TASK_MULTI, 3, values, 1, NULL}, rows, 4, weights);
    assert_memory_equal(weights, ((float[]){1.0F / 3, 3, 1}), sizeof weights);

    const train_recipe recipe = {.lambda = 2, .ramp_lambda = true};
    assert_near(schedule_step(&recipe, 0, 100).reversal, 0, 0);
    assert_near(schedule_step(&recipe, 10, 100).reversal, -2 * tanh(0.5), 1e-6);
}

#define TOY_TEST(name) cmocka_unit_test_setup_teardown(name, toy_new, toy_free)

int main(void) {
    const struct CMUnitTest tests[] = {
        TOY_TEST(an_encoder_and_a_head_both_learn_two_targets),
        TOY_TEST(reversal_defeats_the_adversary),
        TOY_TEST(early_stopping_leaves_the_best_epoch_in_the_model),
        TOY_TEST(patience_outlasts_the_warm_up_and_short_epochs),
        TOY_TEST(a_stopped_run_resumes_to_the_same_bits),
        TOY_TEST(a_cut_or_foreign_checkpoint_is_refused),
        TOY_TEST(a_useless_temporary_folder_shows_before_the_first_step),
        TOY_TEST(divergence_and_collapse_are_reported),
        cmocka_unit_test(class_weights_and_the_ramp_follow_their_formulas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
