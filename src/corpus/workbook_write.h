/* Writing one sheet as an xlsx workbook (ECMA-376). A cell is a number or a text, never a formula.
 */
#ifndef EMO_CORPUS_WORKBOOK_WRITE_H
#define EMO_CORPUS_WORKBOOK_WRITE_H

#include "store/file.h"

typedef struct workbook_rows {
    size_t count, width;
    const char *const *(*cells_of)(void *user, size_t row);
    void *user;
} workbook_rows;

/* The caller commits `file`. */
emo_status workbook_write(const workbook_rows *rows, atomic_file *file, emo_error *error);

#endif
