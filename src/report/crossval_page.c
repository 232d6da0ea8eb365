/* Fills in assets/crossval.html. Its script draws the figures from the result. */
#include "report/crossval_report.h"
#include "report/frame.h"
#include "store/json_file.h"

extern const char crossval_template[], crossval_script[];

static emo_status fill_slot(GString *page, const char *slot, const void *result, emo_error *error) {
    if (g_str_equal(slot, "data"))
        return append_json(page, result, error);
    g_autoptr(GString) tables = g_string_new(NULL);
    crossval_print(result, tables);
    g_auto(GStrv) lines = g_strsplit(tables->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        append_escaped(page, "", *line, "");
        g_string_append_c(page, '\n');
    }
    return EMO_OK;
}

emo_status crossval_report_write(const json_t *result, const char *path, emo_error *error) {
    const page_frame frame = {crossval_template, crossval_script, json_text_or(result, "data", ""),
                              fill_slot, result};
    return frame_write(&frame, path, error);
}
