/* The cells of some columns, with each distinct value stored once. What the columns mean is decided
 * from all their values, so that it does not depend on which rows come first. */
#ifndef EMO_CORPUS_GRID_H
#define EMO_CORPUS_GRID_H

#include "corpus/buffer.h"
#include "corpus/columns.h"

typedef struct grid_value {
    int32_t id;
    size_t line, column; /* where it first appears; `column` counts within the grid */
    char cell[];
} grid_value;

enum { GRID_MISSING = -1 };

typedef struct grid {
    const column_list *columns;
    size_t rows;
    buffer ids;        /* int32_t, rows × columns: a value's id, or GRID_MISSING */
    GPtrArray *values; /* grid_value, by id */
    GHashTable *by_cell;
} grid;

grid grid_new(const column_list *columns);
void grid_clear(grid *cells);

emo_status grid_add_row(grid *cells, const record *row, emo_error *error);

/* Adds the rows of `more`, whose lines were counted from after `lines_before`. */
emo_status grid_extend(grid *cells, const grid *more, size_t lines_before, emo_error *error);

static inline const int32_t *grid_row(const grid *cells, size_t row) {
    return (const int32_t *)cells->ids.data + row * cells->columns->count;
}

static inline const grid_value *grid_value_at(const grid *cells, size_t id) {
    return cells->values->pdata[id];
}

/* For each value, the number of cells that hold it. Release it with free. */
emo_status grid_count_values(const grid *cells, size_t **out, emo_error *error);

#endif
