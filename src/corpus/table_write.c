#include "corpus/table_write.h"

#include <jansson.h>

#include "corpus/cell.h"
#include "corpus/dialect.h"
#include "corpus/workbook_write.h"

static const char *own_format(const table_copy *copy) {
    static const char *const NAMES[] = {[COPY_DELIMITED] = "csv",
                                        [COPY_JSON_LINES] = "jsonl",
                                        [COPY_JSON_ARRAY] = "json",
                                        [COPY_WORKBOOK] = "xlsx",
                                        [COPY_OTHER] = "csv"};
    return copy->format == COPY_DELIMITED && copy->style.separator == '\t' ? "tsv"
                                                                           : NAMES[copy->format];
}

const char *table_output_format(const table_copy *copy, const char *path) {
    static const char *const FORMATS[] = {"csv", "tsv", "jsonl", "json", "xlsx"};
    const char *ending = path ? strrchr(path, '.') : NULL;
    if (!ending ||
        (copy->format != COPY_OTHER && copy->paths[0] && g_str_has_suffix(copy->paths[0], ending)))
        return own_format(copy);
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (g_ascii_strcasecmp(ending + 1, FORMATS[i]) == 0)
            return FORMATS[i];
    return own_format(copy);
}

typedef struct writer {
    const table_output *output;
    bool verbatim, requoted;
    char separator;
    const char **cells; /* with room for the added one */
    size_t width;       /* with it */
    char added[G_ASCII_DTOSTR_BUF_SIZE];
    char **keys; /* as JSON strings */
    GString *line;
    GIConv encoder; /* NULL for UTF-8 */
    atomic_file *file;
} writer;

