#include "study/text_table.h"

#include <math.h>

#include "text/plain.h"

enum { LINE_WIDTH = 100, CELL_WIDTH = 32, GAP = 2 };

GPtrArray *text_table_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
}

void text_table_row(GPtrArray *rows, const char *name) {
    g_ptr_array_add(rows, g_ptr_array_new_with_free_func(g_free));
    text_table_cell(rows, "%s", name);
}

void text_table_cell(GPtrArray *rows, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strdelimit(text, "\n\t", ' ');
    g_ptr_array_add(rows->pdata[rows->len - 1], text_cut(text, CELL_WIDTH, ""));
}

void text_table_number(GPtrArray *rows, double value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    text_table_cell(rows, "%s",
                    isnan(value) ? "-"
                                 : g_ascii_formatd(digits, sizeof digits, "%.2f",
                                                   fabs(value) < 0.005 ? 0 : value));
}

static const char *cell_at(const GPtrArray *rows, size_t r, size_t column) {
    const GPtrArray *row = rows->pdata[r];
    return column < row->len ? row->pdata[column] : "";
}

static int length_at(const GPtrArray *rows, size_t r, size_t column) {
    return (int)g_utf8_strlen(cell_at(rows, r, column), -1);
}

static void print_columns(const GPtrArray *rows, const int *widths, size_t first, size_t end,
                          GString *out) {
    for (size_t r = 0; r < rows->len; r++) {
        g_string_append_printf(out, "%*s%s%*s", GAP, "", cell_at(rows, r, 0),
                               widths[0] - GAP - length_at(rows, r, 0), "");
        for (size_t c = first; c < end; c++)
            g_string_append_printf(out, "%*s%s", widths[c] - length_at(rows, r, c), "",
                                   cell_at(rows, r, c));
        while (out->len > 0 && out->str[out->len - 1] == ' ')
            g_string_truncate(out, out->len - 1);
        g_string_append_c(out, '\n');
    }
}

void text_table_print(const GPtrArray *rows, GString *out) {
    const size_t columns = ((const GPtrArray *)rows->pdata[0])->len;
    g_autofree int *widths = g_new0(int, columns);
    for (size_t c = 0; c < columns; c++)
        for (size_t r = 0; r < rows->len; r++)
            widths[c] = MAX(widths[c], GAP + length_at(rows, r, c));
    for (size_t first = 1, end = 1; first < columns; first = end) {
        for (int used = widths[0]; end < columns && used + widths[end] <= LINE_WIDTH; end++)
            used += widths[end];
        g_string_append(out, first > 1 ? "\n" : "");
        print_columns(rows, widths, first, end, out);
    }
}

void print_name(GString *out, const char *name, int width) {
    g_autofree char *cut = g_strdelimit(text_cut(name, (size_t)ABS(width), ""), "\r\n\t", ' ');
    const int padding = ABS(width) - (int)g_utf8_strlen(cut, -1);
    g_string_append_printf(out, "%*s%s%*s", width > 0 ? padding : 0, "", cut,
                           width < 0 ? padding : 0, "");
}
