/* Writing a result's values for people, whatever the locale. */
#ifndef EMO_REPORT_FORMAT_H
#define EMO_REPORT_FORMAT_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#include "store/json_value.h"
#include "text/plain.h"

/* Returned by value, so that `format_count(n).text` can stand among printf's arguments. */
typedef struct numeral {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
} numeral;

numeral format_decimal(double value, int decimals);

/* The member `name` with one decimal, or "n/a" if it is not a number. */
numeral format_points(const json_t *object, const char *name);

/* With commas between thousands. */
numeral format_count(size_t count);

/* "1 row", "2,000 rows". Release it with g_free(). */
char *format_counted(size_t count, const char *noun);

/* One paragraph, broken at spaces. `lead` starts it, and later lines are indented as far. */
void append_wrapped(GString *out, const char *lead, const char *text);

/* A paragraph for each of the result's `caveats`. */
void append_caveats(GString *out, const json_t *result);

#endif
