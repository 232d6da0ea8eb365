#include "api/scoring_commands.h"

#include "api/run_folder.h"
#include "report/audit_tables.h"
#include "report/exhibits.h"
#include "study/audit/audit_table.h"
#include "study/corpora/agreement.h"
#include "study/manifest.h"
#include "study/training/training.h"

static emo_status run_and_keep(study_fn *study, const char *kind, const settings *options,
                               const progress *listener, study_output *output, emo_error *error) {
    if (!options->output)
        return study(options, listener, output, error);
    g_auto(run_folder) run = {0};
    g_auto(GStrv) inputs = g_strsplit(options->data, "\n", -1);
    TRY(run_folder_claim(options, kind, &run, error));
    for (char **input = inputs; *input; input++)
        TRY(run_folder_spare(&run, *input, error));
    TRY(study(options, listener, output, error));
    g_string_append_printf(output->summary, "\nResult: %s\n", run.result_path);
    TRY(run_folder_stage(&run, options, output->result, error));
    return staging_commit(run.draft, error);
}

emo_status evaluate_command(const settings *options, const progress *listener, study_output *output,
                            emo_error *error) {
    return run_and_keep(study_evaluate, "evaluate", options, listener, output, error);
}

emo_status agreement_command(const settings *options, const progress *listener,
                             study_output *output, emo_error *error) {
    return run_and_keep(study_agreement, "agreement", options, listener, output, error);
}

static emo_status join_audits(const settings *options, G_GNUC_UNUSED const progress *listener,
                              study_output *output, emo_error *error) {
    g_auto(GStrv) paths = g_strsplit(options->data, "\n", -1);
    json_auto_t *rows = json_array();
    for (char **path = paths; *path; path++) {
        json_t *row;
        TRY(audit_table_read(*path, options, &row, error));
        json_array_append_new(rows, row);
    }
    audit_table_join(rows, output->result);
    audit_table_print(output->result, output->summary);
    return EMO_OK;
}

emo_status table_command(const settings *options, const progress *listener, study_output *output,
                         emo_error *error) {
    if (!options->output || !g_str_has_suffix(options->output, ".csv"))
        return run_and_keep(join_audits, "table", options, listener, output, error);
    TRY(join_audits(options, listener, output, error));
    g_autoptr(tabular) gaps = joined_gaps_table(output->result);
    g_autoptr(GString) sheet = g_string_new(NULL);
    tabular_sheet(gaps, sheet);
    g_string_append_printf(output->summary, "\nTable: %s\n", options->output);
    return file_write(options->output, FILE_DURABLE, sheet->str, sheet->len, error);
}
