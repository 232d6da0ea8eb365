/* What the text of one cell means. */
#ifndef EMO_CORPUS_CELL_H
#define EMO_CORPUS_CELL_H

#include <stdbool.h>
#include <stddef.h>

/* Narrows a span of UTF-8 to leave out white space at both ends. */
void cell_trim(const char **bytes, size_t *size);

/* A finite decimal number, with a point or a comma. */
bool cell_number(const char *cell, double *number);

/* A number as JSON and spreadsheets would write it again: "2.5" and "1E-3", not "007" or "2.50". */
bool cell_is_plain_number(const char *cell);

/* 1 for 1, true, yes or x; 0 for 0, false or no; otherwise -1. */
int cell_truth(const char *cell);

/* Whether so many of `all` cells are of a kind that the others must be slips. */
static inline bool cells_are_mostly(size_t some, size_t all) {
    return 20 * some >= 19 * all;
}

/* NULL, or how R, pandas and spreadsheets write a missing value. Not for texts. */
bool cell_is_missing(const char *cell);

/* Whether it reads like a text: several words, or a long run of a script without spaces. */
bool cell_is_prose(const char *cell);

/* The form in which names are compared: "Joy", " joy " and "JOY." are one, as are "1" and "1.0".
 * Release it with g_free. */
char *cell_key(const char *cell);

/* Whether it is among `words`, which end with NULL, ignoring ASCII case. */
bool cell_among(const char *cell, const char *const *words);

#endif
