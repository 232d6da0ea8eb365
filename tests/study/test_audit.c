/* The audit's rules, each on one planted corpus. */
#include <omp.h>
#include <string.h>

#include "study/plant.h"
#include "support/workspace.h"

/* Of association, excess gap and reliance: F for found, - for valid but not found, ? for either. */
static void assert_verdicts(const json_t *result, const char *expected) {
    const char *const paths[] = {"association", "methods.baseline.excess_gap",
                                 "methods.baseline.reliance"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *ruling = json_string_value(member(member(result, paths[i]), "verdict"));
        const char got = g_str_equal(ruling, "found") ? 'F' : '-';
        if (g_str_equal(ruling, "invalid") || (expected[i] != '?' && expected[i] != got))
            fail_msg("%s: %s", paths[i], json_dumps(member(result, paths[i]), 0));
    }
}

static void a_visible_topic_unrelated_to_the_label_is_not_found(void **state) {
    (void)state;
    plant design = USUAL;
    design.dose = 0;
    json_auto_t *result = audit(design);
    assert_verdicts(result, "---");
    assert_true(number(result, "methods.baseline.excess_gap.value") < 3);
    assert_true(json_is_null(member(result, "methods.baseline.reliance.value")));
    assert_text(result, "methods.baseline.reliance.reason", "no_association");
}

static void a_gap_without_association_is_put_down_to_coverage(void **state) {
    (void)state;
    plant design = USUAL;
    design.dose = 0;
    design.own_signs = true;
    json_auto_t *result = audit(design);
    assert_true(number(result, "methods.baseline.excess_gap.low") > 10);
    assert_text(result, "methods.baseline.excess_gap.reason", "missing_coverage");
}

static void an_invisible_topic_makes_a_gap_that_the_control_explains(void **state) {
    (void)state;
    plant design = USUAL;
    design.topic_signal = 0;
    for (design.task = TASK_SINGLE; design.task <= TASK_RATING; design.task++) {
        json_auto_t *result = audit(design);
        assert_verdicts(result, "F--");
        assert_true(number(result, "methods.baseline.gap.low") > 0);
    }
}

static void clusters_of_label_signal_are_not_found(void **state) {
    (void)state;
    const plant design = {TASK_SINGLE, 800, 0, 5, 0, .discovered = true, .methods = "baseline"};
    json_auto_t *result = audit(design);
    assert_verdicts(result, "---");
    assert_true(number(result, "association.value") > 10);
    assert_true(number(result, "association.low") < 0);
    assert_text(result, "association.reason", "topics_are_labels");
}

static void a_light_plant_is_found_as_reliance(void **state) {
    (void)state;
    plant design = USUAL;
    design.dose = 0.15;
    json_auto_t *result = audit(design);
    assert_verdicts(result, "??F");
}

static void a_heavy_plant_is_found_in_every_task(void **state) {
    (void)state;
    plant design = USUAL;
    for (design.task = TASK_SINGLE; design.task <= TASK_RATING; design.task++) {
        json_auto_t *result = audit(design);
        const json_t *baseline = member(result, "methods.baseline");
        assert_verdicts(result, "FFF");
        assert_near(number(baseline, "in_topic") - number(baseline, "cross_topic"),
                    number(baseline, "gap.value"), 1e-4);
        assert_near(number(baseline, "gap.value") - number(baseline, "control_gap"),
                    number(baseline, "excess_gap.value"), 1e-4);
        assert_true(number(baseline, "against_topic") < number(baseline, "balanced"));
        assert_true(number(baseline, "balanced") < number(baseline, "plain"));
    }
}

static void a_heavy_plant_is_found_in_discovered_topics(void **state) {
    (void)state;
    const plant design = {TASK_SINGLE, 800, 0.5, 1.5, 8, .discovered = true, .methods = "baseline"};
    json_auto_t *result = audit(design);
    assert_verdicts(result, "F?F");
}

static void a_topic_that_fixes_the_label_does_not_clear_the_classifier(void **state) {
    (void)state;
    const plant design = {TASK_SINGLE, 400, 1, 0, 4, .methods = "baseline"};
    json_auto_t *result = audit(design);
    assert_true(number(result, "methods.baseline.plain") > 90);
    assert_text(result, "methods.baseline.reliance.verdict", "inconclusive");
    assert_text(result, "methods.baseline.reliance.reason", "inseparable");
}

