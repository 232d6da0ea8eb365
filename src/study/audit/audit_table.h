/* Several audits side by side, as in Tables 14 and 15 of Wegge, Topic Bias in Emotion
 * Classification. docs/thesis.md lists the fields. */
#ifndef EMO_STUDY_AUDIT_TABLE_H
#define EMO_STUDY_AUDIT_TABLE_H

#include <jansson.h>

#include "base/error.h"
#include "study/settings.h"

/* A new object: the row of one audit's result. */
json_t *audit_table_row(const char *name, const json_t *result);

/* The same for an audit's folder or its result file, which names the row. Refuses the file that -o
 * names. */
emo_status audit_table_read(const char *path, const settings *options, json_t **row,
                            emo_error *error);

/* Adds {format, methods, audits, average} to `table`, from an array of rows. */
void audit_table_join(json_t *rows, json_t *table);

#endif
