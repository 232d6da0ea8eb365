#include "api/crossval_command.h"

#include "report/crossval_report.h"
#include "study/crossval.h"

emo_status crossval_command(const settings *options, const progress *listener, study_output *output,
                            emo_error *error) {
    AUTO(corpus) data = NULL;
    AUTO(folder) place = NULL;
    TRY(corpus_read(options->data, &options->reading, CORPUS_LABELS, listener, &data, error));
    if (options->output)
        TRY(folder_claim(options->output, "crossval", &place, error));
    g_autofree char *result_path = place ? folder_file(place, "result.json") : NULL;
    g_autofree char *report_path = place ? folder_file(place, "report.html") : NULL;
    if (place && (file_same(result_path, options->data) || file_same(report_path, options->data)))
        return FAIL(error, EMO_BAD_INPUT, "%s would be overwritten: choose another -o",
                    options->data);
    TRY(crossval_corpus(options, data, place, listener, output->result, error));
    crossval_print(output->result, output->summary);
    if (!place)
        return EMO_OK;
    TRY(json_file_save(result_path, FILE_DURABLE, output->result, error));
    g_string_append_printf(output->summary, "\nReport: %s\n", report_path);
    return crossval_report_write(output->result, report_path, error);
}
