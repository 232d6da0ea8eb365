#include "api/crossval_command.h"

#include "api/run_folder.h"
#include "report/crossval_report.h"
#include "study/crossval/crossval.h"
#include "study/manifest.h"

emo_status crossval_command(const settings *options, const progress *listener, study_output *output,
                            emo_error *error) {
    AUTO(corpus) data = NULL;
    g_auto(run_folder) run = {0};
    TRY(crossval_read(options, listener, &data, error));
    TRY(manifest_add_corpus(options, data, NULL, error));
    if (options->output) {
        TRY(run_folder_claim(options, "crossval", &run, error));
        TRY(run_folder_spare(&run, options->data, error));
    }
    TRY(crossval_corpus(options, data, run.place, listener, output->result, error));
    crossval_print(output->result, output->summary);
    if (!run.place)
        return EMO_OK;
    TRY(run_folder_stage(&run, options, output->result, error));
    g_string_append_printf(output->summary, "\nReport: %s\n", run.report_path);
    TRY(crossval_report_write(output->result, run.staged_report_path, error));
    return staging_commit(run.draft, error);
}
