/* Walks over JSON without building it. Only for a tokenizer's vocabulary and merges, where
 * Jansson's node for each of up to a million values would double a short command's time.
 *
 *     for (bool more = scan_open(scan, '['); more; more = scan_more(scan, ']'))
 *         scan_string(scan, text);
 *
 * After a fault every call does nothing and every loop ends, so check `failed` once, at the end. */
#ifndef EMO_TEXT_JSON_SCAN_H
#define EMO_TEXT_JSON_SCAN_H

#include "text/unicode.h"

typedef struct json_scan {
    const char *at; /* in text that ends with a NUL */
    bool failed;
} json_scan;

/* The next character that is not white space, without taking it; NUL after a fault. */
char scan_peek(json_scan *scan);
void scan_expect(json_scan *scan, char wanted);

/* Takes `bracket`, [ or {. False, and takes its partner too, when there is nothing between. */
bool scan_open(json_scan *scan, char bracket);

/* Takes a comma and returns true, or takes `bracket`, ] or }. */
bool scan_more(json_scan *scan, char bracket);

/* Appends a string's value to `out`. */
void scan_string(json_scan *scan, GString *out);

/* Sets `key` to a member's name, and takes the colon. */
void scan_key(json_scan *scan, GString *key);
double scan_number(json_scan *scan);

/* Passes over any value, looking only at its quotes and brackets. */
span scan_skip(json_scan *scan);

#endif
