/* JSON Lines: one object on each line. Its columns are the keys of the first objects. */
#include "corpus/cell.h"
#include "corpus/json_cell.h"
#include "corpus/table.h"

enum { SAMPLE_ROWS = 1000 };

/* The next line that is not blank. `*object` is NULL at the end. */
static emo_status next_object(table *source, json_t **object, size_t *number, emo_error *error) {
    input_line line;
    do {
        TRY(line_reader_next(source->lines, &line, error));
        if (!line.bytes)
            return EMO_OK;
        cell_trim(&line.bytes, &line.size);
    } while (line.size == 0);
    *number = line.number;
    json_error_t fault;
    *object = json_loadb(line.bytes, line.size, JSON_DECODE_ANY, &fault);
    if (!json_is_object(*object))
        return FAIL(
            error, EMO_BAD_INPUT,
            "line %zu is not a JSON object%s%s; JSON Lines has one whole {...} on each line",
            line.number, *object ? "" : ": ", fault.text);
    return EMO_OK;
}

static emo_status add_keys(table *source, json_t *object, GHashTable *seen, emo_error *error) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        if (g_hash_table_contains(seen, key))
            continue;
        if (source->names->len == MAX_COLUMNS)
            return FAIL(error, EMO_BAD_INPUT, "it has more keys than the limit of %d columns",
                        MAX_COLUMNS);
        char *name = g_strdup(key);
        g_ptr_array_add(source->names, name);
        g_hash_table_add(seen, name);
    }
    return EMO_OK;
}

static emo_status jsonl_open(table *source, const data_options *options, emo_error *error) {
    (void)options;
    source->description = "JSON Lines";
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    TRY(line_reader_rewind(source->lines, 1, false, error));
    for (size_t rows = 0, line; rows < SAMPLE_ROWS; rows++) {
        json_auto_t *object = NULL;
        TRY(next_object(source, &object, &line, error));
        if (!object)
            break;
        TRY(add_keys(source, object, seen, error));
    }
    return source->names->len > 0 ? EMO_OK : FAIL(error, EMO_BAD_INPUT, "it is empty");
}

static emo_status jsonl_next(table *source, emo_error *error) {
    json_auto_t *object = NULL;
    size_t line = 0;
    TRY(next_object(source, &object, &line, error));
    record_start(source->row, line);
    for (size_t c = 0; object && c < source->names->len; c++) {
        const json_t *value = json_object_get(object, source->names->pdata[c]);
        AUTO_FREE char *cell = NULL;
        if (value && !json_is_null(value)) {
            cell = json_cell(value);
            if (!cell)
                return FAIL_MEMORY(error, "a JSON value");
        }
        record_add(source->row, cell, cell ? strlen(cell) : 0);
    }
    return EMO_OK;
}

const table_format jsonl_format = {"jsonl", (const char *const[]){"jsonl", "ndjson", "json", NULL},
                                   .open = jsonl_open, .next = jsonl_next};
