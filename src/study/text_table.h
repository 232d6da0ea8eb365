/* A table for a terminal: names on the left, other columns aligned to the right. */
#ifndef EMO_STUDY_TEXT_TABLE_H
#define EMO_STUDY_TEXT_TABLE_H

#include <glib.h>

/* A list of rows; release it with g_ptr_array_unref. */
GPtrArray *text_table_new(void);

void text_table_row(GPtrArray *rows, const char *name);
void text_table_cell(GPtrArray *rows, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Two decimals, or "-" for NaN. */
void text_table_number(GPtrArray *rows, double value);

/* A table that is too wide goes on below, with its names again. */
void text_table_print(const GPtrArray *rows, GString *out);

/* The name in a column of `width` characters, cut if need be; a negative width aligns it left. */
void print_name(GString *out, const char *name, int width);

#endif
