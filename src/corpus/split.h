/* Stratified splits that never cut a unit. The part that a row lands in depends on the set of rows
 * and on the random stream, not on the order of the file or of `rows`. */
#ifndef EMO_CORPUS_SPLIT_H
#define EMO_CORPUS_SPLIT_H

#include "base/random.h"
#include "corpus/corpus.h"

/* The rows to split. For all of them: `{data, data->order, data->rows, NULL}`. */
typedef struct split_rows {
    const corpus *data;
    const int32_t *rows;
    size_t count;
    const int32_t
        *strata; /* optional, for each row of the corpus, from -1: topics to balance too */
} split_rows;

/* Sets part_of[i], from 0, for rows[i], so that the parts' sizes are in about the proportions of
 * `shares`. No part is empty: with fewer units than parts it fails. */
emo_status split_shares(const split_rows *subset, const double *shares, size_t parts, rng stream,
                        int32_t *part_of, emo_error *error);

/* Sets fold[i], from 0, for rows[i]. */
emo_status split_folds(const split_rows *subset, int folds, rng stream, int32_t *fold,
                       emo_error *error);

/* Sets held_out[i] to 1 for about `share` of the rows and to 0 for the rest. Neither is empty. */
emo_status split_hold_out(const split_rows *subset, double share, rng stream, int32_t *held_out,
                          emo_error *error);

#endif
