#include <omp.h>
#include <string.h>

#include "api/relay.h"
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

static emo_job *job_on_long_file(void) {
    g_autoptr(GString) file = g_string_new("text,label\n");
    for (int r = 0; r < 200000; r++)
        g_string_append(file, "a,x\n");
    emo_job *job = new_job("inspect");
    assert_ok(emo_job_set(job, "data", workspace_write("a.csv", file->str), &error));
    return job;
}

static void the_progress_callback_can_stop_a_job(void **state) {
    (void)state;
    g_autoptr(emo_job) job = job_on_long_file();
    emo_result *result;
    int calls = 0;
    emo_job_on_progress(job, refuse, &calls);
    assert_fails(emo_job_run(job, &result, &error), EMO_INTERRUPTED, "interrupted");
    assert_true(calls == 1 && !result);
    emo_result_free(result);
    emo_job_free(NULL);
}

static gpointer run_stopped_job(gpointer ended) {
    g_autoptr(emo_job) job = NULL;
    g_autoptr(emo_result) result = NULL;
    int calls = 0;
    emo_job_new("inspect", &job, NULL);
    emo_job_set(job, "data", "a.csv", NULL);
    emo_job_on_progress(job, refuse, &calls);
    emo_job_run(job, &result, NULL);
    g_async_queue_push(ended, GINT_TO_POINTER(calls + 1));
    return NULL;
}

/* Sets `user` to the number of reports that the other job made, or to -1 if it hangs. */
static bool wait_for_other_job(void *user, const char *stage, double done, double total) {
    (void)stage, (void)done, (void)total;
    GAsyncQueue *ended = g_async_queue_new();
    GThread *other = g_thread_new("other", run_stopped_job, ended);
    *(int *)user = GPOINTER_TO_INT(g_async_queue_timeout_pop(ended, 20 * G_TIME_SPAN_SECOND)) - 1;
    if (*(int *)user >= 0) {
        g_thread_join(other);
        g_async_queue_unref(ended);
    }
    return false;
}

static void a_callback_does_not_hold_up_other_jobs(void **state) {
    (void)state;
    g_autoptr(emo_job) job = job_on_long_file();
    g_autoptr(emo_result) result = NULL;
    int calls = 0;
    emo_job_on_progress(job, wait_for_other_job, &calls);
    assert_fails(emo_job_run(job, &result, &error), EMO_INTERRUPTED, "interrupted");
    assert_int_equal(calls, 1);
}

static bool count_slowly(void *user, const char *stage, double done, double total) {
    (void)stage, (void)done, (void)total;
    const int before = *(int *)user;
    g_usleep(200);
    *(int *)user = before + 1;
    return true;
}

static void a_jobs_threads_call_back_in_turn(void **state) {
    (void)state;
    g_autoptr(emo_job) job = new_job("inspect");
    int calls = 0;
    emo_job_on_progress(job, count_slowly, &calls);
    relay passing;
    const progress listener = relay_start(&passing, job);
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < 40; i++)
        progress_note(&listener, "%d", i);
    assert_int_equal(calls, 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_of_options_is_sound),
        cmocka_unit_test(every_example_names_real_options),
        cmocka_unit_test(a_refused_value_changes_nothing),
        cmocka_unit_test(a_job_runs_again_and_leaves_threads_alone),
        cmocka_unit_test(the_progress_callback_can_stop_a_job),
        cmocka_unit_test(a_callback_does_not_hold_up_other_jobs),
        cmocka_unit_test(a_jobs_threads_call_back_in_turn),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
