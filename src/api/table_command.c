#include "api/table_command.h"

#include "report/audit_tables.h"
#include "store/file.h"
#include "study/audit_table.h"

emo_status table_command(const settings *options, G_GNUC_UNUSED const progress *listener,
                         study_output *output, emo_error *error) {
    g_auto(GStrv) paths = g_strsplit(options->data, "\n", -1);
    json_auto_t *rows = json_array();
    for (char **path = paths; *path; path++) {
        json_t *row;
        TRY(audit_table_read(*path, options->output, &row, error));
        json_array_append_new(rows, row);
    }
    audit_table_join(rows, output->result);
    audit_table_print(output->result, output->summary);
    if (!options->output)
        return EMO_OK;
    g_autoptr(GString) sheet = g_string_new(NULL);
    audit_table_sheet(output->result, sheet);
    g_string_append_printf(output->summary, "\nTable: %s\n", options->output);
    return file_write(options->output, FILE_DURABLE, sheet->str, sheet->len, error);
}
