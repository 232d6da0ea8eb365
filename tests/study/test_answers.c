#include <math.h>

#include "base/random.h"
#include "model/scores.h"
#include "stats/metrics.h"
#include "study/classifiers/answers.h"
#include "support/check.h"

enum { ROWS = 20000, LABELS = 3 };

/* Labels drawn from known probabilities, and logits that overstate those 2.5 times. */
static void assert_temperature_is_found(task_kind task) {
    g_autofree float *logits = g_new(float, (size_t)ROWS *LABELS);
    g_autofree float *truth = g_new(float, (size_t)ROWS *LABELS);
    rng draws = rng_derive(1, "temperature", task);
    for (size_t row = 0; row < ROWS; row++) {
        float chances[LABELS];
        for (int label = 0; label < LABELS; label++)
            chances[label] = logits[row * LABELS + label] = (float)(4 * rng_normal(&draws));
        logits_to_scores(task, chances, LABELS, 2.5F);
        double draw = rng_uniform(&draws);
        for (int label = 0; label < LABELS; label++) {
            truth[row * LABELS + label] = draw >= 0 && draw < chances[label];
            draw = task == TASK_SINGLE ? draw - chances[label] : rng_uniform(&draws);
        }
    }
    target_info meaning = {.task = task, .count = LABELS, .temperature = 1};
    float thresholds[LABELS];
    assert_ok(
        calibrate_target(&meaning, (logit_rows){logits, ROWS, LABELS}, truth, thresholds, &error));
    assert_near(meaning.temperature, 2.5, 0.1);
}

static void temperature_undoes_overconfidence(void **state G_GNUC_UNUSED) {
    assert_temperature_is_found(TASK_SINGLE);
    assert_temperature_is_found(TASK_MULTI);
}

/* Label 0 is parted by a clear gap far below 0; label 1 is calibrated, so its best threshold is
 * half its best F1 (Lipton, Elkan and Narayanaswamy 2014); label 2 never occurs. */
static void each_label_gets_the_threshold_of_its_best_f1(void **state G_GNUC_UNUSED) {
    g_autofree float *logits = g_new(float, (size_t)ROWS *LABELS);
    g_autofree float *truth = g_new0(float, (size_t)ROWS *LABELS);
    rng draws = rng_derive(1, "thresholds", 0);
    for (size_t at = 0; at < (size_t)ROWS * LABELS; at += LABELS) {
        truth[at] = rng_uniform(&draws) < 0.01;
        logits[at] = truth[at] > 0 ? -2 : -7;
        logits[at + 1] = (float)(2 * rng_normal(&draws) - 2);
        truth[at + 1] = rng_uniform(&draws) < 1 / (1 + expf(-logits[at + 1]));
        logits[at + 2] = -9;
    }
    target_info meaning = {.task = TASK_MULTI, .count = LABELS, .temperature = 1};
    const logit_rows rows = {logits, ROWS, LABELS};
    float thresholds[LABELS];
    AUTO_FREE float *answers = NULL;
    assert_ok(calibrate_target(&meaning, rows, truth, thresholds, &error));
    assert_ok(answer_rows(&meaning, rows, &answers, &error));
    const answer_sheet sheet = {TASK_MULTI, ROWS, LABELS, truth, answers, NULL};
    AUTO(metrics) scores = NULL;
    assert_ok(metrics_new(&sheet, &scores, &error));
    assert_near(scores->per_label[0].f1, 100, 0);
    assert_near(thresholds[1], scores->per_label[1].f1 / 200, 0.06);
    assert_near(thresholds[2], 0.5, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(temperature_undoes_overconfidence),
        cmocka_unit_test(each_label_gets_the_threshold_of_its_best_f1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
