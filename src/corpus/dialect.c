#include "corpus/dialect.h"

#include <omp.h>
#include <string.h>

#include "corpus/cell.h"
#include "corpus/parts.h"
#include "corpus/usual_names.h"

enum { SAMPLE_ROWS = 200, SAMPLE_BYTES = 1 << 20 };

static bool has_cell_among(const record *row, const char *const *names) {
    for (size_t c = 0; row->used > 1 && c < row->used; c++)
        if (cell_among(record_cell(row, c), names))
            return true;
    return false;
}

/* Above 0 if `shape` fits better than `rival`. The 1 keeps a sample that ended early from winning
 * on a row or two. */
static int compare_fits(const table_shape *shape, const table_shape *rival) {
    return (int)(shape->fitting * (rival->rows + 1)) - (int)(rival->fitting * (shape->rows + 1));
}

/* A failure ends the sample, no more: a wrong separator makes good quoting look bad, and a real
 * fault is met again when the rows are read. So does falling behind `rival` for good. */
static size_t sample_widths(line_reader *lines, dialect style, const table_shape *rival,
                            size_t widths[SAMPLE_ROWS], bool *names_text, size_t *header) {
    table_shape at_best = {.rows = SAMPLE_ROWS, .fitting = SAMPLE_ROWS};
    g_autoptr(record) row = record_new();
    size_t rows = 0;
    for (size_t bytes = 0; rows < SAMPLE_ROWS && bytes < SAMPLE_BYTES; bytes += row->bytes->len) {
        const bool failed = delimited_next(lines, style, row, NULL) != EMO_OK;
        if (row->count > MAX_COLUMNS || (!failed && row->line))
            widths[rows++] = row->count;
        at_best.fitting -= row->count == 1;
        if (failed || !row->line || (rival && rows > 1 && compare_fits(&at_best, rival) < 0))
            break;
        const bool has_text = has_cell_among(row, usual_text_names);
        *names_text |= has_text;
        if (!*header && (has_text || has_cell_among(row, usual_label_names) ||
                         has_cell_among(row, usual_vague_names)))
            *header = rows;
    }
    return rows;
}

static emo_status measure(line_reader *lines, dialect style, const table_shape *rival,
                          table_shape *out, emo_error *error) {
    size_t widths[SAMPLE_ROWS], cut = 0, header = 0 /* from 1 */;
    bool names_text = false;
    TRY(line_reader_rewind(lines, 1, false, error));
    *out = (table_shape){.separator = style.separator,
                         .width = 1,
                         .rows = sample_widths(lines, style, rival, widths, &names_text, &header)};
    for (size_t i = 0; i < out->rows; i++) {
        cut += widths[i] > 1;
        size_t alike = 0;
        for (size_t j = i; widths[i] > 1 && widths[i] != out->width && j < out->rows; j++)
            alike += widths[j] == widths[i];
        if (alike > out->fitting) {
            out->width = widths[i];
            out->fitting = alike;
        }
    }
    out->headed = header > 0 && (header == 1 || 2 * header <= out->rows);
    for (size_t i = header; out->headed && i < out->rows; i++)
        out->headed = widths[i] == widths[header - 1];
    /* A separator that few rows have is punctuation, unless it cuts a header. */
    if (2 * cut <= out->rows && !names_text)
        out->fitting = 0;
    return EMO_OK;
}

/* The shape is exact unless it fits worse than `rival`. */
static emo_status try_separator(line_reader *lines, char separator, const table_shape *rival,
                                table_shape *out, emo_error *error) {
    const dialect quoted = {separator, QUOTING_TOLERANT};
    if (separator != '\t' && separator != '|')
        return measure(lines, quoted, rival, out, error);
    /* Quotes that are mere text can hide all the rows that follow. */
    table_shape unquoted;
    TRY(measure(lines, (dialect){separator, QUOTING_NONE}, NULL, &unquoted, error));
    const bool all_fit = unquoted.fitting == unquoted.rows;
    TRY(measure(lines, quoted, all_fit ? NULL : rival, out, error));
    if (out->rows < 2 || (all_fit && out->fitting > 0))
        *out = unquoted;
    return EMO_OK;
}

/* The last is tried first: that is the comma, which mostly ends the others' trials at once. */
emo_status dialect_find_shape(line_reader *lines, const char *separators, table_shape *out,
                              emo_error *error) {
    *out = (table_shape){.separator = NO_SEPARATOR, .width = 1, .rows = 1};
    for (size_t i = strlen(separators); i-- > 0;) {
        table_shape shape;
        TRY(try_separator(lines, separators[i], out, &shape, error));
        if (shape.fitting > 0 && compare_fits(&shape, out) >= 0)
            *out = shape;
    }
    return EMO_OK;
}

typedef struct quoting_check {
    dialect style;
    bool spans_lines;
    bool *part_spans_lines; /* one for each thread */
} quoting_check;

static bool quoting_is_valid(void *user, int thread, line_reader *lines) {
    const quoting_check *check = user;
    g_autoptr(record) row = record_new();
    bool spans_lines = false;
    do {
        if (delimited_next(lines, check->style, row, NULL) != EMO_OK)
            return false;
        spans_lines |= row->line && row->line < line_reader_count(lines);
    } while (row->line);
    check->part_spans_lines[thread] = spans_lines;
    return true;
}

static emo_status keep_spans(void *user, int thread, G_GNUC_UNUSED size_t lines_before,
                             G_GNUC_UNUSED emo_error *error) {
    quoting_check *check = user;
    check->spans_lines |= check->part_spans_lines[thread];
    return EMO_OK;
}

/* Every line is a whole row as it stands, and no quote is doubled as a CSV writer would. */
static bool reads_well_unquoted(line_reader *lines, const table_shape *shape) {
    g_autoptr(record) row = record_new();
    const dialect style = {shape->separator, QUOTING_NONE};
    size_t rows = 0;
    while (delimited_next(lines, style, row, NULL) == EMO_OK && row->line) {
        if (memmem(row->bytes->str, row->bytes->len, "\"\"", 2))
            return false;
        if (row->count == shape->width)
            rows++;
        else if (rows > 0) /* before that, it may be a title */
            return false;
    }
    return true;
}

emo_status dialect_find_quoting(line_reader *lines, const table_shape *shape, quoting *out,
                                emo_error *error) {
    /* Texts are full of commas and semicolons, so those files cannot do without quoting. Files with
     * other separators often do, and then a lone quote is text. */
    *out = QUOTING_TOLERANT;
    if (shape->separator == ',' || shape->separator == ';')
        return EMO_OK;
    TRY(line_reader_rewind(lines, 1, false, error));
    g_autofree bool *spans = g_new0(bool, omp_get_max_threads());
    quoting_check check = {{shape->separator, QUOTING_STRICT}, false, spans};
    const part_job job = {quoting_is_valid, keep_spans, &check};
    /* Parts would wait for more of a pipe, though its first lines may settle this. */
    if (line_reader_share(lines) >= 0)
        TRY(parts_read(lines, check.style, job, NULL, error));
    *out = quoting_is_valid(&check, 0, lines) ? QUOTING_STRICT : QUOTING_NONE;
    if (*out == QUOTING_NONE || !(check.spans_lines || spans[0]) || shape->width < 2)
        return EMO_OK;
    /* Two lone quotes on different rows can pair up into quoting that is valid by chance. */
    TRY(line_reader_rewind(lines, 1, false, error));
    *out = reads_well_unquoted(lines, shape) ? QUOTING_NONE : QUOTING_STRICT;
    return EMO_OK;
}
