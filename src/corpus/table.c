#include "corpus/table.h"

#include <string.h>

#include "corpus/cell.h"
#include "corpus/dialect.h"
#include "corpus/foreign.h"

static emo_status plain_open(table *source, const data_options *options, emo_error *error) {
    (void)options, (void)error;
    source->description = "one text on each line";
    g_ptr_array_add(source->names, g_strdup(""));
    return EMO_OK;
}

/* A blank line is a row too, so that answers line up with the input. */
static emo_status plain_next(table *source, emo_error *error) {
    input_line line;
    TRY(line_reader_next(source->lines, &line, error));
    record_start(source->row, line.bytes ? line.number : 0);
    record_add(source->row, line.bytes, line.size);
    return EMO_OK;
}

static const table_format plain_format = {"lines", (const char *const[]){NULL}, .open = plain_open,
                                          .next = plain_next};

static const table_format *const formats[] = {&csv_format, &tsv_format, &json_format, &jsonl_format,
                                              &plain_format};

static const table_format *format_by_extension(const char *path) {
    const bool gzipped = g_str_has_suffix(path, ".gz");
    g_autofree char *unpacked = g_strndup(path, strlen(path) - (gzipped ? strlen(".gz") : 0));
    const char *dot = strrchr(unpacked, '.');
    for (size_t i = 0; dot && i < COUNT_OF(formats); i++)
        if (cell_among(dot + 1, formats[i]->extensions))
            return formats[i];
    return NULL;
}

static bool starts_like_json(const char *text) {
    return g_regex_match_simple(
        "\\A(\xEF\xBB\xBF)?\\s*(\\[\\s*(\\{\\s*(\"|\\z)|\\z)|\\{\\s*\"[^\"]*\"\\s*:)", text,
        G_REGEX_RAW, 0);
}

/* Prose has commas, and now and then a semicolon. A table has its separator on every line. */
static emo_status format_by_content(table *source, const data_options *options, bool needed,
                                    emo_error *error) {
    enum { CONVINCING_ROWS = 10 };
    source->format = &csv_format;
    if (needed || options->text || options->header)
        return EMO_OK;
    table_shape shape;
    TRY(dialect_find_shape(source->lines, "\t;|,", &shape, error));
    const bool is_table = shape.fitting == shape.rows && shape.separator != ',' &&
                          (shape.separator == '\t' || shape.rows >= CONVINCING_ROWS);
    /* With commas, or below a title, it takes a header. */
    if (is_table || shape.headed)
        return EMO_OK;
    source->format = &plain_format;
    return EMO_OK;
}

static emo_status format_by_name(table *source, const char *name, emo_error *error) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(name, formats[i]->name) == 0)
            source->format = formats[i];
    return source->format ? EMO_OK : FAIL(error, EMO_BAD_INPUT, "--format \"%s\" is unknown", name);
}

static emo_status choose_format(table *source, bool unnamed, const data_options *options,
                                bool needed, emo_error *error) {
    if (unnamed && !needed && !options->text && !options->format && !options->sheet) {
        source->format = &plain_format;
        return EMO_OK;
    }
    const char *path = table_file_at(source, 0)->path, *start;
    size_t size;
    TRY(line_reader_peek(source->lines, &start, &size, error));
    TRY(foreign_refuse(start, size, error));
    if (g_str_has_prefix(start, "PK\3\4"))
        source->format = &xlsx_format;
    else if (source->known && source->known->bare)
        source->format = &bare_format;
    else if (options->format)
        return format_by_name(source, options->format, error);
    else if (path)
        source->format = format_by_extension(path);
    if (!source->format && starts_like_json(start))
        source->format = &json_format;
    return source->format ? EMO_OK : format_by_content(source, options, needed, error);
}

static void file_clear(gpointer pointer) {
    table_file *file = pointer;
    g_free(file->path);
    g_free(file->name);
    g_free(file->stem);
}

static void add_file(table *source, const char *path, const char *name) {
    g_autofree char *base = g_path_get_basename(path ? path : "-");
    for (int i = g_str_has_suffix(base, ".gz"); i >= 0 && strrchr(base, '.'); i--)
        *strrchr(base, '.') = '\0';
    const table_file file = {g_strdup(path), name ? g_utf8_make_valid(name, -1) : NULL,
                             g_utf8_make_valid(base, -1), 0};
    g_array_append_val(source->files, file);
}

