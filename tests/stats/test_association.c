#include <math.h>
#include <string.h>

#include "stats/association.h"
#include "stats/shuffle.h"
#include "stats/significance.h"
#include "stats/simulation.h"

static association measure(const simulation *rows, bool *significant) {
    AUTO(topic_table) table = simulation_table(rows);
    association found;
    assert_ok(association_measure(table, 1, NULL, &found, significant, &error));
    return found;
}

/* Wegge, Topic Bias in Emotion Classification, Table 16: anger, disgust, fear, joy, sadness and
 * shame among the outliers and in each of ten topics. */
static void the_thesis_table_gives_its_npmi(void **state) {
    (void)state;
    enum { FEAR_TOPIC = 8, FEAR = 2, THEFT_TOPIC = 9, SHAME = 5 };
    static const int counts[11][6] = {
        {414, 423, 254, 281, 248, 792}, {228, 108, 28, 318, 226, 303}, {59, 37, 129, 362, 98, 146},
        {20, 30, 71, 73, 398, 49},      {127, 47, 14, 8, 30, 399},     {74, 55, 20, 23, 17, 209},
        {21, 146, 83, 7, 50, 23},       {26, 192, 24, 1, 4, 79},       {51, 28, 148, 5, 8, 85},
        {4, 3, 293, 5, 9, 9},           {72, 27, 31, 11, 8, 95}};
    AUTO_FREE simulation *rows = simulation_new(TASK_SINGLE, 6, 10);
    for (int topic = -1; topic < 10; topic++)
        for (size_t label = 0; label < 6; label++)
            for (int i = 0; i < counts[topic + 1][label]; i++)
                simulation_add_single(rows, topic, label, 0);
    AUTO(topic_table) table = simulation_table(rows);
    assert_int_equal(rows->data.rows, 7666);
    assert_near(topic_table_npmi(table, FEAR_TOPIC, FEAR), 0.601, 0.0005);

    bool significant[60];
    assert_near(measure(rows, significant).p, 0.001, 1e-12);
    assert_true(significant[FEAR_TOPIC * 6 + FEAR]);
    assert_true(significant[FEAR_TOPIC * 6 + SHAME]);
    assert_false(significant[THEFT_TOPIC * 6 + FEAR]);
}

/* The expected values of the next two tests are those that reference.py prints. */
static void explained_entropy_matches_scikit_learn(void **state) {
    (void)state;
    const double expected[] = {
        [TASK_SINGLE] = 12.000824, [TASK_MULTI] = 4.607514, [TASK_RATING] = 4.607514};
    for (task_kind task = TASK_SINGLE; task <= TASK_RATING; task++) {
        AUTO_FREE simulation *rows = simulation_pattern(task);
        assert_near(measure(rows, NULL).explained.value, expected[task], 0.03);
    }
}

/* Every row's lift is 1, so the rows alone would give an interval of no width, below 0. */
static void an_even_table_has_the_interval_of_chance(void **state) {
    (void)state;
    AUTO_FREE simulation *rows = simulation_new(TASK_SINGLE, 3, 3);
    for (int row = 0; row < 900; row++)
        simulation_add_single(rows, row % 3, row / 3 % 3, 0);
    /* Twice the rows times the mutual information is chi-squared with 4 degrees of freedom. */
    const double unit = 100 / (2 * 900 * log(3));
    const estimate found = measure(rows, NULL).explained;
    assert_near(found.value, -4 * unit, 0.3 * unit);
    assert_near(found.radius, 1.96 * sqrt(8) * unit, 0.6 * unit);
}

/* Two even topics are counted. A third holds one label alone, and raises the share from 0. */
static void a_topic_that_could_have_been_counted_widens_the_interval(void **state) {
    (void)state;
    AUTO_FREE simulation *rows = simulation_new(TASK_SINGLE, 2, 3);
    for (int row = 0; row < 300; row++)
        simulation_add_single(rows, row / 100, row < 200 ? row % 2 : 0, 0);
    AUTO(topic_table) all = simulation_table(rows);
    for (int row = 200; row < 300; row++)
        rows->topics[row] = -1;
    AUTO(topic_table) counted = simulation_table(rows);

    const double entropy = log(3) - 2 * log(2) / 3, share = 100 * (1 - 2 * log(2) / 3 / entropy);
    double radius;
    assert_ok(association_sorting_radius(counted, all, 0.1, &radius, &error));
    assert_near(radius, 1.96 * 0.3 * share, 0.001);
    assert_ok(association_sorting_radius(all, all, 0.1, &radius, &error));
    assert_near(radius, 0, 0);
}

static void cells_are_tested_exactly_and_corrected(void **state) {
    (void)state;
    assert_near(fisher_p(12, 40, 30, 200), 0.0100359986, 1e-9);
    assert_near(fisher_p(1, 40, 30, 200), 0.0136330553, 1e-9);
    assert_near(fisher_p(0, 40, 0, 200), 1, 0);

    /* The second smallest misses its own bound, and is carried by the third. */
    const double p[] = {0.9, 0.029, 0.001, 0.045, 0.025};
    const bool expected[] = {false, true, true, false, true};
    bool marks[5];
    assert_ok(mark_discoveries(p, 5, 0.05, marks, &error));
    assert_memory_equal(marks, expected, sizeof marks);
}

