/* Several audits side by side, as in Tables 14 and 15 of Wegge, Topic Bias in Emotion
 * Classification. docs/thesis.md lists the fields. */
#ifndef EMO_STUDY_AUDIT_TABLE_H
#define EMO_STUDY_AUDIT_TABLE_H

#include <glib.h>
#include <jansson.h>

#include "base/error.h"

/* A new object: the row of one audit's result. */
json_t *audit_table_row(const char *name, const json_t *result);

/* The same for an audit's folder or its result file, which names the row. Refuses `spared`, a file
 * that is about to be written; it may be NULL. */
emo_status audit_table_read(const char *path, const char *spared, json_t **row, emo_error *error);

/* Adds {format, methods, audits, average} to `table`, from an array of rows. */
void audit_table_join(json_t *rows, json_t *table);

/* One line for each audit and method. */
void audit_table_sheet(const json_t *table, GString *sheet);

#endif
