/* Writing rows of a copied table as a data file. In the table's own format they keep their bytes;
 * in another, their cells. No cell is ever changed, so that the file reads back as it was. */
#ifndef EMO_CORPUS_TABLE_WRITE_H
#define EMO_CORPUS_TABLE_WRITE_H

#include "corpus/table_copy.h"

typedef struct table_output {
    const table_copy *copy;
    const char *format; /* as table_output_format gives it */
    const int32_t *rows;
    size_t count;
    const char *added_name; /* of one more column, or NULL */
    const float *added;     /* its values, [copy->rows] */
} table_output;

/* "csv", "tsv", "jsonl", "json" or "xlsx": the one that `path` ends in, or else the table's own.
 * The latter is also what NULL and the ending of the table's own file give. */
const char *table_output_format(const table_copy *copy, const char *path);

/* Atomically. */
emo_status table_write(const table_output *output, const char *path, emo_error *error);

#endif
