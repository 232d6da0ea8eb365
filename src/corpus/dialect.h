/* Working out a file's separator and quoting. Both calls leave `lines` anywhere. */
#ifndef EMO_CORPUS_DIALECT_H
#define EMO_CORPUS_DIALECT_H

#include "corpus/delimited.h"

/* How well a separator cuts the first rows. */
typedef struct table_shape {
    char separator;
    size_t width;   /* the commonest number of cells */
    size_t rows;    /* those looked at */
    size_t fitting; /* those with `width` cells */
    bool headed;    /* an early row has a usual name of a column, and all below are as wide */
} table_shape;

/* The best of `separators`, the earlier winning a tie; NO_SEPARATOR if none cuts most rows. */
emo_status dialect_find_shape(line_reader *lines, const char *separators, table_shape *out,
                              emo_error *error);

emo_status dialect_find_quoting(line_reader *lines, const table_shape *shape, quoting *out,
                                emo_error *error);

#endif