static void topics_of_one_unit_each_clear_nothing(void **state) {
    (void)state;
    plant design = USUAL;
    design.rows = 400;
    settings options = settings_for(&design);
    options.reading.topic = "text";
    json_auto_t *result = json_object();
    assert_ok(try_audit(&design, &options, NULL, NULL, result, &error));
    assert_text(result, "association.reason", "topics_too_small");
    assert_text(result, "methods.baseline.reliance.reason", "topics_too_small");
}

static void a_gap_beside_reliance_is_not_put_down_to_coverage(void **state) {
    (void)state;
    plant design = USUAL;
    design.dose = 0.3;
    design.own_signs = true;
    settings options = settings_for(&design);
    options.margin = 12;
    json_auto_t *result = json_object();
    assert_ok(try_audit(&design, &options, NULL, NULL, result, &error));
    assert_text(result, "association.verdict", "negligible");
    assert_verdicts(result, "-FF");
}

static void thousands_of_copies_do_not_outweigh_the_rest(void **state) {
    (void)state;
    plant design = USUAL;
    design.copies = 5000;
    json_auto_t *result = audit(design);
    assert_verdicts(result, "FFF");
    assert_int_equal(number(result, "rows"), 7000);
    assert_int_equal(number(result, "plan.tested_rows"), 1999 + 2000 / 50);
}

static void a_classifier_that_learns_nothing_is_invalid(void **state) {
    (void)state;
    const plant design = {TASK_SINGLE, 400, 0.5, 0, 0, .methods = "baseline,grl"};
    json_auto_t *result = audit(design);
    assert_text(result, "association.verdict", "found");
    assert_text(result, "methods.baseline.reliance.verdict", "invalid");
    assert_text(result, "methods.baseline.excess_gap.reason", "no_better_than_constant");
    assert_text(result, "recommended", "baseline");
}

static void neither_row_order_nor_threads_change_the_result(void **state) {
    (void)state;
    plant design = {TASK_MULTI, 300, 0.5, 1.5, 8, .discovered = true, .methods = "grl"};
    const int threads = omp_get_max_threads();
    omp_set_num_threads(1);
    json_auto_t *first = audit(design);
    omp_set_num_threads(3);
    design.reversed = true;
    json_auto_t *second = audit(design);
    omp_set_num_threads(threads);
    assert_true(number(first, "plan.fits") > 6);
    assert_true(json_equal(first, second));
}

static double width_of(const json_t *result, const char *path) {
    return number(member(result, path), "high") - number(member(result, path), "low");
}

static void a_sample_serves_the_classifiers_and_widens_their_intervals(void **state) {
    (void)state;
    plant design = USUAL;
    json_auto_t *all = audit(design);
    design.sample = 500;
    json_auto_t *some = audit(design);
    design.reversed = true;
    json_auto_t *reversed = audit(design);
    assert_true(json_is_null(member(all, "sample")));
    assert_true(json_equal(some, reversed));
    assert_near(number(some, "sample.rows"), 500, 0);
    assert_near(number(some, "plan.tested_rows"), 500, 0);
    assert_non_null(
        strstr(json_string_value(json_array_get(member(some, "caveats"), 0)), "random 500"));
    const char *const of_all_rows[] = {"rows", "labels", "topics", "association"};
    for (size_t i = 0; i < COUNT_OF(of_all_rows); i++)
        assert_true(json_equal(member(all, of_all_rows[i]), member(some, of_all_rows[i])));
    assert_verdicts(some, "F?F");
    const char *reliance = "methods.baseline.reliance";
    assert_near(width_of(some, reliance) / width_of(all, reliance), 2, 0.5);
}

static void surplus_copies_take_no_places_in_a_sample(void **state) {
    (void)state;
    plant design = {TASK_RATING,       400,          0.5, 1.5, 8, 5000, .discovered = true,
                    .methods = "mask", .sample = 200};
    json_auto_t *result = audit(design);
    assert_true(number(result, "sample.distinct_texts") > 180);
    design.sample = 10;
    const settings options = settings_for(&design);
    assert_fails(try_audit(&design, &options, NULL, NULL, result, &error), EMO_BAD_INPUT,
                 "larger --sample");
}

