/* CSV for spreadsheets and data frames, built in a GString and stored with file_write. Each call
 * adds one cell, with the comma before it. */
#ifndef EMO_STORE_SHEET_H
#define EMO_STORE_SHEET_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

bool sheet_reads_as_formula(const char *text);

/* A text that a spreadsheet would run as a formula gets an apostrophe in front. */
void sheet_text(GString *sheet, const char *text);
void sheet_integer(GString *sheet, int64_t value);
/* With `decimals` digits after the point; NaN leaves the cell empty. */
void sheet_real(GString *sheet, double value, int decimals);
void sheet_end_row(GString *sheet);

#endif
