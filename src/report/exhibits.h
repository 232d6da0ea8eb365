/* A run's tables and figures, picked from its result. figures/module.h describes a figure. */
#ifndef EMO_REPORT_EXHIBITS_H
#define EMO_REPORT_EXHIBITS_H

#include "report/tabular.h"

typedef struct captioned_table {
    char *name, *caption;
    tabular *table;
} captioned_table;

typedef struct exhibits {
    GArray *tables;  /* of captioned_table */
    json_t *figures; /* each with its `name` and `caption` too */
} exhibits;

exhibits exhibits_new(void);
void exhibits_clear(exhibits *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(exhibits, exhibits_clear)

/* One for each command. `map` is what map_file_read gives, or NULL. */
typedef void exhibits_fn(exhibits *self, const json_t *result, const json_t *map);
exhibits_fn exhibits_of_audit, exhibits_of_topics, exhibits_of_crossval, exhibits_of_evaluate,
    exhibits_of_transfer, exhibits_of_table, exhibits_of_agreement;

/* What an audit shares with `topics`: the topics' words, sizes and map. */
void exhibit_topics(exhibits *self, const json_t *result, const json_t *map);

/* `method` is an audit's, with its name as the member "method". */
void exhibit_gap(exhibits *self, const json_t *result, const json_t *method);

/* These tables are printed on the terminal too. */
tabular *sweep_table(const json_t *audit);
tabular *comparisons_table(const json_t *crossval);
tabular *transfer_means_table(const json_t *transfer);
tabular *transfer_pairs_table(const json_t *transfer);
tabular *joined_gaps_table(const json_t *joined);
tabular *joined_settings_table(const json_t *joined);

/* Each of the following takes over what it is given, and leaves out an exhibit that has nothing to
 * show. A name becomes part of file names, and loses all but its letters, digits and hyphens. */

void exhibit_table(exhibits *self, const char *name, tabular *table, const char *caption, ...)
    G_GNUC_PRINTF(4, 5);
void exhibit_figure(exhibits *self, const char *name, json_t *figure, const char *caption, ...)
    G_GNUC_PRINTF(4, 5);

/* Where a figure of intervals finds its marks in each row; NULL for none. */
typedef struct interval_paths {
    const char *name, *estimate; /* that may be a plain number */
    const char *other, *text;
} interval_paths;

/* `more` holds the figure's other members. `rows` is only borrowed. */
json_t *intervals_figure(const json_t *rows, interval_paths paths, json_t *more);

typedef struct matrix_cell {
    const json_t *value; /* a number or an estimate; NULL leaves the cell empty */
    double strength;
    bool marked;
} matrix_cell;

typedef struct matrix {
    const char *row_title, *column_title;
    const json_t *row_names, *column_names; /* arrays of strings or numbers */
    int decimals;
    bool whole;           /* the figure shows no decimals */
    const char *scale[3]; /* as the figure has it; all NULL for a table alone */
    matrix_cell (*cell_at)(const void *context, size_t row, size_t column);
    const void *context;
    const char *key; /* what colours and outlines mean, for the figure's caption */
} matrix;

/* As a table and as a heat map. */
void exhibit_matrix(exhibits *self, const char *name, const matrix *cells, const char *caption, ...)
    G_GNUC_PRINTF(4, 5);

/* A new array with the member at `path` of each row. */
json_t *column_of(const json_t *rows, const char *path);

/* "3 funeral, died †", a new string. The dagger marks a topic whose words name feelings. */
json_t *topic_title(const json_t *result, json_int_t id);
/* Copies of `rows`, each with the `title` of the topic that its member `id` names. */
json_t *titled_rows(const json_t *result, const json_t *rows, const char *id);
/* The sentence that explains the dagger, with a space before it; "" if no topic has one. */
const char *feelings_note(const json_t *result);

#endif
