/* A known corpus's files that have no header and write their labels as codes. Lines are numbered
 * on through all the files; table_locate tells them apart again. */
#include <string.h>

#include "corpus/table.h"

static emo_status bare_open(table *source, const data_options *options, emo_error *error) {
    (void)options, (void)error;
    const bare_layout *layout = source->known->bare;
    source->description = "tab-separated";
    source->style = (dialect){'\t', layout->quoted ? QUOTING_TOLERANT : QUOTING_NONE};
    g_auto(GStrv) names = g_strsplit(layout->columns, ",", -1);
    for (char **name = names; *name; name++)
        g_ptr_array_add(source->names, g_strdup(*name));
    g_ptr_array_add(source->names, g_strdup(layout->file_column));
    return EMO_OK;
}

static emo_status bare_rewind(table *source, size_t line, bool last, emo_error *error) {
    if (source->file > 0)
        TRY(table_open_file(source, 0, error));
    return line_reader_rewind(source->lines, line, last, error);
}

static emo_status decode_cell(table *source, size_t column, emo_error *error) {
    const bare_layout *layout = source->known->bare;
    const char separator[] = {layout->between_annotators ? layout->between_annotators : ',', 0};
    g_auto(GStrv) codes = g_strsplit(record_cell(source->row, column), separator, MAX_LABELS);
    g_autoptr(GString) names = g_string_new("");
    bool agreed = true;
    for (char **code = codes; *code; code++) {
        const char *name = swap_find(layout->codes, g_strstrip(*code));
        if (!name)
            return FAIL(error, EMO_BAD_INPUT,
                        "line %zu, column %zu does not hold a label as %s writes them; read "
                        "another layout without --corpus",
                        source->row->line, column + 1, source->known->name);
        if (code > codes && layout->between_annotators)
            agreed &= strcmp(*code, *codes) == 0;
        else
            g_string_append_printf(names, "%s%s", code > codes ? "," : "", name);
    }
    record_replace(source->row, column, agreed ? names->str : "");
    return EMO_OK;
}

static emo_status complete_row(table *source, emo_error *error) {
    const bare_layout *layout = source->known->bare;
    record *row = source->row;
    const size_t width = source->names->len - 1;
    /* SSEC has lines that only say that an annotation is missing. They are rows without text. */
    if (row->count == 1) {
        record_start(row, row->line);
        return EMO_OK;
    }
    if (row->count != width)
        return FAIL(error, EMO_BAD_INPUT,
                    "line %zu has %zu cells, but %s has %zu, with tabs between them; read another "
                    "layout without --corpus",
                    row->line, row->count, source->known->name, width);
    for (size_t i = 0; i < layout->coded_count; i++)
        TRY(decode_cell(source, layout->first_coded + i, error));
    const char *stem = table_file_at(source, source->file)->stem;
    record_add(row, stem, strlen(stem));
    return EMO_OK;
}

static emo_status bare_next(table *source, emo_error *error) {
    record *row = source->row;
    TRY(delimited_next(source->lines, source->style, row, error));
    while (!row->line && source->file + 1 < source->files->len) {
        TRY(table_open_file(source, source->file + 1, error));
        TRY(delimited_next(source->lines, source->style, row, error));
    }
    if (!row->line)
        return EMO_OK;
    TRY(complete_row(source, error));
    row->line += table_file_at(source, source->file)->lines_before;
    return EMO_OK;
}

const table_format bare_format = {.open = bare_open, .next = bare_next, .rewind = bare_rewind};
