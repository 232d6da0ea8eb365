/* Data that is handed over in memory, and models that stay loaded. */
#include <glib.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "support/check.h"
#include "support/workspace.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(emo_job, emo_job_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(emo_result, emo_result_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(emo_model, emo_model_free)

/* `options` are names and values in turn, and end with NULL. */
static emo_job *new_job(const char *command, const char *const *options) {
    emo_job *job;
    assert_ok(emo_job_new(command, &job, &error));
    assert_ok(emo_job_set(job, "threads", "1", &error));
    for (; *options; options += 2)
        assert_ok(emo_job_set(job, options[0], options[1], &error));
    return job;
}
#define JOB(command, ...) new_job(command, (const char *const[]){__VA_ARGS__, NULL})

static const char *give_data(emo_job *job, const char *name, const char *text) {
    const char *path;
    assert_ok(emo_job_give(job, name, text, strlen(text), &path, &error));
    assert_ok(emo_job_set(job, "data", path, &error));
    return path;
}

static void data_in_memory_goes_by_its_name_and_leaves_nothing(void **state) {
    (void)state;
    g_autoptr(emo_job) job = JOB("inspect", "label", "mood");
    g_autoptr(emo_result) result = NULL;
    give_data(job, "rows.csv", "text,label\nI won,joy\n");
    emo_error failure;
    assert_int_equal(emo_job_run(job, &result, &failure), EMO_BAD_INPUT);
    assert_true(g_str_has_prefix(failure.message, "rows.csv: --label: there is no column"));

    g_autofree char *folder = g_path_get_dirname(give_data(job, "rows.csv", "text,mood\na,joy\n"));
    assert_ok(emo_job_run(job, &result, &error));
    assert_true(g_str_has_prefix(emo_result_summary(result), "rows.csv: 1 row"));
    const char *path;
    static const char *const bad[] = {"", "..", "../rows.csv", "a\nb"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_fails(emo_job_give(job, bad[i], "", 0, &path, &error), EMO_BAD_INPUT, "plain name");
    g_clear_pointer(&job, emo_job_free);
    assert_false(g_file_test(folder, G_FILE_TEST_EXISTS));
}

static emo_model *train_and_open(void) {
    g_autoptr(GString) rows = g_string_new("text,label\n");
    for (int r = 0; r < 60; r++)
        g_string_append_printf(rows, "we %s game %d,%s\n", r % 2 ? "won" : "lost", r,
                               r % 2 ? "Joy" : "anger");
    g_autoptr(emo_job) training = JOB("train", "classifier", "linear", "output", "model");
    g_autoptr(emo_job) predicting = JOB("predict", "model", "model");
    g_autoptr(emo_result) result = NULL;
    give_data(training, "rows.csv", rows->str);
    assert_ok(emo_job_run(training, &result, &error));
    emo_model *model;
    assert_ok(emo_model_open(predicting, &model, &error));
    return model;
}

static void a_loaded_classifier_answers_as_the_command_does(void **state) {
    (void)state;
    g_autoptr(emo_model) model = train_and_open();
    emo_output output;
    assert_int_equal(emo_model_width(model), 2);
    assert_true(emo_model_output_at(model, 1, &output) && !emo_model_output_at(model, 2, &output));
    assert_string_equal(output.name, "Joy");
    assert_string_equal(output.task, "single");
    assert_int_equal(emo_model_find(model, " joy"), 1);
    assert_int_equal(emo_model_find(model, "fear"), -1);

    const char *const texts[] = {"we won", NULL, "we lost", " \n", " we won "};
    float scores[COUNT_OF(texts)][2], answers[COUNT_OF(texts)][2];
    assert_ok(emo_model_run(model, texts, COUNT_OF(texts), *scores, *answers, &error));
    assert_true(answers[0][1] == 1 && answers[0][0] == 0 && answers[2][0] == 1);
    assert_true(isnan(scores[1][0]) && isnan(answers[1][1]) && isnan(scores[3][1]));
    assert_memory_equal(scores[0], scores[4], sizeof *scores);

    g_autoptr(emo_job) job = JOB("predict", "model", "model");
    g_autoptr(emo_result) result = NULL;
    give_data(job, "texts.txt", "we won\n");
    assert_ok(emo_job_run(job, &result, &error));
    json_auto_t *parsed = json_loads(emo_result_json(result), 0, NULL);
    double joy = 0;
    json_unpack(parsed, "{s:[{s:{s:F}}]}", "records", "scores", "Joy", &joy);
    assert_float_equal(scores[0][1], joy, 1e-5);

    const char *const broken[] = {"fine", "\xFF"};
    assert_fails(emo_model_run(model, broken, 2, *scores, NULL, &error), EMO_BAD_INPUT, "text 2");
    assert_ok(emo_model_run(model, NULL, 0, NULL, NULL, &error));
}

static bool refuse(void *user, const char *stage, double done, double total) {
    (void)user, (void)stage, (void)done, (void)total;
    return false;
}

static void a_loaded_classifier_explains_without_its_folder(void **state) {
    (void)state;
    g_autoptr(emo_model) model = train_and_open();
    g_autoptr(emo_job) job = JOB("predict", "model", "model", "explain", "true");
    g_autoptr(emo_job) other = JOB("inspect", "seed", "1");
    g_autoptr(emo_result) expected = NULL, result = NULL, none = NULL;
    give_data(job, "texts.txt", "we won\nwe lost the game\n");
    assert_ok(emo_job_run(job, &expected, &error));
    assert_ok(emo_job_set(job, "model", NULL, &error));
    assert_ok(emo_model_predict(model, job, &result, &error));
    assert_non_null(strstr(emo_result_json(result), "\"word\": \"lost\""));
    assert_string_equal(emo_result_json(result), emo_result_json(expected));
    assert_fails(emo_model_predict(model, other, &none, &error), EMO_BAD_INPUT, "for predict");
    assert_fails(emo_job_run(job, &none, &error), EMO_BAD_INPUT, "needs MODEL");
}

static void rows_keep_their_places_across_blocks(void **state) {
    (void)state;
    enum { COUNT = 20000 };
    g_autoptr(emo_model) model = train_and_open();
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < COUNT; i++)
        g_ptr_array_add(texts, i % 7 ? g_strdup_printf("%s x%d", i % 3 ? "won" : "lost", i) : NULL);
    const char *const *list = (const char *const *)texts->pdata;
    g_autofree float *scores = g_new(float, 2 * (size_t)COUNT);
    emo_model_on_progress(model, refuse, NULL);
    assert_int_equal(emo_model_run(model, list, COUNT, scores, NULL, NULL), EMO_INTERRUPTED);
    emo_model_on_progress(model, NULL, NULL);
    assert_ok(emo_model_run(model, list, COUNT, scores, NULL, &error));
    for (size_t i = 0; i < COUNT; i++)
        assert_true(i % 7 ? (scores[2 * i + 1] > 0.5) == (i % 3 != 0) : isnan(scores[2 * i]));
}

