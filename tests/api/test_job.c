#include <omp.h>
#include <string.h>

#include "api/job.h"
#include "support/check.h"
#include "support/workspace.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(emo_job, emo_job_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(emo_result, emo_result_free)

static emo_job *new_job(const char *name) {
    emo_job *job;
    assert_ok(emo_job_new(name, &job, &error));
    return job;
}

static void the_table_of_options_is_sound(void **state) {
    (void)state;
    for (const option *row = option_table; row->name; row++) {
        if (row->type == OPTION_HEADING)
            continue;
        settings parsed;
        assert_ok(option_parse(row, row->default_value, &parsed, &error));
        assert_true(row->commands && row->help);
        assert_true(!row->value == (row->type == OPTION_SWITCH || row->type == OPTION_FOR_CALLER));
        assert_true((row->least < row->most) ==
                    (row->type == OPTION_WHOLE || row->type == OPTION_REAL));
        for (const option *other = option_table; other < row; other++)
            if (strcmp(other->name, row->name) == 0)
                assert_int_equal(other->commands & row->commands, 0);
    }
}

static void every_example_names_real_options(void **state) {
    (void)state;
    emo_command about;
    for (size_t i = 0; emo_command_at(i, &about); i++) {
        g_autoptr(emo_job) job = new_job(about.name);
        g_auto(GStrv) words = g_strsplit(about.example, " ", -1);
        for (char **word = words; *word; word++)
            if (g_str_has_prefix(*word, "--"))
                assert_ok(emo_job_set(job, *word + 2, NULL, &error));
    }
}

static void a_refused_value_changes_nothing(void **state) {
    (void)state;
    g_autoptr(emo_job) job = new_job("inspect");
    assert_ok(emo_job_set(job, "seed", "7", &error));
    static const char *const bad[] = {"", "-1", "x", "7x", "nan", "1e99"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_int_equal(emo_job_set(job, "seed", bad[i], NULL), EMO_BAD_INPUT);
    assert_string_equal(emo_job_get(job, "seed"), "7");
    assert_ok(emo_job_set(job, "seed", NULL, &error));
    assert_string_equal(emo_job_get(job, "seed"), "1");
    assert_null(emo_job_get(job, "nothing"));
    assert_fails(emo_job_set(job, "sede", "1", &error), EMO_BAD_INPUT, "did you mean --seed?");
}

static void a_job_runs_again_and_leaves_threads_alone(void **state) {
    (void)state;
    g_autoptr(emo_job) job = new_job("inspect");
    g_autoptr(emo_result) first = NULL, second = NULL;
    assert_fails(emo_job_run(job, &first, &error), EMO_BAD_INPUT, "needs DATA");
    const int threads = omp_get_max_threads();
    assert_ok(emo_job_set(job, "data", workspace_write("a.csv", "text,label\na,x\n"), &error));
    assert_ok(emo_job_set(job, "threads", "37", &error));
    assert_ok(emo_job_run(job, &first, &error));
    assert_int_equal(emo_job_run(job, &second, NULL), EMO_OK);
    assert_string_equal(emo_result_json(first), emo_result_json(second));
    assert_non_null(strstr(emo_result_summary(first), "a.csv: 1 row"));
    assert_int_equal(omp_get_max_threads(), threads);
}

static bool refuse(void *user, const char *stage, double done, double total) {
    (void)stage, (void)done;
    *(int *)user += total > 0;
    return false;
}

static void the_progress_callback_can_stop_a_job(void **state) {
    (void)state;
    g_autoptr(GString) file = g_string_new("text,label\n");
    for (int r = 0; r < 200000; r++)
        g_string_append(file, "a,x\n");
    g_autoptr(emo_job) job = new_job("inspect");
    emo_result *result;
    int calls = 0;
    emo_job_on_progress(job, refuse, &calls);
    assert_ok(emo_job_set(job, "data", workspace_write("a.csv", file->str), &error));
    assert_fails(emo_job_run(job, &result, &error), EMO_INTERRUPTED, "interrupted");
    assert_true(calls == 1 && !result);
    emo_result_free(result);
    emo_job_free(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_of_options_is_sound),
        cmocka_unit_test(every_example_names_real_options),
        cmocka_unit_test(a_refused_value_changes_nothing),
        cmocka_unit_test(a_job_runs_again_and_leaves_threads_alone),
        cmocka_unit_test(the_progress_callback_can_stop_a_job),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
