#include "report/tabular.h"

#include <math.h>
#include <string.h>

#include "report/format.h"
#include "store/sheet.h"
#include "study/text_table.h"

static void add_row(json_t *rows, const json_t *source, const char *key, json_t *value) {
    json_t *row = json_object();
    json_object_update(row, (json_t *)source);
    json_object_set_new(row, key, value);
    json_array_append_new(rows, row);
}

json_t *rows_of_members(const json_t *object, const char *key) {
    json_t *rows = json_array(), *member;
    const char *name;
    json_object_foreach((json_t *)object, name, member) {
        add_row(rows, member, key, json_string(name));
    }
    return rows;
}

json_t *rows_within(json_t *outer, const char *member) {
    json_t *rows = json_array();
    for (size_t i = 0; i < json_array_size(outer); i++) {
        json_t *parent = json_array_get(outer, i), *found = json_at(parent, member);
        json_auto_t *inner =
            json_is_object(found) ? rows_of_members(found, "name") : json_incref(found);
        for (size_t j = 0; j < json_array_size(inner); j++)
            add_row(rows, json_array_get(inner, j), "of", json_incref(parent));
    }
    json_decref(outer);
    return rows;
}

tabular *tabular_new(json_t *rows, const tabular_column *columns) {
    tabular *table = g_new(tabular, 1);
    *table = (tabular){rows, g_array_new(FALSE, FALSE, sizeof *columns), g_string_chunk_new(256)};
    for (; columns && columns->path; columns++)
        tabular_add_column(table, *columns);
    return table;
}

void tabular_free(tabular *table) {
    json_decref(table->rows);
    g_array_unref(table->columns);
    g_string_chunk_free(table->strings);
    g_free(table);
}

void tabular_add_column(tabular *table, tabular_column column) {
    char *key = g_string_chunk_insert(table->strings, column.key ? column.key : column.path);
    column.key = column.key ? key : g_strdelimit(key, ".", '_');
    column.path = g_string_chunk_insert(table->strings, column.path);
    column.heading = g_string_chunk_insert(table->strings, column.heading);
    g_array_append_val(table->columns, column);
    if (!tabular_sample(table, table->columns->len - 1))
        g_array_set_size(table->columns, table->columns->len - 1);
}

const json_t *tabular_cell(const tabular *table, size_t row, size_t column) {
    const json_t *cell =
        json_at(json_array_get(table->rows, row), tabular_column_at(table, column)->path);
    const bool empty = json_is_null(cell) || (json_is_array(cell) && !json_array_size(cell)) ||
                       (json_is_object(cell) && !member_is_number(cell, "value"));
    return empty ? NULL : cell;
}

const json_t *tabular_sample(const tabular *table, size_t column) {
    const json_t *cell = NULL;
    for (size_t row = 0; !cell && row < json_array_size(table->rows); row++)
        cell = tabular_cell(table, row, column);
    return cell;
}

static numeral real_text(double value, int decimals) {
    numeral out = {"<0.001"};
    if (decimals == AS_GIVEN)
        g_ascii_formatd(out.text, sizeof out.text, "%g", value);
    else if (decimals != P_VALUE || value >= 0.001)
        out = format_decimal(value, decimals == P_VALUE ? 3 : decimals);
    return out;
}

char *cell_text(const json_t *cell, int decimals) {
    if (json_is_object(cell))
        return cell_text(json_object_get(cell, "value"), decimals);
    if (json_is_real(cell))
        return g_strdup(real_text(json_real_value(cell), decimals).text);
    if (json_is_integer(cell) && json_integer_value(cell) >= 0 && decimals != AS_GIVEN)
        return g_strdup(format_count((size_t)json_integer_value(cell)).text);
    if (json_is_integer(cell))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(cell));
    if (json_is_boolean(cell))
        return g_strdup(json_is_true(cell) ? "yes" : "no");
    if (json_is_string(cell))
        return format_plain(json_string_value(cell));
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(cell); i++) {
        g_autofree char *item = cell_text(json_array_get(cell, i), decimals);
        g_string_append_printf(list, "%s%s", i ? ", " : "", item);
    }
    return g_string_free(list, FALSE);
}

char *cell_typeset(const json_t *cell, int decimals) {
    g_autofree char *text = cell_text(cell, decimals);
    const bool negative = *text == '-' && (json_is_number(cell) || json_is_object(cell));
    return negative ? g_strconcat("−", text + 1, NULL) : g_steal_pointer(&text);
}

static void sheet_cell(GString *sheet, const json_t *cell, int decimals) {
    enum { MANY_DECIMALS = 8 };
    if (json_is_real(cell)) {
        sheet_real(sheet, json_real_value(cell), decimals < 0 ? MANY_DECIMALS : decimals + 1);
    } else if (json_is_integer(cell) || json_is_boolean(cell)) {
        sheet_integer(sheet, json_integer_value(cell) + json_is_true(cell));
    } else {
        g_autofree char *text = cell_text(cell, decimals);
        sheet_text(sheet, text);
    }
}

static const struct {
    const char *member, *suffix;
} PARTS[] = {{"value", ""}, {"low", "_low"}, {"high", "_high"}};

void tabular_sheet(const tabular *table, GString *sheet) {
    g_autofree size_t *parts = g_new(size_t, table->columns->len);
    for (size_t column = 0; column < table->columns->len; column++) {
        parts[column] = json_is_object(tabular_sample(table, column)) ? G_N_ELEMENTS(PARTS) : 1;
        g_autofree char *key = format_plain(tabular_column_at(table, column)->key);
        for (size_t part = 0; part < parts[column]; part++) {
            g_autofree char *heading = g_strconcat(key, PARTS[part].suffix, NULL);
            sheet_text(sheet, heading);
        }
    }
    sheet_end_row(sheet);
    for (size_t row = 0; row < json_array_size(table->rows); row++) {
        for (size_t column = 0; column < table->columns->len; column++) {
            const json_t *cell = tabular_cell(table, row, column);
            for (size_t part = 0; part < parts[column]; part++)
                sheet_cell(sheet,
                           parts[column] > 1 ? json_object_get(cell, PARTS[part].member) : cell,
                           tabular_column_at(table, column)->decimals);
        }
        sheet_end_row(sheet);
    }
}

static char *printed_cell(const tabular *table, size_t row, size_t column) {
    const json_t *cell = tabular_cell(table, row, column);
    const int decimals = tabular_column_at(table, column)->decimals;
    g_autofree char *value = cell_text(cell, decimals);
    if (!member_is_number(cell, "low"))
        return g_steal_pointer(&value);
    g_autofree char *low = cell_text(json_object_get(cell, "low"), decimals);
    g_autofree char *high = cell_text(json_object_get(cell, "high"), decimals);
    return g_strdup_printf("%s (%s to %s)", value, low, high);
}

void tabular_print(const tabular *table, GString *out) {
    g_autoptr(GPtrArray) cells = text_table_new();
    for (size_t line = 0; line <= json_array_size(table->rows); line++) {
        for (size_t column = 0; column < table->columns->len; column++) {
            g_autofree char *text = line ? printed_cell(table, line - 1, column)
                                         : format_plain(tabular_column_at(table, column)->heading);
            if (column == 0)
                text_table_row(cells, text);
            else
                text_table_cell(cells, "%s", text);
        }
    }
    if (cells->len)
        text_table_print(cells, out);
}
