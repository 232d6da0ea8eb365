#include "report/exhibits.h"

#include <math.h>

#include "report/figures/module.h"
#include "report/format.h"
#include "store/json_file.h"

static void captioned_table_clear(gpointer pointer) {
    captioned_table *entry = pointer;
    g_free(entry->name);
    g_free(entry->caption);
    tabular_free(entry->table);
}

exhibits exhibits_new(void) {
    const exhibits self = {g_array_new(FALSE, FALSE, sizeof(captioned_table)), json_array()};
    g_array_set_clear_func(self.tables, captioned_table_clear);
    return self;
}

void exhibits_clear(exhibits *self) {
    g_array_unref(self->tables);
    json_decref(self->figures);
}

static char *file_stem(const char *name) {
    enum { LONGEST = 80 };
    return g_strcanon(g_strndup(name, LONGEST), G_CSET_a_2_z G_CSET_DIGITS, '-');
}

/* Declares `text`, the caption with the function's further arguments filled in. */
#define FORMAT_CAPTION(caption)                                                                    \
    va_list arguments;                                                                             \
    va_start(arguments, caption);                                                                  \
    g_autofree char *text = g_strdup_vprintf(caption, arguments);                                  \
    va_end(arguments)

void exhibit_table(exhibits *self, const char *name, tabular *table, const char *caption, ...) {
    FORMAT_CAPTION(caption);
    captioned_table entry = {file_stem(name), g_steal_pointer(&text), table};
    if (table->columns->len > 1)
        g_array_append_val(self->tables, entry);
    else
        captioned_table_clear(&entry);
}

/* Pango takes time with the square of some texts' length, and no figure has room for more. */
static void make_plain(json_t *value) {
    enum { LONGEST = 200 };
    if (json_is_string(value)) {
        g_autofree char *plain = format_plain(json_string_value(value));
        g_autofree char *cut = text_cut(plain, LONGEST, "");
        json_string_set(value, cut);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        make_plain(json_array_get(value, i));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        make_plain(json_object_iter_value(at));
}

void exhibit_figure(exhibits *self, const char *name, json_t *figure, const char *caption, ...) {
    FORMAT_CAPTION(caption);
    g_autofree char *stem = file_stem(name);
    json_auto_t *given = figure;
    if (!json_array_size(json_object_get(given, "rows")) &&
        !json_array_size(json_object_get(given, "series")))
        return;
    json_t *own = json_deep_copy(given); /* its strings may be the result's */
    make_plain(own);
    json_object_update_new(own, json_pack("{ss ss}", "name", stem, "caption", text));
    json_array_append_new(self->figures, own);
}

static void note_the_cut(json_t *figure, size_t rows, size_t columns) {
    g_autoptr(GString) note = g_string_new(NULL);
    if (rows > MOST_FIGURE_ROWS)
        g_string_append_printf(note, "The first %d of %s rows. ", MOST_FIGURE_ROWS,
                               format_count(rows).text);
    if (columns > MOST_FIGURE_ROWS)
        g_string_append_printf(note, "The first %d of %s columns. ", MOST_FIGURE_ROWS,
                               format_count(columns).text);
    if (note->len)
        json_object_set_new(figure, "note", json_sprintf("%sThe table has all.", note->str));
}

static json_t *optional_at(const json_t *row, const char *path) {
    return path ? json_at(row, path) : NULL;
}

json_t *intervals_figure(const json_t *rows, interval_paths paths, json_t *more) {
    json_t *marks = json_array();
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        json_t *estimate = json_at(row, paths.estimate);
        json_t *value = json_is_object(estimate) ? json_object_get(estimate, "value") : estimate;
        if (!json_is_number(value) || count++ >= MOST_FIGURE_ROWS)
            continue;
        json_array_append_new(
            marks, json_pack("{sO* sO sO* sO* sO* sO*}", "name", json_at(row, paths.name), "value",
                             value, "low", json_object_get(estimate, "low"), "high",
                             json_object_get(estimate, "high"), "other",
                             optional_at(row, paths.other), "text", optional_at(row, paths.text)));
    }
    json_object_update_new(more, json_pack("{ss so}", "kind", "intervals", "rows", marks));
    note_the_cut(more, count, 0);
    return more;
}

