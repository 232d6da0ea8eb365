/* Writing one sheet as an xlsx workbook (ECMA-376). No cell is a formula.
 */
#ifndef EMO_CORPUS_WORKBOOK_WRITE_H
#define EMO_CORPUS_WORKBOOK_WRITE_H

#include "store/file.h"

typedef struct workbook_row {
    const char *const *cells;
    /* Of the first cells, as corpus/worksheet.h names them. Any later cell is a number if it is
     * written as a plain one. */
    const char *kinds;
} workbook_row;

typedef struct workbook_rows {
    size_t count, width;
    workbook_row (*row_at)(void *user, size_t row);
    void *user;
} workbook_rows;

/* The caller commits `file`. */
emo_status workbook_write(const workbook_rows *rows, atomic_file *file, emo_error *error);

#endif
