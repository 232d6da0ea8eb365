#include "api/run_folder.h"

#include "store/plan.h"
#include "study/manifest.h"
#include "study/map_file.h"
#include "study/runner.h"

emo_status run_folder_claim(const settings *options, const char *kind, run_folder *out,
                            emo_error *error) {
    TRY(folder_join(options->output, kind, options->part, &out->place, error));
    out->result_path = folder_file(out->place, RUN_RESULT_FILE);
    out->report_path = folder_file(out->place, "report.html");
    return EMO_OK;
}

void run_folder_clear(run_folder *run) {
    folder_free(run->place);
    g_free(run->result_path);
    g_free(run->report_path);
}

emo_status run_folder_spare(const run_folder *run, const char *input, emo_error *error) {
    g_autofree char *manifest = folder_file(run->place, RUN_MANIFEST_FILE);
    g_autofree char *map = folder_file(run->place, MAP_FILE);
    if (file_same(manifest, input) || file_same(map, input) || file_same(run->result_path, input) ||
        file_same(run->report_path, input))
        return FAIL(error, EMO_BAD_INPUT, "%s would be overwritten: choose another -o", input);
    return EMO_OK;
}

emo_status run_folder_save(const run_folder *run, const settings *options, json_t *result,
                           emo_error *error) {
    shard *part = folder_shard(run->place);
    if (part && !part->summarises) {
        part->stopped = true;
        return FAIL(error, EMO_INTERRUPTED, "the result is left to the summary");
    }
    g_autofree char *plan = folder_file(run->place, PLAN_FOLDER);
    if (file_exists(plan))
        json_object_set_new(result, "computed_on", plan_devices_json(plan));
    return manifest_save(options, run->place, result, error);
}

GArray *run_folder_missing(const char *path, const GPtrArray *files) {
    g_autofree char *fits = g_build_filename(path, FITS_FOLDER, NULL);
    GArray *missing = g_array_new(FALSE, FALSE, sizeof(guint));
    folder_refresh(fits);
    for (guint i = 0; i < files->len; i++)
        if (!file_exists_in(path, files->pdata[i]))
            g_array_append_val(missing, i);
    return missing;
}
