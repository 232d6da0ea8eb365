/* JSON objects, one on each line or all in one array. Their columns are the keys of the first
 * objects. In an array, which may be one long line, the objects are numbered in place of lines. */
#include "corpus/cell.h"
#include "corpus/json_row.h"
#include "corpus/table.h"

enum { SAMPLE_ROWS = 1000 };

#define ARRAY_ADVICE                                                                               \
    "write an array with an object for each row, as pandas does with to_json(orient=\"records\")"

/* NULL unless the fault lies in a text. */
static const char *fault_in_text(const json_error_t *fault) {
    if (json_error_code(fault) == json_error_null_character)
        return "a text holds \\u0000; take it out";
    if (g_str_has_prefix(fault->text, "invalid Unicode"))
        return "a text holds half a character (\\ud800 to \\udfff), as when an emoji was cut in "
               "two; take it out";
    return json_error_code(fault) == json_error_invalid_utf8 ? "it is not UTF-8; pass --encoding"
                                                             : NULL;
}

static const char *explain(const json_error_t *fault) {
    return fault_in_text(fault) ? fault_in_text(fault) : fault->text;
}

/* The next line that is not blank. A usual one goes straight into the row, and gives no object. */
static emo_status next_line(table *source, json_t **object, size_t *number, emo_error *error) {
    input_line line;
    do {
        TRY(line_reader_next(source->lines, &line, error));
        if (!line.bytes)
            return EMO_OK;
        cell_trim(&line.bytes, &line.size);
    } while (line.size == 0);
    *number = line.number;
    if (json_row_take_usual(&line, source->names, source->row))
        return EMO_OK;
    json_error_t fault;
    *object = json_row_parse(line.bytes, line.size, JSON_DECODE_ANY, &fault);
    if (!*object && fault_in_text(&fault))
        return FAIL(error, EMO_BAD_INPUT, "line %zu: %s", line.number, fault_in_text(&fault));
    if (line.size == 1 && *line.bytes == '{')
        return FAIL(error, EMO_BAD_INPUT,
                    "line %zu is only the start of a JSON object; " ARRAY_ADVICE, line.number);
    if (!json_is_object(*object))
        return FAIL(error, EMO_BAD_INPUT,
                    "line %zu is not a JSON object%s%s; write one whole {...} on each line, or one "
                    "array of them",
                    line.number, *object ? "" : ": ", *object ? "" : fault.text);
    return EMO_OK;
}

static const char *skip_space(const char *text) {
    text += g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0;
    return text + strspn(text, " \t\r\n");
}

static emo_status bad_array(const table *source, const char *at, const char *fault,
                            emo_error *error) {
    size_t line = 1;
    for (const char *byte = source->held.data; byte < at; byte++)
        line += *byte == '\n';
    return FAIL(error, EMO_BAD_INPUT, "line %zu, item %zu of the JSON array: %s", line,
                source->held_rows + 1, fault);
}

/* `held_at` is at the bracket or the comma before the item. A string is a row with only a text. */
static emo_status next_item(table *source, json_t **object, size_t *number, emo_error *error) {
    const char *start = source->held.data, *end = start + source->held.size;
    const char *mark = skip_space(start + source->held_at);
    if (*mark != ']' && *mark != (source->held_rows == 0 ? '[' : ','))
        return bad_array(source, mark, "a comma or ] is missing before it", error);
    const char *at = *mark == ']' ? mark : skip_space(mark + 1);
    if (*at == ']')
        return skip_space(at + 1) == end ? EMO_OK
                                         : bad_array(source, at, "more follows the array", error);
    json_error_t fault;
    json_t *item = json_row_parse(at, MIN(end - at, MAX_ROW_BYTES),
                                  JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &fault);
    *object = json_is_string(item) ? json_pack("{so}", "text", item) : item;
    if (!item && fault.position >= MAX_ROW_BYTES)
        return FAIL(error, EMO_BAD_INPUT, "item %zu is longer than the limit of %d MiB",
                    source->held_rows + 1, MAX_ROW_BYTES >> 20);
    if (!item)
        return bad_array(source, at + fault.position, explain(&fault), error);
    if (!json_is_object(*object))
        return bad_array(source, at, "each must be an object, {...}, or a text", error);
    source->held_at = at + fault.position - start;
    *number = ++source->held_rows;
    return EMO_OK;
}

/* `*number` stays 0 at the end. */
static emo_status next_object(table *source, json_t **object, size_t *number, emo_error *error) {
    return (source->held.data ? next_item : next_line)(source, object, number, error);
}

static emo_status json_rewind(table *source, size_t line, bool last, emo_error *error) {
    source->held_at = source->held_rows = 0;
    return source->held.data ? EMO_OK : line_reader_rewind(source->lines, line, last, error);
}

/* As pandas writes a table unless told otherwise, or as rows that are wrapped in an object. */
static bool holds_whole_columns(json_t *object) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        if (json_is_object(json_array_get(value, 0)))
            return true;
    }
    json_object_foreach(object, key, value) {
        if (!json_is_object(value) && !json_is_array(value))
            return false;
    }
    return json_object_size(object) > 0;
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

static emo_status find_columns(table *source, emo_error *error) {
    source->description = source->held.data ? "JSON array" : "JSON Lines";
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    TRY(json_rewind(source, 1, false, error));
    size_t rows = 0;
    bool by_columns = false;
    for (; rows < SAMPLE_ROWS; rows++) {
        json_auto_t *object = NULL;
        size_t line = 0;
        TRY(next_object(source, &object, &line, error));
        if (line == 0)
            break;
        if (!object)
            continue;
        TRY(add_keys(source, object, seen, error));
        by_columns = holds_whole_columns(object);
    }
    if (rows == 1 && by_columns)
        return FAIL(error, EMO_BAD_INPUT,
                    "it is one JSON object that holds a whole table; " ARRAY_ADVICE);
    return source->names->len > 0 ? EMO_OK : FAIL(error, EMO_BAD_INPUT, "it is empty");
}

static emo_status json_open(table *source, const data_options *options, emo_error *error) {
    (void)options;
    const char *start;
    size_t size;
    TRY(line_reader_peek(source->lines, &start, &size, error));
    if (*skip_space(start) == '[')
        TRY(line_reader_take_all(source->lines, &source->held, error));
    return find_columns(source, error);
}

static emo_status json_next(table *source, emo_error *error) {
    json_auto_t *object = NULL;
    size_t line = 0;
    TRY(next_object(source, &object, &line, error));
    if (object || line == 0)
        record_start(source->row, line);
    return object ? json_row_fill(object, source->names, source->row, error) : EMO_OK;
}

const table_format json_format = {"json", (const char *const[]){"json", NULL}, json_open, json_next,
                                  json_rewind};
const table_format jsonl_format = {"jsonl", (const char *const[]){"jsonl", "ndjson", NULL},
                                   json_open, json_next, json_rewind};
