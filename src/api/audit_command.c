#include "api/audit_command.h"

#include "report/report.h"
#include "store/json_file.h"
#include "study/audit.h"

emo_status audit_command(const settings *options, const progress *listener, study_output *output,
                         emo_error *error) {
    AUTO(corpus) data = NULL;
    AUTO(folder) place = NULL;
    AUTO(audit_details) details = NULL;
    TRY(audit_check_options(options, error));
    TRY(corpus_read(options->data, &options->reading, CORPUS_LABELS, listener, &data, error));
    TRY(folder_claim(options->output, "audit", &place, error));
    g_autofree char *result_path = folder_file(place, "result.json");
    g_autofree char *report_path = folder_file(place, "report.html");
    if (file_same(result_path, options->data) || file_same(report_path, options->data))
        return FAIL(error, EMO_BAD_INPUT, "%s would be overwritten: choose another -o",
                    options->data);

    TRY(audit_corpus(options, data, place, listener, output->result, &details, error));
    TRY(json_file_save(result_path, FILE_DURABLE, output->result, error));
    TRY(report_write(output->result, details, report_path, error));
    g_autofree char *summary = report_summary(output->result);
    g_string_append_printf(output->summary, "%s\nReport: %s\n", summary, report_path);
    return EMO_OK;
}
