/* A table held in memory as its file has it: every row, used or not, with every column. Row r is
 * the one that users count as r + 1. */
#ifndef EMO_CORPUS_TABLE_COPY_H
#define EMO_CORPUS_TABLE_COPY_H

#include "corpus/table.h"

typedef enum copy_format {
    COPY_DELIMITED,
    COPY_JSON_LINES,
    COPY_JSON_ARRAY,
    COPY_WORKBOOK,
    COPY_OTHER, /* plain lines, or a known corpus's coded layout: only the cells are kept */
} copy_format;

typedef struct table_copy {
    copy_format format;
    dialect style;
    bool quotes_are_text; /* whatever they look like, since a known corpus says so */
    bool has_header;
    char *encoding; /* as the user named it, or NULL */
    char **paths;   /* of the files that were read; none for standard input */
    size_t width;
    char **names; /* [width]; "" for a column without one */

    /* The title and the header of a delimited file, without the last line end; or "". */
    char *top;
    const char *line_end;

    size_t rows;
    buffer places, bytes;
    GString *lines; /* those that were read since the last row */
    size_t lines_taken, held_taken;
} table_copy;

/* Call it between table_open and the last table_rewind. The table must not be read once the copy
 * is freed. */
table_copy *table_copy_new(table *source);
void table_copy_free(table_copy *copy);
DEFINE_AUTO(table_copy)

/* Keeps the row that `source` has just read. */
emo_status table_copy_add(table_copy *copy, const table *source, emo_error *error);

/* All the rows of a table that was just opened. */
emo_status table_copy_read(table *source, table_copy **out, emo_error *error);

typedef struct copied_row {
    /* Its lines without the last line end, its JSON value, or in a workbook the kind of each cell
     * as corpus/worksheet.h names them; else "". */
    const char *source;
    const char *cells; /* `count` strings, one after the other */
    size_t count;      /* which may be more or less than the table's width */
    bool repeats_header;
} copied_row;

copied_row table_copy_row(const table_copy *copy, size_t row);

/* `cells` receives `width` strings, with "" for those that the row lacks. */
void table_copy_cells(const table_copy *copy, size_t row, const char **cells);

/* One of them. */
const char *table_copy_cell(const table_copy *copy, size_t row, size_t column);

static inline bool table_copy_is_json(const table_copy *copy) {
    return copy->format == COPY_JSON_LINES || copy->format == COPY_JSON_ARRAY;
}

#endif
