#include "api/audit_command.h"

#include "api/run_folder.h"
#include "report/audit_tables.h"
#include "report/report.h"
#include "study/audit/audit.h"
#include "study/manifest.h"
#include "study/map_file.h"

static emo_status save_map(const folder *place, const audit_details *details, emo_error *error) {
    g_autofree char *path = folder_file(place, MAP_FILE);
    g_autoptr(GString) sheet = g_string_new(NULL);
    for (const audit_row *row = details->rows; row < details->rows + details->row_count; row++)
        map_file_add(sheet, row->number, row->x, row->y, row->topic);
    return file_write(path, FILE_QUICK, sheet->str, sheet->len, error);
}

/* A result that replaced the one it is compared with would pass when it is run again. */
static emo_status take_other_inputs(const settings *options, const corpus *data,
                                    const run_folder *run, emo_error *error) {
    g_autofree char *earlier = options->against ? run_result_path(options->against) : NULL;
    const char *const paths[] = {data->prediction_count ? NULL : options->reading.predictions,
                                 earlier};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i])
            TRY(run_folder_spare(run, paths[i], error));
    return paths[0] ? manifest_add_file(options, paths[0], NULL, error) : EMO_OK;
}

emo_status audit_command(const settings *options, const progress *listener, study_output *output,
                         emo_error *error) {
    AUTO(corpus) data = NULL;
    g_auto(run_folder) run = {0};
    AUTO(audit_details) details = NULL;
    TRY(audit_check_options(options, error));
    TRY(corpus_read(options->data, &options->reading, CORPUS_LABELS, listener, &data, error));
    TRY(manifest_add_corpus(options, data, NULL, error));
    TRY(run_folder_claim(options, "audit", &run, error));
    TRY(run_folder_spare(&run, options->data, error));
    TRY(take_other_inputs(options, data, &run, error));

    TRY(audit_corpus(options, data, run.place, listener, output->result, &details, error));
    TRY(run_folder_stage(&run, options, output->result, error));
    TRY(save_map(staging_folder(run.draft), details, error));
    TRY(report_write(output->result, details, run.staged_report_path, error));
    TRY(staging_commit(run.draft, error));
    g_autofree char *summary = report_summary(output->result);
    audit_extras_print(output->result, g_string_append(output->summary, summary));
    g_string_append_printf(output->summary, "\nReport: %s\n", run.report_path);
    return EMO_OK;
}
