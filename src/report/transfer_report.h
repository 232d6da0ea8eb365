/* A transfer for people: tables for a terminal, and a page. Both are drawn from the result that
 * docs/transfer.md describes. */
#ifndef EMO_REPORT_TRANSFER_REPORT_H
#define EMO_REPORT_TRANSFER_REPORT_H

#include <glib.h>
#include <jansson.h>

#include "base/error.h"

void transfer_print(const json_t *result, GString *out);

/* Writes one self-contained HTML page to `path`, atomically. */
emo_status transfer_report_write(const json_t *result, const char *path, emo_error *error);

#endif
