/* The one model of a table, which is written as CSV, as LaTeX and for a terminal. Its rows are JSON
 * objects, mostly a result's own, and its columns say where in a row their cells are. */
#ifndef EMO_REPORT_TABULAR_H
#define EMO_REPORT_TABULAR_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* Besides a number of decimals. */
enum { AS_GIVEN = -1, P_VALUE = -2 };

/* A cell is a string, a list of them, a number, a truth value, or an estimate {value, low, high}.
 */
typedef struct tabular_column {
    const char *path; /* as json_at takes it */
    const char *heading;
    int decimals;
    const char *key; /* the heading in CSV; NULL: the path, with underscores */
} tabular_column;

typedef struct tabular {
    json_t *rows;
    GArray *columns; /* of tabular_column, each with its key */
    GStringChunk *strings;
} tabular;

/* Takes over `rows`, an array or NULL. `columns` is NULL, or ends with a NULL path. */
tabular *tabular_new(json_t *rows, const tabular_column *columns);
void tabular_free(tabular *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(tabular, tabular_free)

#define COLUMNS(...) ((const tabular_column[]){__VA_ARGS__, {0}})

/* Copies the column, unless all its cells are empty: so a table shows what its run has. */
void tabular_add_column(tabular *table, tabular_column column);

static inline const tabular_column *tabular_column_at(const tabular *table, size_t index) {
    return &g_array_index(table->columns, tabular_column, index);
}

/* NULL if it is empty. */
const json_t *tabular_cell(const tabular *table, size_t row, size_t column);

/* The column's first cell that is not empty, which shows its type. */
const json_t *tabular_sample(const tabular *table, size_t column);

/* A cell for people, free of control codes; of an estimate, its value. Release it with g_free. */
char *cell_text(const json_t *cell, int decimals);
/* The same with a true minus sign. */
char *cell_typeset(const json_t *cell, int decimals);

/* Numbers have one more decimal than they are shown with, and an estimate takes three columns. */
void tabular_sheet(const tabular *table, GString *sheet);
void tabular_print(const tabular *table, GString *out);

/* These make new arrays of rows, which share their cells with the source. */

/* A row for each member of an object of objects, with the member's name as `key`. */
json_t *rows_of_members(const json_t *object, const char *key);

/* For each of `outer`, the rows in its `member`, with the outer row as "of". That member is an
 * array of rows, or an object of them, whose names become `name`. Takes over `outer`. */
json_t *rows_within(json_t *outer, const char *member);

#endif
