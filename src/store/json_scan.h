/* Walks over JSON without building it. Only for a tokenizer's vocabulary and merges and for the
 * lines of a data file, where Jansson's node for each of a million values would take most of the
 * time.
 *
 *     for (bool more = scan_open(scan, '['); more; more = scan_more(scan, ']'))
 *         scan_text(scan, room, &size);
 *
 * After a fault every call does nothing and every loop ends, so check `failed` once, at the end. */
#ifndef EMO_STORE_JSON_SCAN_H
#define EMO_STORE_JSON_SCAN_H

#include <glib.h>
#include <stdbool.h>

typedef struct json_scan {
    const char *at, *end; /* in UTF-8 */
    bool failed;
} json_scan;

/* The next character that is not white space, without taking it; NUL at the end or after a
 * fault. */
char scan_peek(json_scan *scan);
void scan_expect(json_scan *scan, char wanted);

/* Takes `bracket`, [ or {. False, and takes its partner too, when there is nothing between. */
bool scan_open(json_scan *scan, char bracket);

/* Takes a comma and returns true, or takes `bracket`, ] or }. */
bool scan_more(json_scan *scan, char bracket);

/* A string's value, without a NUL after it: in place if it has no escapes, and else in `room`. */
const char *scan_text(json_scan *scan, GString *room, size_t *size);

/* The text must have a NUL at or after `end`. */
double scan_number(json_scan *scan);

/* Passes over any value, looking only at its quotes and brackets, and returns its start. */
const char *scan_skip(json_scan *scan);

#endif