static void a_loaded_encoder_gives_embeddings(void **state) {
    (void)state;
    g_autoptr(emo_job) job = JOB("embed", "encoder", SOURCE_DIR "/tests/data/tiny-encoder");
    g_autoptr(emo_model) model = NULL, none = NULL;
    assert_ok(emo_model_open(job, &model, &error));
    const size_t width = emo_model_width(model);
    g_autofree float *vectors = g_new(float, 2 * width);
    assert_ok(emo_model_run(model, (const char *[]){"", "we won"}, 2, vectors, NULL, &error));
    double square = 0;
    for (size_t i = 0; i < width; i++)
        square += vectors[width + i] * vectors[width + i];
    assert_true(isnan(vectors[0]) && fabs(square - 1) < 1e-5);

    g_autoptr(emo_job) audit = JOB("audit", "seed", "1"), bare = JOB("predict", "seed", "1");
    assert_fails(emo_model_open(audit, &none, &error), EMO_BAD_INPUT, "not audit");
    assert_fails(emo_model_open(bare, &none, &error), EMO_BAD_INPUT, "needs MODEL");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(data_in_memory_goes_by_its_name_and_leaves_nothing),
        cmocka_unit_test(a_loaded_classifier_answers_as_the_command_does),
        cmocka_unit_test(a_loaded_classifier_explains_without_its_folder),
        cmocka_unit_test(rows_keep_their_places_across_blocks),
        cmocka_unit_test(a_loaded_encoder_gives_embeddings),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
