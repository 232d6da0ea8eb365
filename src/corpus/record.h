/* One row of a table, as trimmed cells. Its memory is used again for the next row. */
#ifndef EMO_CORPUS_RECORD_H
#define EMO_CORPUS_RECORD_H

#include <glib.h>
#include <stdbool.h>

#include "corpus/bounds.h"

typedef struct record {
    size_t line;  /* where it starts; 0 at the end of the table */
    size_t count; /* of cells; past MAX_COLUMNS they are counted but not kept */
    size_t used;  /* one more than the index of the last cell that is not empty */
    GString *bytes;
    GString *scratch; /* for a format that has to rewrite a cell */
    struct {
        int start, size; /* start is -1 for a cell that is absent, like JSON's null */
    } cells[MAX_COLUMNS];
} record;

record *record_new(void);
void record_free(record *row);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(record, record_free)

void record_start(record *row, size_t line);

/* NULL `bytes` add an absent cell. */
void record_add(record *row, const char *bytes, size_t size);

void record_replace(record *row, size_t column, const char *cell);

/* Makes one cell of `first` and the `extra` cells after it, with `separator` between them. */
void record_join(record *row, size_t first, size_t extra, char separator);

/* NULL when absent. */
static inline const char *record_cell(const record *row, size_t column) {
    if (column >= row->count || row->cells[column].start < 0)
        return NULL;
    return row->bytes->str + row->cells[column].start;
}

#endif
