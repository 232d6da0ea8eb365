/* The audit as a user meets it, with the tiny encoder: whole runs, odd corpora, and a kill. */
#include "base/random.h"
#include "cli/command.h"

#define TINY "--encoder " SOURCE_DIR "/tests/data/tiny-encoder "
#define AUDIT "emotopic audit --text text --label label " TINY

static const char *const FEELINGS[] = {"happy", "afraid", "angry"};
static const char *const PLACES[] = {"school teacher", "hospital doctor", "road car"};

/* Rows of `labels` labels in `topics` topics, then the lines of `extra`. */
static void write_events(const char *path, int rows, size_t labels, size_t topics,
                         const char *extra) {
    rng random = rng_derive(1, "events", 0);
    g_autoptr(GString) file = g_string_new("text,label,place\n");
    for (int row = 0; row < rows; row++) {
        const size_t label = rng_below(&random, labels);
        const size_t topic = (rng_uniform(&random) < 0.5 ? label : rng_below(&random, 3)) % topics;
        g_string_append_printf(file, "%s and %s at the %s %d,%s,place %zu\n", FEELINGS[label],
                               FEELINGS[label], PLACES[topic], row, FEELINGS[label], topic);
    }
    workspace_write(path, g_string_append(file, extra)->str);
}

static json_t *method_part(const json_t *result, const char *method, const char *name) {
    return json_object_get(json_object_get(json_object_get(result, "methods"), method), name);
}

static void an_audit_writes_its_result_and_its_report(void **state) {
    (void)state;
    write_events("events.csv", 150, 3, 3, "a label of its own,bored,place 0\n,happy,place 1\n");
    g_auto(printed) first = shell(0, AUDIT "events.csv --topic place -o whole");
    assert_contains(first.err, "The plan has 105 fits.");
    assert_contains(first.out, "whole/report.html");

    json_auto_t *printed_result = shell_json(AUDIT "events.csv --topic place -o whole --json");
    json_auto_t *result = shell_json("test -s whole/report.html && cat whole/result.json");
    assert_true(json_equal(result, printed_result));
    assert_int_equal(json_integer_value(json_object_get(result, "dropped")), 1);
    assert_true(json_array_size(method_part(result, "mask", "masked_words")) >= 6);
    assert_true(json_is_real(method_part(result, "grl", "adversary_accuracy")));
    assert_true(json_number_value(method_part(result, "baseline", "plain")) > 80);
    const json_t *caveat = json_array_get(json_object_get(result, "caveats"), 0);
    assert_contains(json_string_value(caveat), "Labels with fewer than 10 rows (1 of 4)");
}

static void fine_tuning_runs_one_split_of_every_method(void **state) {
    (void)state;
    write_events("events.csv", 60, 3, 2, "");
    g_auto(printed) run = shell(
        0, AUDIT
        "events.csv --topic place -o tuned --classifier finetune --epochs 1 --methods mask,grl "
        "--topic-encoder " SOURCE_DIR "/tests/data/tiny-encoder");
    assert_contains(run.err, "The plan has 15 fits.");
    assert_contains(run.err, "Estimated time for 15 fits");
    json_auto_t *result = shell_json("cat tuned/result.json");
    assert_in_range(
        json_integer_value(json_object_get(json_object_get(result, "plan"), "tested_rows")), 19,
        21);
    assert_true(json_is_real(method_part(result, "grl", "adversary_accuracy")));
    assert_true(json_is_real(method_part(result, "mask", "cross_topic")));
}

static void too_few_topics_give_a_smaller_result(void **state) {
    (void)state;
    write_events("one.csv", 60, 3, 1, "");
    const char *const scripts[] = {AUDIT "one.csv -o one --json --topic place",
                                   AUDIT "one.csv -o none --json --min-topic-size 50"};
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        json_auto_t *result = shell_json(scripts[i]);
        const json_t *gap = method_part(result, "baseline", "excess_gap");
        assert_string_equal(json_string_value(json_object_get(gap, "reason")), "too_few_topics");
        assert_true(json_is_null(json_object_get(json_object_get(result, "association"), "value")));
        assert_true(json_number_value(method_part(result, "baseline", "plain")) > 60);
    }
}