static size_t stored_fits(void) {
    g_autoptr(GDir) listing = g_dir_open("out/fits", 0, NULL);
    size_t count = 0;
    while (listing && g_dir_read_name(listing))
        count++;
    return count;
}

static bool stop_half_way(void *user, const char *stage, double done, double total) {
    (void)user;
    return !g_str_equal(stage, "Training classifiers") || done < total / 2;
}

static bool collect_notes(void *user, const char *stage, double done, double total) {
    (void)done;
    if (total == 0)
        g_string_append(user, stage);
    return true;
}

static void assert_resumes(const plant *design, const settings *options, const json_t *expected,
                           const char *note) {
    g_autoptr(GString) notes = g_string_new(NULL);
    json_auto_t *result = json_object();
    assert_ok(try_audit(design, options, "out", &(progress){collect_notes, notes}, result, &error));
    if (!strstr(notes->str, note))
        fail_msg("\"%s\" lacks \"%s\"", notes->str, note);
    assert_true(!expected || json_equal(result, expected));
}

static void damage_two_fits(void) {
    g_autoptr(GDir) listing = g_dir_open("out/fits", 0, NULL);
    for (size_t cut = 0; cut < 2; cut++) {
        g_autofree char *path = g_build_filename("out/fits", g_dir_read_name(listing), NULL);
        g_autofree char *bytes = NULL;
        gsize size = 0;
        assert_true(g_file_get_contents(path, &bytes, &size, NULL));
        bytes[size - 1] ^= 1;
        workspace_write_bytes(path, bytes, size - cut);
    }
}

static void a_rerun_resumes_and_takes_no_stale_or_damaged_fit(void **state) {
    (void)state;
    plant design = USUAL;
    design.rows = 300;
    settings options = settings_for(&design);
    json_auto_t *whole = audit(design), *stopped = json_object();
    assert_fails(
        try_audit(&design, &options, "out", &(progress){stop_half_way, NULL}, stopped, &error),
        EMO_INTERRUPTED, "interrupted");
    assert_in_range(stored_fits(), 1, 26);
    assert_resumes(&design, &options, whole, "an earlier run finished");

    damage_two_fits();
    assert_resumes(&design, &options, whole, "an earlier run finished 25");
    options.margin = 3;
    assert_resumes(&design, &options, NULL, "an earlier run finished 27");

    options.epochs = 3;
    assert_resumes(&design, &options, NULL, "The plan has 27 fits.");
    options.seed++;
    assert_resumes(&design, &options, NULL, "The plan has 27 fits.");
    design.topic_signal++;
    assert_resumes(&design, &options, NULL, "The plan has 27 fits.");
    assert_int_equal(stored_fits(), 4 * 27);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_visible_topic_unrelated_to_the_label_is_not_found),
        cmocka_unit_test(a_gap_without_association_is_put_down_to_coverage),
        cmocka_unit_test(an_invisible_topic_makes_a_gap_that_the_control_explains),
        cmocka_unit_test(clusters_of_label_signal_are_not_found),
        cmocka_unit_test(a_light_plant_is_found_as_reliance),
        cmocka_unit_test(a_heavy_plant_is_found_in_every_task),
        cmocka_unit_test(a_heavy_plant_is_found_in_discovered_topics),
        cmocka_unit_test(a_topic_that_fixes_the_label_does_not_clear_the_classifier),
        cmocka_unit_test(topics_of_one_unit_each_clear_nothing),
        cmocka_unit_test(a_gap_beside_reliance_is_not_put_down_to_coverage),
        cmocka_unit_test(thousands_of_copies_do_not_outweigh_the_rest),
        cmocka_unit_test(a_classifier_that_learns_nothing_is_invalid),
        cmocka_unit_test(a_sample_serves_the_classifiers_and_widens_their_intervals),
        cmocka_unit_test(surplus_copies_take_no_places_in_a_sample),
        cmocka_unit_test(neither_row_order_nor_threads_change_the_result),
        cmocka_unit_test(a_rerun_resumes_and_takes_no_stale_or_damaged_fit),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
