/* bench/calibration.py in small: over many draws, are the verdicts and the intervals right? The
 * bounds leave room for chance, since the last bits of a fit differ between processors. */
#include <math.h>

#include "study/audit/audit_plan.h"
#include "study/plant.h"
#include "support/workspace.h"

enum { ASSOCIATION, EXCESS_GAP, RELIANCE, FINDINGS };
enum { DRAWS = 10, MOST_FALSE_ALARMS = 3, MOST_MISSES = 5 };

static const char *const PATHS[FINDINGS] = {"association", "methods.baseline.excess_gap",
                                            "methods.baseline.reliance"};

typedef struct tally {
    int found[FINDINGS];
    int intervals[FINDINGS], misses[FINDINGS]; /* of the mean over draws */
} tally;

static void count_misses(json_t *const *results, int which, tally *counts) {
    double sum = 0, count = 0;
    for (int draw = 0; draw < DRAWS; draw++) {
        const json_t *value = member(member(results[draw], PATHS[which]), "value");
        sum += json_number_value(value);
        count += json_is_number(value);
    }
    for (int draw = 0; count > 1 && draw < DRAWS; draw++) {
        const json_t *judged = member(results[draw], PATHS[which]);
        if (json_is_null(member(judged, "value")))
            continue;
        const double value = number(judged, "value");
        const double distance = fabs(value - sum / count) * sqrt(count / (count - 1));
        counts->intervals[which]++;
        counts->misses[which] += distance > number(judged, "high") - value;
    }
}

static void add_draws(plant design, int held_out, tally *counts) {
    json_t *results[DRAWS];
    for (int draw = 0; draw < DRAWS; draw++) {
        design.draw = DRAWS * (int)design.task + draw;
        settings options = settings_for(&design);
        options.held_out = held_out;
        results[draw] = json_object();
        assert_ok(try_audit(&design, &options, NULL, NULL, results[draw], &error));
        for (int which = 0; which < FINDINGS; which++) {
            const json_t *ruling = member(member(results[draw], PATHS[which]), "verdict");
            assert_string_not_equal(json_string_value(ruling), "invalid");
            counts->found[which] += g_str_equal(json_string_value(ruling), "found");
        }
    }
    for (int which = 0; which < FINDINGS; which++)
        count_misses(results, which, counts);
    for (int draw = 0; draw < DRAWS; draw++)
        json_decref(results[draw]);
}

static tally over_all_tasks(plant design) {
    tally counts = {0};
    for (design.task = TASK_SINGLE; design.task <= TASK_RATING; design.task++)
        add_draws(design, MOST_HELD_OUT, &counts);
    return counts;
}

static void assert_null_holds(const tally *counts, int which) {
    assert_in_range(counts->found[which], 0, MOST_FALSE_ALARMS);
    assert_in_range(counts->misses[which], 0, MOST_MISSES);
}

static void topics_unrelated_to_the_labels_are_seldom_found(void **state) {
    (void)state;
    const tally counts = over_all_tasks((plant){TASK_SINGLE, 300, 0, 3, 4, .methods = "baseline"});
    for (int which = 0; which < FINDINGS; which++)
        assert_null_holds(&counts, which);
    assert_int_equal(counts.intervals[EXCESS_GAP], 3 * DRAWS);
}

static void invisible_topics_are_seldom_put_down_to_the_classifier(void **state) {
    (void)state;
    const tally counts =
        over_all_tasks((plant){TASK_SINGLE, 300, 0.7, 3, 0, .methods = "baseline"});
    assert_int_equal(counts.found[ASSOCIATION], 3 * DRAWS);
    assert_in_range(counts.misses[ASSOCIATION], 0, MOST_MISSES);
    assert_null_holds(&counts, EXCESS_GAP);
    assert_null_holds(&counts, RELIANCE);
    assert_int_equal(counts.intervals[RELIANCE], 3 * DRAWS);
}

static void clusters_of_labels_are_seldom_found(void **state) {
    (void)state;
    tally counts = {0};
    add_draws((plant){TASK_SINGLE, 300, 0, 3, 0, .discovered = true, .methods = "baseline"}, 0,
              &counts);
    assert_in_range(counts.found[ASSOCIATION] + counts.found[RELIANCE], 0, 1);
    assert_in_range(counts.misses[ASSOCIATION] + counts.misses[RELIANCE], 0, 3);
    assert_true(counts.intervals[RELIANCE] > DRAWS / 2);
}

static void a_faint_plant_is_nearly_always_found(void **state) {
    (void)state;
    tally counts = {0};
    add_draws((plant){TASK_SINGLE, 990, 0.25, 1.5, 4, .methods = "baseline"}, 0, &counts);
    assert_in_range(counts.found[RELIANCE], DRAWS - 1, DRAWS);
    assert_in_range(counts.misses[RELIANCE], 0, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(topics_unrelated_to_the_labels_are_seldom_found),
        cmocka_unit_test(invisible_topics_are_seldom_put_down_to_the_classifier),
        cmocka_unit_test(clusters_of_labels_are_seldom_found),
        cmocka_unit_test(a_faint_plant_is_nearly_always_found),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
