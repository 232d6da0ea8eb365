/* A data file as named columns and rows of cells, whatever its format. Errors name the line; the
 * caller adds the file. */
#ifndef EMO_CORPUS_TABLE_H
#define EMO_CORPUS_TABLE_H

#include "corpus/delimited.h"
#include "corpus/known.h"
#include "corpus/options.h"

typedef struct table table;

/* A format is one row of the list in table.c. */
typedef struct table_format {
    const char *name;
    const char *const *extensions;
    /* Fills in the table from `description` on. */
    emo_status (*open)(table *source, const data_options *options, emo_error *error);
    /* Reads the next row into `source->row`. */
    emo_status (*next)(table *source, emo_error *error);
    /* Optional, where rows are not simply the lines of `source->lines`: goes back to `line`. */
    emo_status (*rewind)(table *source, size_t line, bool last, emo_error *error);
} table_format;

typedef struct table_file {
    char *path; /* NULL for standard input */
    char *name; /* within the folder that was given; NULL if a file was */
    char *stem; /* without folders or extensions */
    size_t lines_before;
} table_file;

struct table {
    const table_format *format;
    const known_corpus *known; /* or NULL */
    bool unrepaired;
    const progress *listener;
    const char *encoding;
    GArray *files; /* table_file; only a known corpus's folder gives more than one */
    size_t file;   /* the one that `lines` reads */
    line_reader *lines;
    record *row;

    const char *description;
    GPtrArray *names; /* one for each column; "" when it has none */
    bool has_header;
    size_t title_lines;         /* those above the header that are not blank */
    size_t guessed_header_line; /* 0 unless the header was told by its looks alone */
    size_t first_line;          /* of the data */
    dialect style;              /* of a delimited file */
    size_t spill;               /* from 1: the column that takes a row's extra cells, if any */

    /* A format that has no lines holds its rows here, and reads on from `held_at`. */
    buffer held;
    size_t held_at, held_rows, held_width;
};

/* "-" is standard input, and so is NULL. Where columns are not `needed`, a file may be plain
 * lines; for NULL that is assumed, so that each line is had as it comes. */
emo_status table_open(const char *path, const data_options *options, bool needed,
                      const progress *listener, table **out, emo_error *error);

static inline table_file *table_file_at(const table *source, size_t index) {
    return &g_array_index(source->files, table_file, index);
}

/* Turns to the first file, or to the next. */
emo_status table_open_file(table *source, size_t index, emo_error *error);

/* The file that a row's line is in; `line` becomes its number there. */
const table_file *table_locate(const table *source, size_t *line);

/* The share of the table that has been read; negative for a pipe. */
double table_share(const table *source);

/* Goes to the first row that starts on `line` or later. */
emo_status table_seek(table *source, size_t line, bool last, emo_error *error);

/* Goes to the first row of data. `last` promises that this will not be done again. */
emo_status table_rewind(table *source, bool last, emo_error *error);

/* Reads `source->row`, whose `line` is 0 at the end. */
emo_status table_next(table *source, emo_error *error);

/* Whether its rows follow from the lines of one file alone, so that parts can be read apart. */
bool table_is_only_lines(const table *source);

/* Such a table with other lines, and another record for its rows. It owns nothing. */
table table_over(const table *source, line_reader *lines, record *row);

/* Whether the current row is a copy of the header, as in files that were joined end to end. */
bool table_row_is_header(const table *source);

/* Names the file in `error`, and a known corpus that `source` (or NULL) is like. Returns `status`.
 */
emo_status table_blame(const table *source, const char *path, emo_status status, emo_error *error);

void table_free(table *source);
DEFINE_AUTO(table)

extern const table_format csv_format, tsv_format, json_format, jsonl_format, xlsx_format,
    bare_format;

#endif
