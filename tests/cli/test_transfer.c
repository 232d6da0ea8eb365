/* Transfer between corpora as a user meets it. The linear classifier learns these texts exactly, so
 * a wrong score is a wrong row or label. */
#include "cli/events.h"

#define LINEAR " --classifier linear --threads 1 --json -q --repeats 2 "

/* Row i has the label names[i % count], which its text names, and a place. As `sets`, all rows have
 * the label "loud" too, and the last of the names is in texts only. */
static void write_corpus(const char *path, const char *names, int first, int end, bool sets) {
    g_auto(GStrv) labels = g_strsplit(names, " ", -1);
    const int count = (int)g_strv_length(labels);
    g_autoptr(GString) file = g_string_new("body,mood,place\n");
    for (int row = first; row < end; row++) {
        const char *label = labels[row % count], *place = row % 5 < 2 ? "school" : "hospital";
        g_autofree char *cell = !sets                      ? g_strdup(label)
                                : row % count == count - 1 ? g_strdup("loud")
                                                           : g_strconcat(label, ",loud", NULL);
        g_string_append_printf(file, "%s at the %s %d,\"%s\",%s\n", label, place, row, cell, place);
    }
    workspace_write(path, file->str);
}

static const json_t *pair_at(const json_t *result, size_t index) {
    return json_array_get(member(result, "pairs"), index);
}

static double trained_on(const json_t *pair) {
    return number(pair, "train_rows") + number(pair, "validation_rows");
}

static void single_labels_and_label_sets_are_tested_on_each_other(void **state G_GNUC_UNUSED) {
    write_corpus("one.csv", "joy fear anger shame", 0, 200, false);
    write_corpus("sets.csv", "joy fear anger shame", 1000, 1180, true);
    json_auto_t *result = shell_json("emotopic transfer one.csv sets.csv --text body --label mood "
                                     "--methods baseline -o kinds" LINEAR);
    const json_t *to_sets = pair_at(result, 0), *to_one = pair_at(result, 1);
    assert_int_equal(json_array_size(member(to_sets, "labels")), 3);
    assert_int_equal(trained_on(to_sets), 200);
    assert_int_equal(number(to_sets, "test_rows"), 180);
    assert_float_equal(number(to_sets, "constant_f1"), 40, 1e-3);
    /* A quarter of the texts must get no label. */
    assert_float_equal(number(to_sets, "methods.baseline.micro_f1.value"), 100, 1e-3);

    assert_int_equal(number(to_one, "test_rows"), 150);
    assert_float_equal(number(to_one, "constant_f1"), 100.0 / 3, 1e-3);
    assert_float_equal(number(to_one, "methods.baseline.micro_f1.value"), 100, 1e-3);
    assert_float_equal(number(result, "constant_f1"), 110.0 / 3, 1e-3);
}

static void shared_texts_are_tested_and_not_trained_on(void **state G_GNUC_UNUSED) {
    write_corpus("early.csv", "joy fear", 0, 100, false);
    write_corpus("late.csv", "joy fear", 70, 150, false);
    write_corpus("apart.csv", "pride envy", 0, 40, false);
    json_auto_t *result = shell_json("sed -i 's/at the/AT  The/' late.csv && emotopic transfer "
                                     "early.csv late.csv apart.csv --text body "
                                     "--label mood --methods baseline -o shared" LINEAR);
    assert_int_equal(number(pair_at(result, 0), "shared_rows"), 30);
    assert_int_equal(trained_on(pair_at(result, 0)), 70);
    assert_int_equal(number(pair_at(result, 0), "test_rows"), 80);
    assert_int_equal(trained_on(pair_at(result, 2)), 50);
    assert_contains(json_string_value(member(pair_at(result, 1), "skipped")), "too few labels");
    assert_float_equal(number(result, "methods.baseline.micro_f1.value"), 100, 1e-3);
}

