#include <math.h>

#include "stats/gap.h"
#include "stats/reliance.h"
#include "stats/simulation.h"

static estimate reliance_of(const simulation *rows, estimate *by_label) {
    AUTO(topic_table) table = simulation_table(rows);
    estimate overall;
    assert_ok(
        reliance_measure(table, simulation_rows(rows), rows->answers, &overall, by_label, &error));
    return overall;
}

/* The expected values are those that reference.py prints. */
static void reliance_matches_numpy(void **state) {
    (void)state;
    const estimate expected[] = {[TASK_SINGLE] = {23.7367947, 5.9344200},
                                 [TASK_MULTI] = {17.7449637, 2.7638204},
                                 [TASK_RATING] = {3.8106690, 1.2 * 0.3674220}};
    for (task_kind task = TASK_SINGLE; task <= TASK_RATING; task++) {
        AUTO_FREE simulation *rows = simulation_pattern(task);
        const estimate found = reliance_of(rows, NULL);
        assert_near(found.value, expected[task].value, 1e-6);
        assert_near(found.radius, expected[task].radius, 1e-6);
    }
}

/* A model that is right 60% of the time, and otherwise names its topic's label `lean` of the time.
 * Each row is there `copies` times. */
static simulation *leaning_model(uint64_t seed, double lean, int copies) {
    rng random = rng_derive(seed, "leaning", 0);
    simulation *rows = simulation_new(TASK_SINGLE, 3, 3);
    for (int32_t unit = 0; unit < 1000; unit++) {
        const size_t label = rng_below(&random, 3);
        const size_t topic = rng_uniform(&random) < 0.4 ? label : rng_below(&random, 3);
        const size_t guess = rng_uniform(&random) < lean ? topic : rng_below(&random, 3);
        const size_t answer = rng_uniform(&random) < 0.6 ? label : guess;
        for (int copy = 0; copy < copies; copy++)
            rows->units[simulation_add_single(rows, (int32_t)topic, label, answer)] = unit;
    }
    rows->data.unit_count = 1000;
    return rows;
}

static void reliance_intervals_cover_the_truth(void **state) {
    (void)state;
    enum { TRIALS = 100 };
    /* Given the label, the one-hot topic has a variance of 2/3 (1 - 0.4²); the answer follows it by
     * 0.4 lean, the leaning by 0.4; and half the leaning's absolute sum is 0.4 × 2/3. */
    const double lean = 0.5, truth = 100 * 0.4 * lean * (1 - 0.4 * 0.4);
    int covered = 0, covered_zero = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        AUTO_FREE simulation *leaning = leaning_model(seed, lean, 1);
        AUTO_FREE simulation *blind = leaning_model(seed, 0, 1);
        const estimate some = reliance_of(leaning, NULL), none = reliance_of(blind, NULL);
        covered += fabs(some.value - truth) <= some.radius;
        covered_zero += fabs(none.value) <= none.radius;
    }
    assert_in_range(covered, 90, TRIALS);
    assert_in_range(covered_zero, 90, TRIALS);
}

static void copies_do_not_narrow_an_interval(void **state) {
    (void)state;
    AUTO_FREE simulation *once = leaning_model(1, 0.5, 1);
    AUTO_FREE simulation *often = leaning_model(1, 0.5, 5);
    estimate by_label[3];
    const estimate overall = reliance_of(often, by_label);
    assert_near(overall.radius, reliance_of(once, NULL).radius, 1e-9);
    assert_near((by_label[0].value + by_label[1].value + by_label[2].value) / 3, overall.value,
                0.5);
}

static void reliance_sees_what_the_label_leaves_of_the_topic(void **state) {
    (void)state;
    AUTO_FREE simulation *rows = leaning_model(1, 0, 1);
    AUTO(topic_table) table = simulation_table(rows);
    double share;
    assert_ok(reliance_visible_share(table, simulation_rows(rows), &share, &error));
    assert_near(share, 1 - 0.4 * 0.4, 0.04);
}

/* The model is blind to the topic, so all its reliance comes from the labels that are redrawn. */
static void the_noise_behind_a_false_reliance_is_recovered(void **state) {
    (void)state;
    for (int tenths = 0; tenths <= 4; tenths += 2) {
        rng random = rng_derive(1, "noise", tenths);
        AUTO_FREE simulation *rows = simulation_new(TASK_SINGLE, 3, 3);
        for (int row = 0; row < MOST_ROWS; row++) {
            size_t copies[3]; /* of the right label: the topic, the label given and the answer */
            const size_t right = rng_below(&random, 3);
            const double kept[] = {0.6, 1 - tenths / 10.0, 0.8};
            for (size_t i = 0; i < COUNT_OF(copies); i++)
                copies[i] = rng_uniform(&random) < kept[i] ? right : rng_below(&random, 3);
            simulation_add_single(rows, (int32_t)copies[0], copies[1], copies[2]);
        }
        AUTO(topic_table) table = simulation_table(rows);
        double share;
        assert_ok(
            reliance_noise_share(table, simulation_rows(rows), rows->answers, &share, &error));
        assert_near(share, tenths / 10.0, 0.03);
        assert_true(tenths == 0 || reliance_of(rows, NULL).value > 10);
    }
}

