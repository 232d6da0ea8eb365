/* An explained prediction as bars, for a terminal. */
#ifndef EMO_REPORT_BARS_H
#define EMO_REPORT_BARS_H

#include <glib.h>
#include <jansson.h>

/* `record` is one line of `predict --explain`. What is appended holds no control codes. */
void bars_print(const json_t *record, GString *out);

#endif
