/* The thesis's tables, for a terminal. */
#ifndef EMO_REPORT_AUDIT_TABLES_H
#define EMO_REPORT_AUDIT_TABLES_H

#include <glib.h>
#include <jansson.h>

/* What audit_table_join wrote. */
void audit_table_print(const json_t *table, GString *out);

/* From one audit's result: its row of that table under --recipe thesis, and its sweep of lambda if
 * it has one. */
void audit_extras_print(const json_t *result, GString *out);

#endif
