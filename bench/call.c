/* Times one call of the public interface, for speed.py, and prints the seconds.
 *
 *   bench_call job COMMAND OPTION VALUE...          emo_job_run
 *   bench_call TEXTS COMMAND OPTION VALUE...        emo_model_run on the lines of the file TEXTS */
#include <emotopic.h>
#include <glib.h>
#include <stdio.h>

static void print_seconds_since(gint64 start) {
    printf("%f\n", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
}

static emo_status time_job(const emo_job *job, emo_error *error) {
    emo_result *result = NULL;
    const gint64 start = g_get_monotonic_time();
    const emo_status status = emo_job_run(job, &result, error);
    print_seconds_since(start);
    emo_result_free(result);
    return status;
}

static emo_status time_model(const emo_job *job, const char *path, emo_error *error) {
    g_autofree char *contents = NULL;
    if (!g_file_get_contents(path, &contents, NULL, NULL)) {
        g_snprintf(error->message, sizeof error->message, "cannot read %s", path);
        return EMO_BAD_INPUT;
    }
    g_auto(GStrv) texts = g_strsplit(contents, "\n", -1);
    emo_model *model = NULL;
    emo_status status = emo_model_open(job, &model, error);
    if (status != EMO_OK)
        return status;
    const size_t count = g_strv_length(texts);
    g_autofree float *scores = g_new(float, emo_model_width(model) * count);
    /* The weights are read at the first text. */
    status = emo_model_run(model, (const char *const *)texts, 1, scores, NULL, error);
    const gint64 start = g_get_monotonic_time();
    if (status == EMO_OK)
        status = emo_model_run(model, (const char *const *)texts, count, scores, NULL, error);
    print_seconds_since(start);
    emo_model_free(model);
    return status;
}

int main(int argc, char **argv) {
    emo_error error = {.message = "bench_call job|TEXTS COMMAND OPTION VALUE..."};
    emo_job *job = NULL;
    emo_status status = argc >= 3 && argc % 2 ? emo_job_new(argv[2], &job, &error) : EMO_BAD_INPUT;
    for (int i = 3; status == EMO_OK && i < argc; i += 2)
        status = emo_job_set(job, argv[i], argv[i + 1], &error);
    if (status == EMO_OK)
        status =
            g_str_equal(argv[1], "job") ? time_job(job, &error) : time_model(job, argv[1], &error);
    emo_job_free(job);
    if (status != EMO_OK)
        fprintf(stderr, "%s\n", error.message);
    return status != EMO_OK;
}
