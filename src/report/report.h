/* An audit's findings for people: a page and a few lines. Both are drawn from the values that
 * docs/results.md describes, and compute nothing. */
#ifndef EMO_REPORT_REPORT_H
#define EMO_REPORT_REPORT_H

#include <jansson.h>

#include "base/error.h"

/* One self-contained HTML page, in UTF-8. `details` holds the rows behind `result`. The caller
 * releases `*html` with free(). */
emo_status report_html(const json_t *result, const json_t *details, char **html, emo_error *error);

/* The verdict in plain words, wrapped for a terminal, free of control codes and ending in a line
 * break. The caller releases it with g_free(). */
char *report_summary(const json_t *result);

#endif
