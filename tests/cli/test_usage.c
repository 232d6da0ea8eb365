#include <string.h>

#include "command.h"

static const char DATA[] = "text,label\nI won the race,joy\nA dog bit me,fear\n,joy\n";

static void the_version_is_the_headers(void **state) {
    (void)state;
    g_auto(printed) text = shell(0, "emotopic --version");
    assert_string_equal(text.out, "emotopic " EMO_VERSION "\n");
}

static void every_command_has_help_with_an_example(void **state) {
    (void)state;
    g_auto(printed) overview = shell(0, "emotopic --help");
    emo_command command;
    for (size_t i = 0; emo_command_at(i, &command); i++) {
        g_autofree char *script = g_strdup_printf("emotopic %s --help", command.name);
        g_auto(printed) help = shell(0, script);
        assert_contains(overview.out, command.summary);
        assert_contains(help.out, command.example);
        assert_contains(help.out, "--seed N");
    }
}

static void bad_usage_gets_status_2_and_advice(void **state) {
    (void)state;
    workspace_write("a.csv", DATA);
    static const char *const cases[][2] = {
        {"emotopic", "Usage"},
        {"emotopic inpsect a.csv", "did you mean \"inspect\"?"},
        {"emotopic inspect", "inspect needs DATA"},
        {"emotopic inspect a.csv --lable x", "did you mean --label?"},
        {"emotopic inspect a.csv --jsno", "did you mean --json?"},
        {"emotopic inspect a.csv --epochs 3", "inspect has no option --epochs"},
        {"emotopic inspect a.csv -label x", "needs two dashes"},
        {"emotopic inspect a.csv --label", "--label needs a value"},
        {"emotopic inspect a.csv --label --json", "--label needs a value"},
        {"emotopic inspect a.csv --label lbel", "did you mean \"label\"?"},
        {"emotopic inspect a.csv --seed 1.5", "whole number"},
        {"emotopic inspect a.csv --threads 0", "from 1 to"},
        {"emotopic inspect a.csv --header ys", "did you mean \"yes\"?"},
        {"emotopic inspect a.csv --corpus iser", "did you mean \"isear\"?"},
        {"emotopic inspect a.csv b.csv", "\"b.csv\" is one argument too many"},
        {"emotopic inspect missing.csv", "missing.csv: cannot open it"},
        {"emotopic inspect .", "is a folder"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(printed) text = shell(2, cases[i][0]);
        assert_contains(text.err, cases[i][1]);
        assert_string_equal(text.out, "");
    }
}

static void inspect_gives_the_promised_fields(void **state) {
    (void)state;
    workspace_write("-a.csv", DATA);
    json_auto_t *result = shell_json("emotopic inspect --json --text=1 -- -a.csv");
    json_auto_t *piped = shell_json("cat ./-a.csv | emotopic inspect - --json");
    assert_true(json_equal(result, piped));
    int rows, joy, dropped, line;
    const char *task;
    assert_int_equal(json_unpack(result, "{si ss s{si} si s[{si}]}", "rows", &rows, "task", &task,
                                 "labels", "joy", &joy, "dropped", &dropped, "dropped_rows", "line",
                                 &line),
                     0);
    assert_true(rows == 2 && joy == 1 && dropped == 1 && line == 4);
    assert_string_equal(task, "single");
}

static void notes_go_to_standard_error_unless_quiet(void **state) {
    (void)state;
    workspace_write("a.csv", DATA);
    g_auto(printed) plain = shell(0, "emotopic inspect a.csv");
    g_auto(printed) quiet = shell(0, "emotopic inspect a.csv -q");
    assert_contains(plain.err, "Using --text text --label label");
    assert_contains(plain.err, "line 4 (no text)");
    assert_string_equal(quiet.err, "");
    assert_string_equal(quiet.out, plain.out);
}

static void control_codes_never_reach_the_terminal(void **state) {
    (void)state;
    workspace_write("a.csv",
                    "text,l\033[2Jabel\nI won the race,\033]0;x\ajoy\nA dog bit me,f\xC2\x9B"
                    "ear\n");
    g_auto(printed) text = shell(0, "emotopic inspect a.csv 2>&1; ! emotopic inspect a.csv "
                                    "--label nothing 2>&1");
    assert_null(strpbrk(text.out, "\033\a\x9B"));
    assert_contains(text.out, "fear");
}

static void a_failed_write_is_a_failure(void **state) {
    (void)state;
    workspace_write("a.csv", DATA);
    g_auto(printed) full = shell(1, "emotopic inspect a.csv --json >/dev/full");
    assert_contains(full.err, "cannot write to standard output: No space");
    /* The data comes only once the reader has closed its end. */
    g_auto(printed) closed = shell(0, "mkfifo late; { emotopic inspect late -q; echo $? >&2; } | "
                                      "{ exec <&-; cat a.csv >late; }");
    assert_string_equal(closed.err, "1\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_version_is_the_headers),
        cmocka_unit_test(every_command_has_help_with_an_example),
        cmocka_unit_test(bad_usage_gets_status_2_and_advice),
        cmocka_unit_test(inspect_gives_the_promised_fields),
        cmocka_unit_test(notes_go_to_standard_error_unless_quiet),
        cmocka_unit_test(control_codes_never_reach_the_terminal),
        cmocka_unit_test(a_failed_write_is_a_failure),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
