/* Writing users' data where a terminal might act on it. */
#ifndef EMO_CLI_TERMINAL_H
#define EMO_CLI_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

/* Prints without control codes, but for line feeds and tabs. */
void print_text(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes JSON to standard output at once. On a terminal, the control codes that JSON allows in its
 * strings are escaped. False when the write fails. */
bool print_json(const char *json, size_t size);

/* The columns of the terminal that `stream` goes to, or 0 if it is none that can redraw a line. */
int terminal_width(FILE *stream);

#endif
