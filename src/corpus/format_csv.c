/* Tables with a separator between cells: comma, semicolon, tab or pipe. */
#include <string.h>

#include "corpus/dialect.h"
#include "corpus/header.h"

static const char *describe(char separator) {
    switch (separator) {
    case ',':
        return "comma-separated";
    case ';':
        return "semicolon-separated";
    case '\t':
        return "tab-separated";
    case '|':
        return "pipe-separated";
    default:
        return "one column";
    }
}

static emo_status open_with(table *source, const data_options *options, const char *separators,
                            emo_error *error) {
    const known_corpus *known = source->known;
    table_shape shape;
    TRY(dialect_find_shape(source->lines, separators, &shape, error));
    const bool broken = known && known->unquoted_with && known->unquoted_with == shape.separator;
    source->description = describe(shape.separator);
    source->style = (dialect){shape.separator, QUOTING_NONE};
    if (!broken)
        TRY(dialect_find_quoting(source->lines, &shape, &source->style.quotes, error));

    TRY(header_find(source, options, shape.width, error));
    guint text;
    if (broken && g_ptr_array_find_with_equal_func(source->names, known->text, g_str_equal, &text))
        source->spill = text + 1;
    return EMO_OK;
}

/* Commas come last: where they tie with another separator, they are decimal commas or lists. */
static emo_status csv_open(table *source, const data_options *options, emo_error *error) {
    return open_with(source, options, "\t;|,", error);
}

static emo_status tsv_open(table *source, const data_options *options, emo_error *error) {
    return options->format ? open_with(source, options, "\t", error)
                           : csv_open(source, options, error);
}

static emo_status csv_next(table *source, emo_error *error) {
    record *row = source->row;
    const size_t width = source->names->len; /* 0 while the header is sought */
    TRY(delimited_next(source->lines, source->style, row, error));
    if (source->spill && row->count > width)
        record_join(row, source->spill - 1, row->count - width, source->style.separator);
    /* Guessing which cell was cut in two would pair a text with the wrong label. */
    if (width > 0 && row->used > width)
        return FAIL(error, EMO_BAD_INPUT,
                    "line %zu has %zu cells, but this %s table has %zu columns; put quotes around "
                    "a cell that holds the separator",
                    row->line, row->used, source->description, width);
    return EMO_OK;
}

const table_format csv_format = {"csv", (const char *const[]){"csv", "psv", NULL}, .open = csv_open,
                                 .next = csv_next};
const table_format tsv_format = {"tsv", (const char *const[]){"tsv", "tab", NULL}, .open = tsv_open,
                                 .next = csv_next};
