#include "corpus/record.h"

#include <string.h>

#include "corpus/cell.h"

record *record_new(void) {
    record *row = g_new(record, 1); /* most of `cells` is never touched */
    row->line = row->count = row->used = 0;
    row->scratch = g_string_new("");
    row->bytes = g_string_new("");
    return row;
}

void record_free(record *row) {
    if (!row)
        return;
    g_string_free(row->bytes, true);
    g_string_free(row->scratch, true);
    g_free(row);
}

void record_start(record *row, size_t line) {
    row->line = line;
    row->count = row->used = 0;
    g_string_truncate(row->bytes, 0);
}

static void set_cell(record *row, size_t column, const char *bytes, size_t size) {
    if (size > 0 && ((signed char)bytes[0] <= ' ' || (signed char)bytes[size - 1] <= ' '))
        cell_trim(&bytes, &size);
    const size_t start = row->bytes->len;
    g_string_set_size(row->bytes, start + size + 1);
    memcpy(row->bytes->str + start, bytes, size);
    row->bytes->str[start + size] = '\0';
    row->cells[column].start = (int)start;
    row->cells[column].size = (int)size;
    if (size > 0)
        row->used = MAX(row->used, column + 1);
}

void record_add(record *row, const char *bytes, size_t size) {
    const size_t column = row->count++;
    if (column >= MAX_COLUMNS)
        return;
    if (bytes) {
        set_cell(row, column, bytes, size);
    } else {
        row->cells[column].start = -1;
        row->cells[column].size = 0;
    }
}

void record_replace(record *row, size_t column, const char *cell) {
    set_cell(row, column, cell, strlen(cell));
}

void record_join(record *row, size_t first, size_t extra, char separator) {
    GString *joined = g_string_assign(row->scratch, record_cell(row, first));
    for (size_t i = 1; i <= extra; i++)
        g_string_append_printf(joined, "%c%s", separator, record_cell(row, first + i));
    row->count -= extra;
    memmove(row->cells + first, row->cells + first + extra,
            (row->count - first) * sizeof *row->cells);
    set_cell(row, first, joined->str, joined->len);
    row->used = row->count;
    while (row->used > 0 && row->cells[row->used - 1].size == 0)
        row->used--;
}