/* Threads of 1 to 16 rows that each keep to one topic and one label, drawn independently. */
static simulation *threads(uint64_t seed) {
    rng random = rng_derive(seed, "threads", 0);
    simulation *rows = simulation_new(TASK_SINGLE, 3, 4);
    for (int32_t unit = 0; unit < 50; unit++) {
        const int32_t topic = (int32_t)rng_below(&random, 4);
        const size_t label = rng_below(&random, 3);
        for (size_t size = 1 + rng_below(&random, 16); size > 0; size--)
            rows->units[simulation_add_single(rows, topic, label, 0)] = unit;
    }
    rows->data.unit_count = 50;
    return rows;
}

static void rows_of_one_unit_are_one_piece_of_evidence(void **state) {
    (void)state;
    enum { TRIALS = 20 };
    int alarms = 0, marked = 0, alarms_without_units = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        AUTO_FREE simulation *rows = threads(seed);
        bool significant[12];
        alarms += measure(rows, significant).p <= 0.05;
        marked += memchr(significant, true, sizeof significant) != NULL;
        memcpy(rows->units, rows->all, sizeof rows->units);
        rows->data.unit_count = rows->data.rows;
        alarms_without_units += measure(rows, NULL).p <= 0.05;
    }
    assert_in_range(alarms, 0, 3);
    assert_in_range(marked, 0, 3);
    assert_int_equal(alarms_without_units, TRIALS);
}

static void one_topic_has_no_association(void **state) {
    (void)state;
    AUTO_FREE simulation *rows = simulation_new(TASK_SINGLE, 2, 2);
    for (size_t row = 0; row < 20; row++)
        simulation_add_single(rows, row < 10 ? 0 : -1, row % 2, 0);
    assert_true(isnan(measure(rows, NULL).explained.value));
}

static void the_control_keeps_each_topics_size_and_label_mix(void **state) {
    (void)state;
    for (task_kind task = TASK_SINGLE; task <= TASK_RATING; task++) {
        AUTO_FREE simulation *rows = simulation_pattern(task);
        rows->topics[7] = -1;
        AUTO(topic_table) real = simulation_table(rows);
        assert_ok(shuffle_within_labels(real, rng_derive(1, "", 0), rows->topics, &error));
        AUTO(topic_table) control = simulation_table(rows);

        assert_int_equal(rows->topics[7], -1);
        assert_memory_equal(real->sizes, control->sizes, 3 * sizeof *real->sizes);
        size_t moved = 0;
        for (size_t row = 0; row < rows->data.rows; row++)
            moved += real->row_topics[row] != control->row_topics[row];
        assert_true(moved > rows->data.rows / 3);
        double kept = 0, whole = 0;
        for (size_t cell = 0; cell < 12; cell++) {
            kept += control->leanings[cell] * real->leanings[cell];
            whole += real->leanings[cell] * real->leanings[cell];
        }
        assert_near(kept / whole, 1, task == TASK_SINGLE ? 1e-12 : 0.03);
    }
}

static void the_control_keeps_copies_together(void **state) {
    (void)state;
    enum { TEXTS = 300, LABELS = 3, TOPICS = 4 };
    rng random = rng_derive(1, "copies", 0);
    AUTO_FREE simulation *rows = simulation_new(TASK_SINGLE, LABELS, TOPICS);
    for (int32_t text = 0; text < TEXTS; text++) {
        const int32_t topic = (int32_t)rng_below(&random, TOPICS);
        for (size_t copies = 1 + rng_below(&random, 5); copies > 0; copies--)
            rows->units[simulation_add_single(rows, topic, text % LABELS, 0)] = text;
    }
    AUTO(topic_table) real = simulation_table(rows);
    assert_ok(shuffle_within_labels(real, random, rows->topics, &error));
    AUTO(topic_table) control = simulation_table(rows);
    assert_memory_equal(real->counts, control->counts, sizeof *real->counts * TOPICS * LABELS);

    size_t breaks = 0, moved = 0;
    for (size_t row = 1; row < rows->data.rows; row++) {
        const bool copy = rows->units[row] == rows->units[row - 1];
        breaks += copy && rows->topics[row] != rows->topics[row - 1];
        moved += rows->topics[row] != real->row_topics[row];
    }
    assert_in_range(breaks, 0, LABELS * (TOPICS - 1));
    assert_true(moved > rows->data.rows / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_thesis_table_gives_its_npmi),
        cmocka_unit_test(explained_entropy_matches_scikit_learn),
        cmocka_unit_test(an_even_table_has_the_interval_of_chance),
        cmocka_unit_test(a_topic_that_could_have_been_counted_widens_the_interval),
        cmocka_unit_test(cells_are_tested_exactly_and_corrected),
        cmocka_unit_test(rows_of_one_unit_are_one_piece_of_evidence),
        cmocka_unit_test(one_topic_has_no_association),
        cmocka_unit_test(the_control_keeps_each_topics_size_and_label_mix),
        cmocka_unit_test(the_control_keeps_copies_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