static emo_status list_files(table *source, const char *path, emo_error *error) {
    if (!path || !source->known || !g_file_test(path, G_FILE_TEST_IS_DIR)) {
        add_file(source, path, NULL);
        return EMO_OK;
    }
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = g_build_filename(path, "/", NULL);
    TRY(known_corpus_files(source->known, folder, paths, error));
    for (size_t i = 0; i < paths->len; i++)
        add_file(source, paths->pdata[i], (char *)paths->pdata[i] + strlen(folder));
    const char *first = table_file_at(source, 0)->name;
    if (paths->len == 1)
        progress_note(source->listener, "Reading %s", first);
    else
        progress_note(source->listener, "Reading %u files, from %s to %s", paths->len, first,
                      table_file_at(source, paths->len - 1)->name);
    return EMO_OK;
}

emo_status table_open_file(table *source, size_t index, emo_error *error) {
    table_file *file = table_file_at(source, index);
    if (index > 0)
        file->lines_before = file[-1].lines_before + line_reader_count(source->lines);
    source->file = index;
    g_clear_pointer(&source->lines, line_reader_free);
    const char *encoding = source->encoding;
    g_autofree char *base = g_path_get_basename(file->path ? file->path : "-");
    if (!encoding && source->known)
        encoding = swap_find(source->known->encodings, base);
    return line_reader_open(file->path, encoding, source->listener, &source->lines, error);
}

const table_file *table_locate(const table *source, size_t *line) {
    const table_file *file = table_file_at(source, source->file);
    while (file->lines_before >= *line && file > table_file_at(source, 0))
        file--;
    *line -= file->lines_before;
    return file;
}

double table_share(const table *source) {
    if (source->held.size > 0)
        return (double)source->held_at / (double)source->held.size;
    return ((double)source->file + line_reader_share(source->lines)) / source->files->len;
}

emo_status table_open(const char *path, const data_options *options, bool needed,
                      const progress *listener, table **out, emo_error *error) {
    AUTO(table) source = NULL;
    TRY_ALLOC(source, 1, error);
    source->row = record_new();
    source->names = g_ptr_array_new_with_free_func(g_free);
    source->first_line = 1;
    source->listener = listener;
    source->encoding = options->encoding;
    source->files = g_array_new(FALSE, FALSE, sizeof(table_file));
    g_array_set_clear_func(source->files, file_clear);
    if (options->corpus)
        TRY(known_corpus_find(options->corpus, &source->known, error));
    TRY(list_files(source, g_strcmp0(path, "-") == 0 ? NULL : path, error));
    TRY(table_open_file(source, 0, error));
    source->unrepaired = options->unrepaired;
    TRY(choose_format(source, !path, options, needed || source->known, error));
    if (options->sheet && source->format != &xlsx_format)
        return FAIL(error, EMO_BAD_INPUT, "it is not an xlsx workbook, so it has no --sheet");
    TRY(source->format->open(source, options, error));
    *out = TAKE(source);
    return EMO_OK;
}

emo_status table_seek(table *source, size_t line, bool last, emo_error *error) {
    if (source->format->rewind)
        return source->format->rewind(source, line, last, error);
    return line_reader_rewind(source->lines, line, last, error);
}

emo_status table_rewind(table *source, bool last, emo_error *error) {
    return table_seek(source, source->first_line, last, error);
}

emo_status table_next(table *source, emo_error *error) {
    const emo_status status = source->format->next(source, error);
    const char *name = table_file_at(source, source->file)->name;
    if (status == EMO_BAD_INPUT && name)
        error_prefix(error, "%s", name);
    return status;
}

bool table_is_only_lines(const table *source) {
    return !source->held.data && source->format != &xlsx_format && source->format != &bare_format;
}

table table_over(const table *source, line_reader *lines, record *row) {
    table part = *source;
    part.lines = lines;
    part.row = row;
    part.listener = NULL;
    return part;
}

bool table_row_is_header(const table *source) {
    if (!source->has_header || source->names->len < 2)
        return false;
    for (size_t c = 0; c < source->names->len; c++)
        if (g_strcmp0(record_cell(source->row, c), source->names->pdata[c]) != 0)
            return false;
    return true;
}

emo_status table_blame(const table *source, const char *path, emo_status status, emo_error *error) {
    if (status == EMO_INTERRUPTED)
        return status;
    const known_corpus *like =
        source && !source->known ? known_corpus_recognise(source->names) : NULL;
    if (like)
        error_prefix(error, "%s (which looks like it needs --corpus %s)", path, like->name);
    else
        error_prefix(error, "%s", path && strcmp(path, "-") != 0 ? path : "standard input");
    return status;
}

void table_free(table *source) {
    if (!source)
        return;
    line_reader_free(source->lines);
    buffer_clear(&source->held);
    g_array_unref(source->files);
    record_free(source->row);
    g_ptr_array_unref(source->names);
    free(source);
}
