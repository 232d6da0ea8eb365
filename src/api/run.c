/* Running a job, and its result. */
#include <string.h>

#include "api/cluster.h"
#include "api/relay.h"
#include "base/memory.h"
#include "store/json_value.h"

struct emo_result {
    char *json;
    GString *summary;
    bool tripped;
};

void emo_result_free(emo_result *result) {
    if (!result)
        return;
    free(result->json);
    g_string_free(result->summary, TRUE);
    free(result);
}
DEFINE_AUTO(emo_result)

const char *emo_result_json(const emo_result *result) {
    return result->json;
}

const char *emo_result_summary(const emo_result *result) {
    return result->summary->str;
}

bool emo_result_tripped(const emo_result *result) {
    return result->tripped;
}

static bool gather_records(void *array, const char *lines, size_t size) {
    for (const char *end; (end = memchr(lines, '\n', size)); lines = end + 1) {
        json_t *record = json_loadb(lines, end - lines, 0, NULL);
        /* Lines that were drawn for people are gathered as strings. */
        if (json_array_append_new(array, record ? record : json_stringn(lines, end - lines)) != 0)
            return false;
        size -= end + 1 - lines;
    }
    return true;
}

static emo_status run_study(const emo_job *job, study_output *output, emo_error *error) {
    settings options;
    TRY(job_check_required(job, error));
    TRY(job_settings(job, &options, error));
    relay passing;
    const progress listener = relay_start(&passing, job);
    const emo_status status = cluster_run(job, options, &listener, output, error);
    if (status != EMO_OK)
        memory_files_shorten(&job->given, error->message);
    return status;
}

emo_status emo_job_run(const emo_job *job, emo_result **out, emo_error *error) {
    *out = NULL;
    AUTO(emo_result) result = NULL;
    TRY_ALLOC(result, 1, error);
    result->summary = g_string_new("");
    json_auto_t *object = json_object();
    json_auto_t *gathered = json_array();
    if (!object || !gathered)
        return FAIL_MEMORY(error, "the result");
    study_output output = {object, result->summary, job->records ? job->records : gather_records,
                           job->records ? job->records_user : gathered};
    emo_error own = {0}; /* studies may read a failure's message to add to it */
    TRY(run_study(job, &output, error ? error : &own));
    if (job->command->about.streams && !job->records)
        json_object_set(object, "records", gathered);
    result->tripped = json_array_size(json_at(object, "gate.tripped")) > 0;
    result->json = json_dumps(object, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    if (!result->json)
        return FAIL_MEMORY(error, "the result");
    memory_files_shorten(&job->given, result->json);
    memory_files_shorten(&job->given, result->summary->str);
    *out = TAKE(result);
    return EMO_OK;
}
