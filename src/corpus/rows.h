/* The rows of a table, with only the columns that a plan names, before anything is made of them. */
#ifndef EMO_CORPUS_ROWS_H
#define EMO_CORPUS_ROWS_H

#include "corpus/corpus.h"
#include "corpus/grid.h"
#include "corpus/table_copy.h"
#include "corpus/text_hash.h"

/* The per-row arrays hold the rows that have a text. */
typedef struct row_store {
    size_t seen; /* with those that were dropped */
    size_t count;
    text_pool pool;
    buffer texts;      /* hashed_text */
    buffer lines;      /* size_t */
    buffer numbers;    /* int32_t, from 1 */
    buffer dropped;    /* dropped_row */
    grid cells[ROLES]; /* but for the text's */
} row_store;

/* Reads the rest of `source`. Each row is also added to `copy`, unless that is NULL. */
emo_status rows_read(table *source, const column_plan *plan, table_copy *copy, row_store *out,
                     emo_error *error);

/* Drops the rows that have a reason, which is NULL for the others. */
emo_status rows_drop(row_store *rows, const char *const *reasons, emo_error *error);

void row_store_clear(row_store *rows);

#endif
