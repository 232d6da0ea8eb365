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
    TRY(crossval_corpus(options, data, place, listener, output->result, error));
    crossval_print(output->result, output->summary);
    if (!place)
        return EMO_OK;
    g_autofree char *result_path = folder_file(place, "result.json");
    return json_file_save(result_path, FILE_DURABLE, output->result, error);
}
