#include "api/run_folder.h"

#include "store/json_file.h"
#include "store/plan.h"
#include "study/fits/runner.h"
#include "study/manifest.h"
#include "study/map_file.h"

#define REPORT_FILE "report.html"

emo_status run_folder_claim(const settings *options, const char *kind, run_folder *out,
                            emo_error *error) {
    TRY(folder_join(options->output, kind, options->part, &out->place, error));
    out->result_path = folder_file(out->place, RUN_RESULT_FILE);
    out->report_path = folder_file(out->place, REPORT_FILE);
    return EMO_OK;
}

void run_folder_clear(run_folder *run) {
    staging_free(run->draft);
    lease_free(run->turn);
    g_free(run->staged_report_path);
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

static void replace_by_all(json_t *about, const char *name, const json_t *devices,
                           const char *work) {
    g_autoptr(GPtrArray) values = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *entry = json_array_get(devices, i);
        const char *value = json_text_or(entry, name, "");
        if (g_str_equal(json_text_or(entry, "work", ""), work) &&
            !g_ptr_array_find_with_equal_func(values, value, g_str_equal, NULL))
            g_ptr_array_add(values, (gpointer)value);
    }
    g_ptr_array_add(values, NULL);
    g_autofree char *all = g_strjoinv(" and ", (char **)values->pdata);
    if (*all && json_object_get(about, name))
        json_object_set_new(about, name, json_string(all));
}

/* The study has described the classifier as this host would run it, but others did. */
static void add_devices(const char *plan, const settings *options, json_t *result) {
    json_t *devices = plan_devices_json(plan), *about = json_object_get(result, "classifier");
    const bool frozen = g_str_equal(json_text_or(about, "name", ""), "frozen");
    replace_by_all(about, "device", devices, "fits");
    if (!options->precision)
        replace_by_all(about, "precision", devices, frozen ? "embeddings" : "fits");
    json_object_set_new(result, "computed_on", devices);
}

/* Two summaries would stage their files in one place. */
static emo_status take_turn(run_folder *run, emo_error *error) {
    g_autofree char *fits = folder_file(run->place, FITS_FOLDER);
    TRY(folder_make(fits, 0777, error));
    return lease_await(fits, &run->turn, error);
}

emo_status run_folder_stage(run_folder *run, const settings *options, json_t *result,
                            emo_error *error) {
    shard *part = folder_shard(run->place);
    if (part && !part->summarises) {
        part->stopped = true;
        return FAIL(error, EMO_INTERRUPTED, "the result is left to the summary");
    }
    g_autofree char *plan = folder_file(run->place, PLAN_FOLDER);
    if (file_exists(plan))
        add_devices(plan, options, result);
    if (part)
        TRY(take_turn(run, error));
    TRY(staging_begin(run->place, &run->draft, error));
    run->staged_report_path = folder_file(staging_folder(run->draft), REPORT_FILE);
    return manifest_save(options, staging_folder(run->draft), result, error);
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
