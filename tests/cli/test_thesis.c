/* The thesis's recipe, its sweep and its tables, as a user meets them. */
#include "cli/events.h"

#define AUDIT "emotopic audit events.csv --label label --topic place --json" FROZEN " "

static void the_recipe_has_its_head_and_three_splits(void **state G_GNUC_UNUSED) {
    write_events("events.csv", 200, 1);
    json_auto_t *result =
        shell_json(AUDIT "--recipe thesis --epochs 1 --methods mask --mask-words 1 -o recipe");
    assert_int_equal(number(result, "plan.folds"), 10);
    assert_int_equal(number(result, "plan.folds_run"), 3);
    assert_in_range(number(result, "plan.tested_rows"), 57, 63);
    assert_int_equal(number(json_array_get(member(result, "classifier.head.hidden"), 0), "width"),
                     768);
    assert_int_equal(number(result, "classifier.batch_size"), 16);
    assert_true(json_is_number(member(result, "methods.baseline.control_gap")));
    const size_t words = json_array_size(member(result, "methods.mask.masked_words"));
    assert_in_range(words, 1, json_array_size(member(result, "topics")));
    assert_int_equal(json_array_size(member(result, "methods.mask.masked_counts")), words);
}

static void a_sweep_holds_the_audit_of_each_strength(void **state G_GNUC_UNUSED) {
    write_events("events.csv", 120, 1);
#define REVERSAL AUDIT "--methods grl --controls 0 --folds 2 --epochs 40 "
    json_auto_t *swept = shell_json(REVERSAL "--lambda-sweep 50,0.01 -o swept");
    json_auto_t *alone = shell_json(REVERSAL "--lambda 0.01 -o alone");
    const json_t *weak = json_array_get(member(swept, "methods.grl.lambda_sweep"), 0);
    const json_t *strong = json_array_get(member(swept, "methods.grl.lambda_sweep"), 1);
    assert_true(json_equal(member(weak, "all_topics"), member(alone, "methods.grl.all_topics")));
    assert_int_equal(number(weak, "chosen") + number(strong, "chosen"),
                     number(swept, "methods.grl.fits"));
    assert_true(number(weak, "chosen") > number(strong, "chosen"));
    assert_true(number(swept, "methods.grl.plain") > number(strong, "plain"));

    assert_refused(2, REVERSAL "--lambda-sweep 1 -o no", "2 to 12 numbers");
    assert_refused(2, REVERSAL "--lambda-sweep 1,x -o no", "not \"x\"");
    assert_refused(2, REVERSAL "--lambda-sweep 1,1.0 -o no", "twice");
    assert_refused(2, AUDIT "--methods mask --lambda-sweep 1,2 -o no", "add grl");
}

static void audits_are_joined_in_one_table(void **state G_GNUC_UNUSED) {
    json_auto_t *first = shell_json("cat alone/result.json");
    json_auto_t *second = shell_json("cp recipe/result.json =r.json && cat =r.json");
    json_auto_t *table = shell_json("emotopic table alone/ =r.json -o table.csv --json");
    const json_t *row = json_array_get(member(table, "audits"), 0);
    assert_string_equal(json_string_value(member(row, "name")), "alone");
    assert_float_equal(number(row, "methods.grl.gap"), number(first, "methods.grl.all_topics.gap"),
                       1e-3);
    assert_float_equal(2 * number(table, "average.methods.baseline.in_topic"),
                       number(first, "methods.baseline.all_topics.in_topic") +
                           number(second, "methods.baseline.all_topics.in_topic"),
                       1e-3);
    assert_true(json_is_null(member(table, "average.methods.mask.gap")));
    g_auto(printed) shown = shell(0, "emotopic table alone recipe && cat table.csv");
    assert_contains(shown.out, "CrossTopic");
    assert_contains(shown.out, "'=r");

    assert_refused(2, "echo {} > other.json && emotopic table other.json",
                   "not the result of an audit");
    assert_refused(2, "emotopic table alone missing", "missing");
    assert_refused(2, "emotopic table alone -o alone/result.json", "is a file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_recipe_has_its_head_and_three_splits),
        cmocka_unit_test(a_sweep_holds_the_audit_of_each_strength),
        cmocka_unit_test(audits_are_joined_in_one_table),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