static tabular *matrix_table(const matrix *cells) {
    json_t *rows = json_array();
    const size_t columns = json_array_size(cells->column_names);
    for (size_t row = 0; row < json_array_size(cells->row_names); row++) {
        json_t *values = json_pack("[O]", json_array_get(cells->row_names, row));
        for (size_t column = 0; column < columns; column++) {
            const json_t *value = cells->cell_at(cells->context, row, column).value;
            value = json_is_object(value) ? json_object_get(value, "value") : value;
            json_array_append(values, value ? (json_t *)value : json_null());
        }
        json_array_append_new(rows, values);
    }
    g_autofree char *key = g_strdelimit(g_ascii_strdown(cells->row_title, -1), " ", '_');
    tabular *table = tabular_new(rows, COLUMNS({"0", cells->row_title, 0, key}));
    for (size_t column = 0; column < columns; column++) {
        g_autofree char *path = g_strdup_printf("%zu", column + 1);
        g_autofree char *heading = cell_text(json_array_get(cells->column_names, column), 0);
        tabular_add_column(table, (tabular_column){path, heading, cells->decimals, heading});
    }
    return table;
}

/* To save room, 0.27 becomes .27 and 1.00 becomes 1. */
static json_t *grid_cell(matrix_cell cell, int decimals) {
    g_autofree char *digits = cell_typeset(cell.value, decimals);
    if (!*digits)
        return json_null();
    g_autoptr(GString) text = g_string_new(digits);
    if (decimals == 2 && (g_str_has_prefix(digits, "0.") || g_str_has_prefix(digits, "−0.")))
        g_string_replace(text, "0.", ".", 1);
    if (decimals == 2)
        g_string_replace(text, ".00", *text->str == '.' ? "0" : "", 1);
    return json_pack("{ss sf sb}", "text", text->str, "strength",
                     isfinite(cell.strength) ? cell.strength : 0, "marked", cell.marked);
}

static json_t *text_value(const json_t *cell) {
    g_autofree char *text = cell_text(cell, AS_GIVEN);
    return json_string(text);
}

static json_t *first_names(const json_t *names) {
    json_t *first = json_array();
    for (size_t i = 0; i < MIN(json_array_size(names), MOST_FIGURE_ROWS); i++)
        json_array_append_new(first, text_value(json_array_get(names, i)));
    return first;
}

static json_t *grid_figure(const matrix *cells) {
    json_t *rows = first_names(cells->row_names), *grid = json_array();
    json_t *columns = first_names(cells->column_names);
    for (size_t row = 0; row < json_array_size(rows); row++) {
        json_t *line = json_array();
        for (size_t column = 0; column < json_array_size(columns); column++)
            json_array_append_new(line, grid_cell(cells->cell_at(cells->context, row, column),
                                                  cells->whole ? 0 : cells->decimals));
        json_array_append_new(grid, line);
    }
    json_t *figure =
        json_pack("{ss ss ss so so so s[sss*]}", "kind", "grid", "y_title", cells->row_title,
                  "x_title", cells->column_title, "rows", rows, "columns", columns, "cells", grid,
                  "scale", cells->scale[0], cells->scale[1], cells->scale[2]);
    note_the_cut(figure, json_array_size(cells->row_names), json_array_size(cells->column_names));
    return figure;
}

void exhibit_matrix(exhibits *self, const char *name, const matrix *cells, const char *caption,
                    ...) {
    FORMAT_CAPTION(caption);
    const guint before = self->tables->len;
    exhibit_table(self, name, matrix_table(cells), "%s", text);
    if (cells->scale[0] && self->tables->len > before)
        exhibit_figure(self, name, grid_figure(cells), "%s %s", text, cells->key);
}

json_t *column_of(const json_t *rows, const char *path) {
    json_t *cells = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *cell = json_at(json_array_get(rows, i), path);
        json_array_append(cells, cell ? cell : json_null());
    }
    return cells;
}

json_t *topic_title(const json_t *result, json_int_t id) {
    const json_t *topic = json_array_get(json_object_get(result, "topics"), (size_t)id);
    return json_sprintf("%" JSON_INTEGER_FORMAT " %s%s", id, json_text_or(topic, "name", ""),
                        json_is_true(json_object_get(topic, "emotion_words")) ? " †" : "");
}

json_t *titled_rows(const json_t *result, const json_t *rows, const char *id) {
    json_t *copies = json_deep_copy(rows);
    for (size_t i = 0; i < json_array_size(copies); i++) {
        json_t *row = json_array_get(copies, i);
        json_object_set_new(row, "title", topic_title(result, (json_int_t)member_count(row, id)));
    }
    return copies;
}

const char *feelings_note(const json_t *result) {
    const json_t *topics = json_object_get(result, "topics");
    for (size_t id = 0; id < json_array_size(topics); id++)
        if (json_is_true(json_object_get(json_array_get(topics, id), "emotion_words")))
            return " † marks a topic whose top words name feelings.";
    return "";
}