static void writer_clear(writer *self) {
    g_free((void *)self->cells);
    g_strfreev(self->keys);
    g_string_free(self->line, TRUE);
    if (self->encoder)
        g_iconv_close(self->encoder);
    atomic_file_free(self->file);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(writer, writer_clear)

static void load_header(writer *self) {
    const table_copy *copy = self->output->copy;
    memcpy((void *)self->cells, copy->names, copy->width * sizeof *self->cells);
    self->cells[copy->width] = self->output->added_name;
}

/* A JSON table's columns are the keys of its first rows, so a later row may have more. */
static emo_status check_keys(const table_copy *copy, size_t row, emo_error *error) {
    json_auto_t *object = json_loads(table_copy_row(copy, row).source, 0, NULL);
    for (char **name = copy->names; *name; name++)
        json_object_del(object, *name);
    if (json_object_size(object) == 0)
        return EMO_OK;
    return FAIL(error, EMO_BAD_INPUT,
                "row %zu has the key \"%s\", which the first rows lack, so a table would lose it; "
                "write JSON instead",
                row + 1, json_object_iter_key(json_object_iter(object)));
}

static void load_row(writer *self, size_t row) {
    const table_output *output = self->output;
    table_copy_cells(output->copy, row, self->cells);
    if (output->added_name)
        self->cells[output->copy->width] =
            g_ascii_formatd(self->added, sizeof self->added, "%.6g", output->added[row]);
}

static emo_status flush(writer *self, emo_error *error) {
    char *from = self->line->str, piece[1 << 12];
    if (!self->encoder)
        atomic_file_write(self->file, from, self->line->len);
    for (size_t left = self->encoder ? self->line->len : 0; left > 0;) {
        char *to = piece;
        size_t room = sizeof piece;
        g_iconv(self->encoder, &from, &left, &to, &room);
        if (to == piece && left > 0)
            return FAIL(error, EMO_BAD_INPUT,
                        "a row cannot be written as %s; convert the data to UTF-8",
                        self->output->copy->encoding);
        atomic_file_write(self->file, piece, (size_t)(to - piece));
    }
    g_string_truncate(self->line, 0);
    return EMO_OK;
}

/* RFC 4180. Quotes also keep spaces at the ends, and keep a reader from taking another separator.
 */
static void append_cells(GString *line, const char *const *cells, size_t count, char separator) {
    const char special[] = {separator, '"', '\r', '\n', '\t', separator == ',' ? ';' : '\0',
                            '|',       '\0'};
    for (size_t c = 0; c < count; c++) {
        const char *cell = cells[c];
        const bool quoted = strpbrk(cell, special) || *cell == ' ' || g_str_has_suffix(cell, " ");
        g_string_append_len(line, &separator, c > 0);
        g_string_append_len(line, "\"", quoted);
        for (; *cell; cell++)
            g_string_append_len(line, *cell == '"' ? "\"\"" : cell, 1 + (*cell == '"'));
        g_string_append_len(line, "\"", quoted);
    }
}

static void append_source_line(writer *self, copied_row row) {
    GString *line = self->line;
    if (self->requoted) {
        g_auto(GStrv) cells = g_strsplit(row.source, (char[]){self->separator, '\0'}, -1);
        append_cells(line, (const char *const *)cells, g_strv_length(cells), self->separator);
    } else {
        g_string_append(line, row.source);
    }
    if (!self->output->added_name)
        return;
    /* Cells past the table's width are empty, and would push the added one out of its column. */
    for (; row.count > self->output->copy->width; row.count--)
        g_string_truncate(line, (size_t)(strrchr(line->str, self->separator) - line->str));
    for (; row.count < self->width; row.count++)
        g_string_append_c(line, self->separator);
    g_string_append(line, self->added);
}

static emo_status write_delimited(writer *self, emo_error *error) {
    const table_output *output = self->output;
    const table_copy *copy = output->copy;
    const char *line_end = self->verbatim ? copy->line_end : "\n";
    load_header(self);
    if (copy->has_header && self->verbatim) {
        g_string_append(self->line, copy->top);
        if (output->added_name)
            g_string_append(g_string_append_c(self->line, self->separator), output->added_name);
    } else if (copy->has_header) {
        append_cells(self->line, self->cells, self->width, self->separator);
    }
    g_string_append(self->line, copy->has_header ? line_end : "");
    for (size_t i = 0; i < output->count; i++) {
        load_row(self, (size_t)output->rows[i]);
        if (self->verbatim)
            append_source_line(self, table_copy_row(copy, (size_t)output->rows[i]));
        else
            append_cells(self->line, self->cells, self->width, self->separator);
        g_string_append(self->line, line_end);
        TRY(flush(self, error));
    }
    return flush(self, error);
}

static void append_json_string(GString *line, const char *text) {
    json_auto_t *value = json_string(text);
    AUTO_FREE char *written = json_dumps(value, JSON_ENCODE_ANY);
    g_string_append(line, written ? written : "null");
}

/* A column without a name of its own goes by its number. */
static void name_keys(writer *self) {
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    self->keys = g_new0(char *, self->width + 1);
    load_header(self);
    for (size_t c = 0; c < self->width; c++) {
        const char *name = self->cells[c];
        const bool is_new = *name && g_hash_table_add(taken, (char *)name);
        g_autofree char *numbered = g_strdup_printf("%s%s%zu", name, *name ? "." : "", c + 1);
        GString *key = g_string_new(NULL);
        append_json_string(key, is_new ? name : numbered);
        self->keys[c] = g_string_free(key, FALSE);
    }
}

static void append_object(writer *self, size_t row) {
    const table_copy *copy = self->output->copy;
    GString *line = self->line;
    size_t column = 0;
    if (table_copy_is_json(copy)) {
        const char *source = table_copy_row(copy, row).source, *close = strrchr(source, '}');
        if (!self->output->added_name || !close || !strchr(source, ':') || *source == '"') {
            g_string_append(line, source);
            return;
        }
        g_string_append_len(line, source, close - source);
        column = copy->width;
    }
    for (; column < self->width; column++) {
        g_string_append_printf(line, "%c%s:", column ? ',' : '{', self->keys[column]);
        if (cell_is_plain_number(self->cells[column]))
            g_string_append(line, self->cells[column]);
        else
            append_json_string(line, self->cells[column]);
    }
    g_string_append_c(line, '}');
}

static emo_status write_json(writer *self, emo_error *error) {
    const table_output *output = self->output;
    const bool array = g_str_equal(output->format, "json");
    name_keys(self);
    g_string_append(self->line, array ? "[\n" : "");
    for (size_t i = 0; i < output->count; i++) {
        load_row(self, (size_t)output->rows[i]);
        const size_t start = self->line->len;
        append_object(self, (size_t)output->rows[i]);
        if (!array) /* in JSON these can only be layout */
            g_strdelimit(self->line->str + start, "\r\n", ' ');
        g_string_append(self->line, array && i + 1 < output->count ? ",\n" : "\n");
        TRY(flush(self, error));
    }
    g_string_append(self->line, array ? "]\n" : "");
    return flush(self, error);
}

static workbook_row sheet_row_at(void *user, size_t index) {
    writer *self = user;
    const table_copy *copy = self->output->copy;
    if (copy->has_header && index == 0) {
        load_header(self);
        return (workbook_row){self->cells, ""};
    }
    const size_t row = (size_t)self->output->rows[index - copy->has_header];
    load_row(self, row);
    return (workbook_row){self->cells, self->verbatim ? table_copy_row(copy, row).source : ""};
}

static emo_status write_file(const table_output *output, bool requoted, const char *path,
                             emo_error *error) {
    const table_copy *copy = output->copy;
    const bool verbatim =
        copy->format != COPY_OTHER && g_str_equal(output->format, own_format(copy));
    const bool as_json = g_str_has_prefix(output->format, "json");
    g_auto(writer) self = {
        .output = output,
        .verbatim = verbatim,
        .requoted = requoted,
        .separator = (char)(verbatim                             ? copy->style.separator
                            : g_str_equal(output->format, "tsv") ? '\t'
                                                                 : ','),
        .cells = g_new0(const char *, copy->width + 1),
        .width = copy->width + (output->added_name != NULL),
        .line = g_string_new(NULL),
        .encoder = verbatim && copy->encoding ? g_iconv_open(copy->encoding, "UTF-8") : NULL};
    if ((intptr_t)self.encoder == -1) {
        self.encoder = NULL;
        return FAIL(error, EMO_BAD_INPUT,
                    "%s can be read but not written; convert the data to UTF-8", copy->encoding);
    }
    for (size_t i = 0; table_copy_is_json(copy) && !as_json && i < output->count; i++)
        TRY(check_keys(copy, (size_t)output->rows[i], error));
    TRY(atomic_file_open(path, FILE_DURABLE, &self.file, error));
    const workbook_rows sheet = {output->count + copy->has_header, self.width, sheet_row_at, &self};
    TRY(g_str_equal(output->format, "xlsx") ? workbook_write(&sheet, self.file, error)
        : as_json                           ? write_json(&self, error)
                                            : write_delimited(&self, error));
    return atomic_file_commit(self.file, error);
}

/* Quotes are text in a file whose quoting is invalid somewhere. Some of its rows alone may look
 * validly quoted, and would then lose their quotes or run together. */
static emo_status would_lose_quotes(const table_output *output, const char *path, bool *would,
                                    emo_error *error) {
    const table_copy *copy = output->copy;
    *would = false;
    if (copy->format != COPY_DELIMITED || copy->style.quotes != QUOTING_NONE ||
        copy->quotes_are_text || !g_str_equal(output->format, own_format(copy)) ||
        !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return EMO_OK;
    AUTO(line_reader) lines = NULL;
    const table_shape shape = {.separator = copy->style.separator,
                               .width = copy->width + (output->added_name != NULL)};
    quoting found;
    TRY(line_reader_open(path, copy->encoding, NULL, &lines, error));
    TRY(dialect_find_quoting(lines, &shape, &found, error));
    *would = found != QUOTING_NONE;
    return EMO_OK;
}

emo_status table_write(const table_output *output, const char *path, emo_error *error) {
    bool needs_quoting;
    TRY(write_file(output, false, path, error));
    TRY(would_lose_quotes(output, path, &needs_quoting, error));
    return needs_quoting ? write_file(output, true, path, error) : EMO_OK;
}
