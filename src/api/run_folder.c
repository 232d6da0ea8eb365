#include "api/run_folder.h"

emo_status run_folder_claim(const char *path, const char *kind, run_folder *out, emo_error *error) {
    TRY(folder_claim(path, kind, &out->place, error));
    out->result_path = folder_file(out->place, "result.json");
    out->report_path = folder_file(out->place, "report.html");
    return EMO_OK;
}

void run_folder_clear(run_folder *run) {
    folder_free(run->place);
    g_free(run->result_path);
    g_free(run->report_path);
}

emo_status run_folder_spare(const run_folder *run, const char *input, emo_error *error) {
    if (file_same(run->result_path, input) || file_same(run->report_path, input))
        return FAIL(error, EMO_BAD_INPUT, "%s would be overwritten: choose another -o", input);
    return EMO_OK;
}
