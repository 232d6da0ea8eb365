#include "corpus/grid.h"

#include "corpus/cell.h"

/* GLib's array and table take about so many bytes for each value when they next grow. */
enum { INDEX_BYTES = 64, VALUES_PER_CHECK = 256 };

grid grid_new(const column_list *columns) {
    return (grid){.columns = columns,
                  .values = g_ptr_array_new_with_free_func(free),
                  .by_cell = g_hash_table_new(g_str_hash, g_str_equal)};
}

void grid_clear(grid *cells) {
    buffer_clear(&cells->ids);
    g_clear_pointer(&cells->by_cell, g_hash_table_unref);
    g_clear_pointer(&cells->values, g_ptr_array_unref);
}

/* `cell` is not among the values yet. */
static emo_status add_value(grid *cells, const char *cell, size_t line, size_t column,
                            const grid_value **out, emo_error *error) {
    const size_t size = strlen(cell) + 1;
    if (size - 1 > MAX_NAME_BYTES)
        return FAIL(error, EMO_BAD_INPUT,
                    "line %zu, column \"%s\": the limit for a cell that is not the text is %d KiB",
                    line, cells->columns->names[column], MAX_NAME_BYTES >> 10);
    const bool has_room = cells->values->len % VALUES_PER_CHECK != 0 ||
                          memory_has_room(cells->values->len, INDEX_BYTES);
    grid_value *value = has_room ? malloc(sizeof *value + size) : NULL;
    if (!value)
        return FAIL_MEMORY(error, "the data file");
    *value = (grid_value){(int32_t)cells->values->len, line, column};
    memcpy(value->cell, cell, size);
    g_ptr_array_add(cells->values, value);
    g_hash_table_insert(cells->by_cell, value->cell, value);
    *out = value;
    return EMO_OK;
}

static emo_status intern(grid *cells, const char *cell, size_t line, size_t column, int32_t *id,
                         emo_error *error) {
    const grid_value *value = cell ? g_hash_table_lookup(cells->by_cell, cell) : NULL;
    if (cell && !value && !cell_is_missing(cell))
        TRY(add_value(cells, cell, line, column, &value, error));
    *id = value ? value->id : GRID_MISSING;
    return EMO_OK;
}

emo_status grid_add_row(grid *cells, const record *row, emo_error *error) {
    for (size_t c = 0; c < cells->columns->count; c++) {
        int32_t id;
        TRY(intern(cells, record_cell(row, cells->columns->indices[c]), row->line, c, &id, error));
        TRY(buffer_append(&cells->ids, &id, sizeof id, error));
    }
    cells->rows++;
    return EMO_OK;
}

emo_status grid_extend(grid *cells, const grid *more, size_t lines_before, emo_error *error) {
    AUTO_FREE int32_t *new_ids = NULL;
    TRY_ALLOC(new_ids, more->values->len, error);
    for (size_t id = 0; id < more->values->len; id++) {
        const grid_value *value = grid_value_at(more, id);
        TRY(intern(cells, value->cell, lines_before + value->line, value->column, &new_ids[id],
                   error));
    }
    const size_t first = cells->ids.size / sizeof(int32_t);
    TRY(buffer_extend(&cells->ids, &more->ids, error));
    int32_t *ids = cells->ids.data;
    for (size_t i = first; i < cells->ids.size / sizeof *ids; i++)
        ids[i] = ids[i] == GRID_MISSING ? GRID_MISSING : new_ids[ids[i]];
    cells->rows += more->rows;
    return EMO_OK;
}

emo_status grid_count_values(const grid *cells, size_t **out, emo_error *error) {
    TRY_ALLOC(*out, cells->values->len, error);
    const int32_t *ids = cells->ids.data;
    for (size_t i = 0; i < cells->rows * cells->columns->count; i++)
        if (ids[i] != GRID_MISSING)
            (*out)[ids[i]]++;
    return EMO_OK;
}