/* The place gives the label away in both, the other way round; the feeling is named but once. */
static void write_confounded(const char *path, int turn) {
    g_autoptr(GString) file = g_string_new("text,label,place\n");
    for (int row = 0; row < 200; row++) {
        const char *label = row % 2 ? "joy" : "fear";
        const char *place = (row + turn) % 2 ? "school teacher exam" : "hospital doctor nurse";
        g_string_append_printf(file, "%s %s %d,%s,%s\n", place, label, 500 * turn + row, label,
                               place);
    }
    workspace_write(path, file->str);
}

static void masking_a_misleading_topic_helps(void **state G_GNUC_UNUSED) {
    write_confounded("here.csv", 0);
    write_confounded("there.csv", 1);
    workspace_write("feelings.txt", "joy\nfear\n");
    json_auto_t *result = shell_json("emotopic transfer here.csv there.csv --topic place --methods "
                                     "mask --stop-words feelings.txt -o masked" LINEAR);
    assert_true(number(result, "methods.baseline.micro_f1.value") < 20);
    assert_true(number(result, "methods.mask.gain.low") > 50);
    assert_string_equal(json_string_value(member(result, "methods.mask.verdict")), "helps");
    assert_int_equal(number(result, "methods.mask.better"), 2);

    /* With the feelings among the topic words, masking leaves nothing to read. */
    write_confounded("alike.csv", 2);
    workspace_write("none.txt", "none\n");
    json_auto_t *ruined =
        shell_json("emotopic transfer here.csv alike.csv --topic place --methods mask --stop-words "
                   "none.txt --repeats 1 -o ruined --classifier linear --json -q");
    assert_string_equal(json_string_value(member(ruined, "methods.mask.verdict")), "hurts");
}

static void each_file_has_its_own_options_and_a_rerun_resumes(void **state G_GNUC_UNUSED) {
    write_corpus("a.csv", "joy fear", 0, 60, false);
    write_corpus("b.csv", "joy fear", 100, 160, false);
#define BOTH                                                                                       \
    "emotopic transfer a.csv:text=body:label=mood:topic=place 'b.csv:label=2:text=1:name=<b>' "    \
    "--threads 1 --repeats 1 --encoder " TINY " -o "
    g_auto(printed) first = shell(0, BOTH "both && cp both/result.json first.json");
    assert_contains(first.out, "Does removing topic help across corpora?");
    g_auto(printed) again = shell(0, "rm $(ls both/fits/*.fit | head -1) && " BOTH
                                     "both && cmp both/result.json first.json");
    assert_contains(again.err, "an earlier run finished");
    g_auto(printed) turned =
        shell(0, "(head -1 a.csv; tail -n +2 a.csv | tac) > c && mv c a.csv && " BOTH
                 "turned && cmp turned/result.json first.json && cat turned/report.html");
    assert_contains(turned.out, "&lt;b&gt;");
}

static void what_cannot_be_transferred_is_refused(void **state G_GNUC_UNUSED) {
    write_corpus("a.csv", "joy fear", 0, 60, false);
    write_corpus("b.csv", "pride envy", 0, 60, false);
    write_corpus("r.csv", "1.5 2.5 4.5", 0, 60, false);
    static const char *const cases[][2] = {
        {"a.csv", "2 to 12 corpora"},
        {"a.csv b.csv", "share too few labels"},
        {"a.csv a.csv", "left to train on"},
        {"a.csv r.csv:label-type=rating", "holds ratings"},
        {"a.csv b.csv:lable=mood", "label"},
        {"a.csv b.csv:seed=2", "no option \"seed\""},
        {"a.csv b.csv:format=xml", "cannot be \"xml\""},
        {"a.csv b.csv:text=", "is empty"},
        {"a.csv missing.csv:text=body", "missing.csv"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strdup_printf(
            "emotopic transfer %s --text body --label mood -o refused" LINEAR, cases[i][0]);
        assert_refused(2, script, cases[i][1]);
    }
    g_auto(printed) left = shell(0, "test ! -e refused");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_labels_and_label_sets_are_tested_on_each_other),
        cmocka_unit_test(shared_texts_are_tested_and_not_trained_on),
        cmocka_unit_test(masking_a_misleading_topic_helps),
        cmocka_unit_test(each_file_has_its_own_options_and_a_rerun_resumes),
        cmocka_unit_test(what_cannot_be_transferred_is_refused),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
