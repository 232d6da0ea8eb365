#include "corpus/delimited.h"

#include <csv.h>
#include <string.h>

typedef struct csv_parser csv_parser;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(csv_parser, csv_free)

typedef struct quoted_row {
    record *row;
    bool complete;
} quoted_row;

static void on_cell(void *bytes, size_t size, void *user) {
    record_add(((quoted_row *)user)->row, bytes ? bytes : "", size);
}

static void on_row_end(int terminator, void *user) {
    (void)terminator;
    ((quoted_row *)user)->complete = true;
}

static int is_line_feed(unsigned char byte) {
    return byte == '\n';
}

static void start_parser(csv_parser *parser, const input_line *line, char separator, bool strict) {
    csv_init(parser, strict ? CSV_STRICT : 0);
    csv_set_delim(parser, separator);
    /* Its default of 128 bytes would grow a long cell in quadratic time. */
    csv_set_blk_size(parser, line->size + 1);
    if (memchr(line->bytes, '\r', line->size))
        csv_set_term_func(parser, is_line_feed);
}

/* False when the quoting is not valid. */
static bool feed(csv_parser *parser, const input_line *line, quoted_row *state) {
    return csv_parse(parser, line->bytes, line->size, on_cell, on_row_end, state) == line->size &&
           csv_parse(parser, "\n", 1, on_cell, on_row_end, state) == 1;
}

static void split_plain(const input_line *line, char separator, record *row) {
    record_start(row, line->number);
    const char *start = line->bytes, *end = start + line->size, *cut;
    while ((cut = memchr(start, separator, end - start))) {
        record_add(row, start, cut - start);
        start = cut + 1;
    }
    record_add(row, start, end - start);
}

/* For a line such as `He said "no",anger` or `"No" he said,anger`. */
static void split_with_stray_quotes(const input_line *line, char separator, record *row) {
    g_auto(csv_parser) parser;
    start_parser(&parser, line, separator, false);
    quoted_row state = {.row = row};
    record_start(row, line->number);
    if (!feed(&parser, line, &state) || !state.complete)
        split_plain(line, separator, row);
}

static emo_status bad_quote(size_t line, emo_error *error) {
    return FAIL(error, EMO_BAD_INPUT,
                "the quote that opens on line %zu is not closed properly; put a text that has "
                "quotes inside quotes, and write its own as \"\"",
                line);
}

static emo_status split_quoted(line_reader *lines, input_line line, dialect style, record *row,
                               emo_error *error) {
    g_auto(csv_parser) parser;
    start_parser(&parser, &line, style.separator, true);
    quoted_row state = {.row = row};
    record_start(row, line.number);
    if (!feed(&parser, &line, &state)) {
        if (style.quotes == QUOTING_STRICT)
            return bad_quote(row->line, error);
        split_with_stray_quotes(&line, style.separator, row);
        return EMO_OK;
    }

    for (size_t size = line.size; !state.complete;) {
        TRY(line_reader_next(lines, &line, error));
        size += line.size + 1;
        csv_set_blk_size(&parser, size);
        if (!line.bytes || size > MAX_ROW_BYTES || !feed(&parser, &line, &state))
            return bad_quote(row->line, error);
    }
    return EMO_OK;
}

emo_status delimited_next(line_reader *lines, dialect style, record *row, emo_error *error) {
    do {
        input_line line;
        TRY(line_reader_next(lines, &line, error));
        if (!line.bytes)
            record_start(row, 0);
        else if (style.quotes != QUOTING_NONE && memchr(line.bytes, '"', line.size))
            TRY(split_quoted(lines, line, style, row, error));
        else
            split_plain(&line, style.separator, row);
    } while (row->line && row->used == 0 && row->count <= MAX_COLUMNS);

    if (row->count > MAX_COLUMNS)
        return FAIL(error, EMO_BAD_INPUT, "line %zu has %zu columns; the limit is %d", row->line,
                    row->count, MAX_COLUMNS);
    return EMO_OK;
}
