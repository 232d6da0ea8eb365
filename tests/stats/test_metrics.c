/* The expected values are those that reference.py prints. */
#include <math.h>

#include "stats/score.h"
#include "stats/simulation.h"

static metrics *measure(const simulation *rows) {
    const scoring all = {&rows->data, simulation_rows(rows), NULL};
    const answer_sheet sheet = scoring_sheet(&all, rows->answers);
    metrics *scores = NULL;
    assert_ok(metrics_new(&sheet, &scores, &error));
    return scores;
}

static double score(const simulation *rows, const float *weights) {
    return score_of(&(scoring){&rows->data, simulation_rows(rows), weights}, rows->answers);
}

static double balanced_score(const simulation *rows) {
    AUTO(topic_table) table = simulation_table(rows);
    AUTO_FREE float *weights = NULL;
    assert_ok(topic_table_weights(table, &weights, &error));
    return score(rows, weights);
}

static void labels_match_scikit_learn(void **state) {
    (void)state;
    static const struct {
        task_kind task;
        double precision, recall, f1, support, micro, macro, accuracy, balanced;
    } cases[] = {
        {TASK_SINGLE, 87.165775, 89.56044, 88.346883, 182, 87.666667, 87.059839, 87.666667,
         79.981912},
        {TASK_MULTI, 77.431907, 81.22449, 79.282869, 245, 78.910082, 78.418408, 45.666667,
         73.248565},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO_FREE simulation *rows = simulation_pattern(cases[i].task);
        AUTO(metrics) scores = measure(rows);
        assert_near(scores->per_label[1].precision, cases[i].precision, 1e-5);
        assert_near(scores->per_label[1].recall, cases[i].recall, 1e-5);
        assert_near(scores->per_label[1].f1, cases[i].f1, 1e-5);
        assert_int_equal(scores->per_label[1].support, cases[i].support);
        assert_near(scores->micro_f1, cases[i].micro, 1e-5);
        assert_near(scores->macro_f1, cases[i].macro, 1e-5);
        assert_near(scores->accuracy, cases[i].accuracy, 1e-5);
        assert_near(score(rows, NULL), cases[i].micro, 1e-5);
        assert_near(balanced_score(rows), cases[i].balanced, 1e-5);
    }
}

static void confusion_has_a_row_for_each_true_label(void **state) {
    (void)state;
    AUTO_FREE simulation *rows = simulation_pattern(TASK_SINGLE);
    AUTO(metrics) scores = measure(rows);
    const size_t last_row[] = {4, 3, 7, 38};
    assert_memory_equal(scores->confusion + 12, last_row, sizeof last_row);
}

static void ratings_match_scipy(void **state) {
    (void)state;
    AUTO_FREE simulation *rows = simulation_pattern(TASK_RATING);
    AUTO(metrics) scores = measure(rows);
    double mean_rmse = 0;
    for (int label = 0; label < 4; label++)
        mean_rmse += scores->per_label[label].rmse / 4;
    assert_near(mean_rmse, 0.16244234, 1e-7);
    assert_near(scores->per_label[3].r, 0.88176098, 1e-7);
    assert_near(score(rows, NULL), 100 * (1 - pow(scores->rmse, 2) / rows->data.variance), 1e-9);
    assert_true(isnan(scores->micro_f1));
}

static void no_constant_label_set_beats_the_best(void **state) {
    (void)state;
    enum { LABELS = 5, ROWS = 40 };
    rng random = rng_derive(1, "constant", 0);
    for (int trial = 0; trial < 30; trial++) {
        AUTO_FREE simulation *rows = simulation_new(TASK_MULTI, LABELS, 1);
        for (size_t row = 0; row < ROWS; row++)
            simulation_add(rows, 0);
        for (int label = 0; label < LABELS; label++) {
            const double share = pow(rng_uniform(&random), 2);
            for (int row = 0; row < ROWS; row++)
                rows->truth[row * LABELS + label] = rng_uniform(&random) < share;
        }
        double best = 0;
        for (int set = 0; set < 1 << LABELS; set++) {
            for (int at = 0; at < ROWS * LABELS; at++)
                rows->answers[at] = (float)(set >> at % LABELS & 1);
            best = fmax(best, score(rows, NULL));
        }
        const answer_sheet sheet = {TASK_MULTI, ROWS, LABELS, rows->truth, NULL, NULL};
        AUTO(metrics) constant = NULL;
        assert_ok(constant_metrics_new(&sheet, &constant, &error));
        assert_near(constant->micro_f1, best, 1e-9);
    }
}

/* Leaving a row out moves a score by minus its influence, to first order. */
static void influence_is_the_effect_of_one_row(void **state) {
    (void)state;
    for (task_kind task = TASK_SINGLE; task <= TASK_RATING; task++) {
        AUTO_FREE simulation *rows = simulation_pattern(task);
        double influence[MOST_ROWS] = {0};
        scoring test = {&rows->data, simulation_rows(rows), NULL};
        const double whole = score_with_influence(&test, rows->answers, 1, influence);
        test.rows.count--;
        const double effect = whole - score_of(&test, rows->answers);
        assert_true(effect != 0);
        assert_near(influence[test.rows.count], effect, 0.01 * fabs(effect));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_match_scikit_learn),
        cmocka_unit_test(confusion_has_a_row_for_each_true_label),
        cmocka_unit_test(ratings_match_scipy),
        cmocka_unit_test(no_constant_label_set_beats_the_best),
        cmocka_unit_test(influence_is_the_effect_of_one_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
