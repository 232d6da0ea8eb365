/* The commands about corpora themselves: agreement, and corpus without its downloads. */
#include "command.h"

static void rows_are_matched_by_text_and_labels_by_name(void **state) {
    (void)state;
    workspace_write("a.csv", "text,label\np,joy\nq,joy\nr,fear\ns,fear\nonly here,joy\n");
    workspace_write("b.csv", "text,label\ns,Anger\nr,Fear\nq,Joy\np,Joy\n");
    workspace_write("c.csv", "text,label\np,joy\nq,fear\nr,fear\ns,joy\n");
    json_auto_t *result = shell_json("emotopic agreement a.csv b.csv c.csv --json");
    assert_near(number(result, "rows"), 4, 0);
    assert_near(number(json_array_get(json_object_get(result, "annotators"), 0), "unmatched"), 1,
                0);
    /* They agree on 3/4, and would on 3/8 by chance. */
    assert_near(number(result, "labels.overall.pairs.A1/A2"), 0.6, 1e-9);
    assert_near(number(result, "labels.each.joy.pairs.A1/A2"), 1, 1e-9);
    /* Row s has no majority. Of the others, 2/3 agree, and 4/9 would by chance. */
    assert_near(number(result, "labels.overall.majority.A3"), 0.4, 1e-9);
}

static void a_constant_label_has_no_kappa(void **state) {
    (void)state;
    workspace_write("a.csv", "text,x,y\np,1,0\nq,0,0\n");
    json_auto_t *result = shell_json("emotopic agreement a.csv a.csv --label x,y --json");
    assert_int_equal(
        json_unpack(result, "{s{s{s{s{snsn}}}}}", "labels", "each", "y", "pairs", "A1/A2", "mean"),
        0);
}

static void bad_requests_are_refused(void **state) {
    (void)state;
    workspace_write("a.csv", "text,label\np,joy\nq,fear\n");
    workspace_write("b.csv", "text,label\nr,joy\ns,fear\n");
    workspace_write("c.csv", "text,label\np,1.5\nq,2.5\n");
    static const char *const cases[][2] = {
        {"emotopic agreement a.csv", "one for each annotator"},
        {"emotopic agreement a.csv b.csv", "no text is in all"},
        {"emotopic agreement a.csv c.csv", "same kind of labels"},
        {"emotopic corpus get", "needs a NAME"},
        {"emotopic corpus list tale", "did you mean \"tales\"?"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(printed) text = shell(2, cases[i][0]);
        assert_contains(text.err, cases[i][1]);
    }
}

static void the_list_gives_credit_and_terms(void **state) {
    (void)state;
    g_auto(printed) text = shell(0, "emotopic corpus list");
    assert_contains(text.out, "Buechel and Hahn 2017\n  terms   CC BY-SA 4.0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_matched_by_text_and_labels_by_name),
        cmocka_unit_test(a_constant_label_has_no_kappa),
        cmocka_unit_test(bad_requests_are_refused),
        cmocka_unit_test(the_list_gives_credit_and_terms),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
