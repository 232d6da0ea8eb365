/* Where the answers of --predictions stand: in columns of the data, or in a file of their own. */
#ifndef EMO_STUDY_ANSWER_TABLE_H
#define EMO_STUDY_ANSWER_TABLE_H

#include "corpus/table_copy.h"
#include "study/audit/given/answer_reader.h"

typedef struct answer_table {
    const table_copy *cells;
    table_copy *own_cells;
    size_t *columns;  /* one, or one for each label in their order */
    size_t count;     /* 0: each row is a line of `predict` */
    int32_t *row_of;  /* for each of the corpus's rows, its row in `cells`; or -1 */
    size_t unmatched; /* rows of `cells` that belong to no row of the data file */
    char *matched_by; /* "position", "row" or a column's name; NULL for the data's own columns */
} answer_table;

emo_status answer_table_open(const corpus *data, const settings *options,
                             const answer_reader *reader, const progress *listener,
                             answer_table **out, emo_error *error);
void answer_table_free(answer_table *self);
DEFINE_AUTO(answer_table)

/* The names of its columns, joined by commas, for g_free; NULL if they have none. */
char *answer_table_columns(const answer_table *self);

#endif