/* Each model gets the first `wrong` of its held-out topic's 100 rows wrong, and all others right.
 */
static gap_matrix *matrix_with_gaps(simulation *rows, const size_t *wrong, const bool *counted) {
    gap_matrix *matrix = NULL;
    assert_ok(gap_matrix_new(&rows->data, rows->topics, 3, counted, &matrix, &error));
    for (size_t held_out = 0; held_out < 3; held_out++) {
        for (size_t row = 0; row < 300; row++) {
            const bool errs = row / 100 == held_out && row % 100 < wrong[held_out];
            rows->answers[2 * row] = !errs;
            rows->answers[2 * row + 1] = errs;
        }
        assert_ok(gap_matrix_fill(matrix, held_out, rows->answers, &error));
    }
    return matrix;
}

static void the_gap_is_a_mean_over_counted_topics(void **state) {
    (void)state;
    AUTO_FREE simulation *rows = simulation_new(TASK_SINGLE, 2, 3);
    for (int32_t row = 0; row < 300; row++)
        simulation_add_single(rows, row / 100, 0, 0);
    const bool counted[] = {true, true, false};
    AUTO(gap_matrix) real = matrix_with_gaps(rows, (size_t[]){10, 30, 80}, counted);
    AUTO(gap_matrix) control = matrix_with_gaps(rows, (size_t[]){10, 0, 0}, counted);
    assert_near(gap_mean(real, real->scores, counted).in_topic, 100, 1e-9);
    assert_near(gap_mean(real, real->scores, NULL).cross_topic, 60, 1e-9);

    estimate gap, excess;
    assert_ok(gap_beyond_controls(real, NULL, 0, &gap, &error));
    assert_ok(gap_beyond_controls(real, &control, 1, &excess, &error));
    assert_near(gap.value, 20, 1e-9);
    assert_near(gap.radius, 1.96 * 1.3 * 100 * sqrt((0.1 * 0.9 + 0.3 * 0.7) / 99) / 2, 0.07);
    assert_near(excess.value, 15, 1e-9);
    /* Paired: the first topic's errors are the control's too, and cancel. */
    assert_near(excess.radius, 1.96 * 1.3 * 100 * sqrt(0.3 * 0.7 / 99) / 2, 0.12);
}

static void few_units_widen_the_interval(void **state) {
    (void)state;
    const double influence[] = {1, -1, 1, -2, 1};
    assert_near(interval_radius(influence, 5), 2.776445 * sqrt(8 * 5 / 4.0), 0.01);
}

static void verdicts_follow_the_interval_and_the_margin(void **state) {
    (void)state;
    static const struct {
        estimate measured;
        verdict verdict;
        verdict_reason reason;
    } cases[] = {
        {{2, 1.9}, VERDICT_FOUND, REASON_NONE},
        {{1, 0.5}, VERDICT_NEGLIGIBLE, REASON_NONE},
        {{-0.5, 1.4}, VERDICT_NEGLIGIBLE, REASON_NONE},
        {{1.9, 0.5}, VERDICT_INCONCLUSIVE, REASON_WIDE_INTERVAL},
        {{3, 3.5}, VERDICT_INCONCLUSIVE, REASON_WIDE_INTERVAL},
        {{-1, 1.5}, VERDICT_INCONCLUSIVE, REASON_WIDE_INTERVAL},
        {{-4, 1}, VERDICT_INCONCLUSIVE, REASON_REVERSED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const finding judged = finding_judge(cases[i].measured, 2, 1000);
        assert_int_equal(judged.verdict, cases[i].verdict);
        assert_int_equal(judged.reason, cases[i].reason);
        assert_int_equal(isnan(judged.more_rows) != 0, cases[i].reason != REASON_WIDE_INTERVAL);
    }
    assert_near(finding_judge((estimate){3, 6}, 2, 1000).more_rows, 3000, 0);
    assert_near(finding_judge((estimate){1, 3}, 2, 1000).more_rows, 8000, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reliance_matches_numpy),
        cmocka_unit_test(reliance_intervals_cover_the_truth),
        cmocka_unit_test(copies_do_not_narrow_an_interval),
        cmocka_unit_test(reliance_sees_what_the_label_leaves_of_the_topic),
        cmocka_unit_test(the_noise_behind_a_false_reliance_is_recovered),
        cmocka_unit_test(the_gap_is_a_mean_over_counted_topics),
        cmocka_unit_test(few_units_widen_the_interval),
        cmocka_unit_test(verdicts_follow_the_interval_and_the_margin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
