#include "store/sheet.h"

#include <csv.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

static bool at_row_start(const GString *sheet) {
    return sheet->len == 0 || sheet->str[sheet->len - 1] == '\n';
}

static void add_cell(GString *sheet, const char *cell) {
    if (!at_row_start(sheet))
        g_string_append_c(sheet, ',');
    else if (!*cell)
        cell = "\"\""; /* or the next cell would take itself for the first */
    g_string_append(sheet, cell);
}

bool sheet_reads_as_formula(const char *text) {
    const char first = text[strspn(text, " \n")];
    return first && strchr("=+-@\t\r", first);
}

void sheet_text(GString *sheet, const char *text) {
    g_autofree char *inert = g_strconcat(sheet_reads_as_formula(text) ? "'" : "", text, NULL);
    /* Some locales split cells at semicolons, and some importers at tabs. */
    if (!strpbrk(inert, ",;\t\"\r\n")) {
        add_cell(sheet, inert);
        return;
    }
    const size_t length = strlen(inert), room = 2 * length + 2;
    g_autofree char *quoted = g_malloc0(room + 1);
    csv_write(quoted, room, inert, length);
    add_cell(sheet, quoted);
}

void sheet_integer(GString *sheet, int64_t value) {
    char cell[24];
    g_snprintf(cell, sizeof cell, "%" G_GINT64_FORMAT, value);
    add_cell(sheet, cell);
}

void sheet_real(GString *sheet, double value, int decimals) {
    char format[16], cell[400] = "";
    g_snprintf(format, sizeof format, "%%.%df", decimals);
    if (!isnan(value))
        g_ascii_formatd(cell, sizeof cell, format, value);
    add_cell(sheet, cell);
}

void sheet_end_row(GString *sheet) {
    g_string_append_c(sheet, '\n');
}
