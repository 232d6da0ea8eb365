/* An audit's findings for people: a page and a few lines. Both are drawn from the result that
 * docs/results.md describes, and compute nothing. */
#ifndef EMO_REPORT_REPORT_H
#define EMO_REPORT_REPORT_H

#include <jansson.h>

#include "study/audit/audit_details.h"

/* Writes one self-contained HTML page to `path`, atomically. */
emo_status report_write(const json_t *result, const audit_details *details, const char *path,
                        emo_error *error);

/* The verdict in plain words, wrapped for a terminal, free of control codes and ending in a line
 * break. The caller releases it with g_free(). */
char *report_summary(const json_t *result);

#endif
