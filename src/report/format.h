/* Reading a result, and writing its values for people, whatever the locale. */
#ifndef EMO_REPORT_FORMAT_H
#define EMO_REPORT_FORMAT_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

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

/* "1.2 (0.4 to 2.0)" from {value, low, high}, or "n/a". Release it with g_free(). */
char *format_estimate(const json_t *estimate);

/* One paragraph, broken at spaces. `lead` starts it, and later lines are indented as far. */
void append_wrapped(GString *out, const char *lead, const char *text);

/* A paragraph for each of the result's `caveats`. */
void append_caveats(GString *out, const json_t *result);

static inline bool member_is(const json_t *object, const char *name, const char *text) {
    return g_strcmp0(json_string_value(json_object_get(object, name)), text) == 0;
}

static inline bool member_is_number(const json_t *object, const char *name) {
    return json_is_number(json_object_get(object, name));
}

/* The member `name`, or 0 if it is not an integer. */
static inline size_t member_count(const json_t *object, const char *name) {
    return (size_t)json_integer_value(json_object_get(object, name));
}

#endif
