#include <math.h>

#include "base/random.h"
#include "study/answers.h"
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

static void thresholds_fit_each_label_that_has_enough_rows(void **state G_GNUC_UNUSED) {
    enum { FEW = 20 };
    float logits[FEW][2];
    float truth[FEW][2];
    for (int row = 0; row < FEW; row++) {
        logits[row][0] = logits[row][1] = -1 - 0.1F * (float)row;
        truth[row][0] = row < 6;
        truth[row][1] = row < 2;
    }
    target_info meaning = {.task = TASK_MULTI, .count = 2, .temperature = 1};
    const logit_rows rows = {logits[0], FEW, 2};
    float thresholds[2];
    AUTO_FREE float *answers = NULL;
    assert_ok(calibrate_target(&meaning, rows, truth[0], thresholds, &error));
    assert_ok(answer_rows(&meaning, rows, &answers, &error));
    for (size_t row = 0; row < FEW; row++)
        assert_near(answers[2 * row], truth[row][0], 0);
    assert_near(thresholds[1], 0.5, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(temperature_undoes_overconfidence),
        cmocka_unit_test(thresholds_fit_each_label_that_has_enough_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