static void a_rating_that_never_varies_costs_no_points(void **state) {
    (void)state;
    g_autoptr(GString) file = g_string_new("text,place,level,flat\n");
    for (int row = 0; row < 60; row++)
        g_string_append_printf(file, "%s %d,here,%d.5,3\n", FEELINGS[row % 3], row, row % 3);
    workspace_write("ratings.csv", file->str);
    json_auto_t *result = shell_json("emotopic audit ratings.csv -o ratings --json --text text "
                                     "--label level,flat --topic place --methods baseline " TINY);
    const json_t *ratings = method_part(result, "baseline", "per_label");
    const double rmse = json_number_value(json_object_get(json_array_get(ratings, 0), "rmse"));
    assert_near(json_number_value(method_part(result, "baseline", "plain")),
                100 * (1 - rmse * rmse / (2.0 / 3)), 1e-3);
}

static void the_result_says_when_feelings_could_not_be_recognised(void **state) {
    (void)state;
    g_autoptr(GString) file = g_string_new("text,label\n");
    for (int row = 0; row < 60; row++)
        g_string_append_printf(file, "Ich war nicht mit dem Hund und %s %s %d,%s\n",
                               PLACES[row % 2], FEELINGS[row % 3], row, FEELINGS[row % 3]);
    workspace_write("german.csv", file->str);
    g_auto(printed) run =
        shell(0, AUDIT "german.csv -o german --methods baseline --epochs 1 --json");
    assert_contains(run.out, "Most texts do not read as English");
}

static void what_cannot_be_audited_is_refused(void **state) {
    (void)state;
    write_events("five.csv", 5, 3, 3, "");
    write_events("same.csv", 60, 1, 3, "");
    write_events("events.csv", 60, 3, 3, "");
    static const char *const cases[][2] = {
        {AUDIT "five.csv -o refused", "at least 20 different texts"},
        {AUDIT "same.csv -o refused", "every row has the same label"},
        {AUDIT "events.csv -o refused --group place", "at least 20 groups"},
        {"awk '{print $0 \",\" (NR == 1 ? \"who\" : NR < 25 ? NR : 0)}' events.csv > lopsided.csv "
         "&& " AUDIT "lopsided.csv -o refused --group who",
         "37 of the 60 different texts are in one group"},
        {AUDIT "events.csv -o refused --methods mask,magic", "no method \"magic\""},
        {AUDIT "events.csv -o refused --validation-share 0", "--validation-share above 0"},
        {"mkdir mine && echo 1 > mine/result.json && " AUDIT "events.csv -o mine", "mine"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(printed) refusal = shell(2, cases[i][0]);
        assert_contains(refusal.err, cases[i][1]);
    }
    g_auto(printed) left = shell(0, "test ! -e refused && cat mine/*");
    assert_string_equal(left.out, "1\n");
}

static void a_killed_audit_resumes_to_the_same_result(void **state) {
    (void)state;
    write_events("events.csv", 150, 3, 3, "");
#define LONG AUDIT "events.csv --topic place --threads 1 --controls 2 -o "
    g_auto(printed) resumed =
        shell(0, LONG "killed -q & until ls killed/fits/*.fit || ! kill -0 $!; do :; done; "
                      "kill -9 $!; wait; " LONG "killed && " LONG
                      "unbroken -q && cmp killed/result.json unbroken/result.json");
    assert_contains(resumed.err, "an earlier run finished");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_audit_writes_its_result_and_its_report),
        cmocka_unit_test(fine_tuning_runs_one_split_of_every_method),
        cmocka_unit_test(too_few_topics_give_a_smaller_result),
        cmocka_unit_test(a_rating_that_never_varies_costs_no_points),
        cmocka_unit_test(the_result_says_when_feelings_could_not_be_recognised),
        cmocka_unit_test(what_cannot_be_audited_is_refused),
        cmocka_unit_test(a_killed_audit_resumes_to_the_same_result),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
