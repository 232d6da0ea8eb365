/* The cells of one sheet of a workbook, as text. */
#ifndef EMO_CORPUS_WORKSHEET_H
#define EMO_CORPUS_WORKSHEET_H

#include <stdint.h>

#include "corpus/workbook.h"

/* Each is followed by its text as it is stored. Empty cells are left out, and the rest are in
 * reading order. */
typedef struct sheet_cell {
    uint32_t row;    /* from 1 */
    uint32_t column; /* from 0 */
    uint32_t size;
    uint32_t kind; /* 'n' for a number, 'b' for a truth value, 's' for a text */
} sheet_cell;

typedef struct shared_strings {
    buffer bytes, ends; /* size_t for each string */
} shared_strings;

void shared_strings_clear(shared_strings *strings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(shared_strings, shared_strings_clear)

emo_status shared_strings_read(workbook *book, const char *part, shared_strings *out,
                               emo_error *error);

typedef struct worksheet {
    buffer cells;
    size_t rows;  /* that are not empty */
    size_t width; /* of the widest */
} worksheet;

emo_status worksheet_read(workbook *book, const char *part, const shared_strings *strings,
                          worksheet *out, emo_error *error);

#endif
