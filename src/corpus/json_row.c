#include "corpus/json_row.h"

#include "corpus/json_cell.h"

#define PYTHONS_NAN "NaN"

enum { LONG_INTEGER_DIGITS = 19 };

typedef struct value_filter {
    const char *at, *end;
    bool quoted, escaped;
    bool in_number;
} value_filter;

static bool is_of_number(char byte) {
    return byte && strchr("0123456789+-.eE", byte);
}

/* The size of an integer that starts here and may not fit in 64 bits, such as a hash; else 0. */
static size_t long_integer_size(const value_filter *text) {
    if (text->quoted || text->in_number)
        return 0;
    const char *digits = text->at + (*text->at == '-'), *after = digits;
    while (after < text->end && g_ascii_isdigit(*after))
        after++;
    const bool whole = after == text->end || !is_of_number(*after);
    return whole && after - digits >= LONG_INTEGER_DIGITS ? (size_t)(after - text->at) : 0;
}

/* Gives as little as it can, so that `at` tells how far Jansson has read. */
static size_t give_readable(void *into, size_t room, void *user) {
    value_filter *text = user;
    const size_t left = text->end - text->at, nan_size = strlen(PYTHONS_NAN);
    if (left == 0)
        return 0;
    if (!text->quoted && left >= nan_size && memcmp(text->at, PYTHONS_NAN, nan_size) == 0) {
        text->at += nan_size;
        return g_strlcpy(into, "null", sizeof "null");
    }
    const size_t size = long_integer_size(text);
    if (size && size + sizeof "\"\"" <= room) {
        text->at += size;
        return (size_t)g_snprintf(into, room, "\"%.*s\"", (int)size, text->at - size);
    }
    const char byte = *(char *)into = *text->at++;
    text->in_number = is_of_number(byte);
    text->quoted ^= byte == '"' && !text->escaped;
    text->escaped = byte == '\\' && !text->escaped;
    return 1;
}

json_t *json_row_parse(const char *bytes, size_t size, size_t flags, json_error_t *fault) {
    json_t *value = json_loadb(bytes, size, flags, fault);
    if (value || (!g_str_has_suffix(fault->text, "'" PYTHONS_NAN "'") &&
                  json_error_code(fault) != json_error_numeric_overflow))
        return value;
    value_filter text = {.at = bytes, .end = bytes + size};
    value = json_load_callback(give_readable, &text, flags, fault);
    fault->position = (int)(text.at - bytes);
    return value;
}

/* Each cell is a byte that tells whether it is there, and if so its text and a NUL. */
static emo_status pack_text(const char *text, size_t size, buffer *cells, emo_error *error) {
    TRY(buffer_append(cells, "\1", 1, error));
    TRY(buffer_append(cells, text, size, error));
    return buffer_append(cells, "", 1, error);
}

static emo_status pack_value(const json_t *value, buffer *cells, emo_error *error) {
    if (!value || json_is_null(value))
        return buffer_append(cells, "", 1, error);
    AUTO_FREE char *written = json_is_string(value) ? NULL : json_cell(value);
    const char *cell = written ? written : json_string_value(value);
    return cell ? pack_text(cell, strlen(cell), cells, error) : FAIL_MEMORY(error, "a JSON value");
}

static emo_status pack(const json_t *object, const GPtrArray *names, buffer *cells,
                       emo_error *error) {
    cells->size = 0;
    for (size_t c = 0; c < names->len; c++)
        TRY(pack_value(json_object_get(object, names->pdata[c]), cells, error));
    return EMO_OK;
}

static void unpack(const buffer *cells, record *row) {
    for (const char *at = cells->data, *end = at + cells->size; at < end;) {
        const char *cell = *at++ ? at : NULL;
        const size_t size = cell ? strlen(cell) : 0;
        record_add(row, cell, size);
        at += cell ? size + 1 : 0;
    }
}

emo_status json_row_fill(const json_t *object, const GPtrArray *names, record *row,
                         emo_error *error) {
    g_auto(buffer) cells = {0};
    TRY(pack(object, names, &cells, error));
    unpack(&cells, row);
    return EMO_OK;
}

typedef struct parsed_line {
    const char *bytes;
    size_t size;
    buffer cells; /* empty unless the line is an object */
} parsed_line;

enum { MOST_LINES = 4096, LINES_PER_TASK = 64 };

/* Takes `wanted` and the space before it. A line feed follows every line, and ends these scans. */
static bool take(const char **at, char wanted) {
    while (**at == ' ' || **at == '\t' || **at == '\r')
        ++*at;
    const bool found = **at == wanted;
    *at += found;
    return found;
}

/* Takes a string that has no escapes, and gives its first byte; or takes nothing, and gives NULL.
 * Its UTF-8 is checked when the line is read. */
static const char *take_plain_string(const char **at, size_t *size) {
    static const char ENDS[] =
        "\"\\\1\2\3\4\5\6\7\b\t\n\v\f\r\16\17\20\21\22\23\24\25\26\27\30\31\32\33\34\35\36\37";
    const char *start = *at;
    if (!take(&start, '"'))
        return NULL;
    *size = strcspn(start, ENDS);
    if (start[*size] != '"')
        return NULL;
    *at = start + *size + 1;
    return start;
}

static bool take_value(const char **at, const char *end, buffer *cells) {
    size_t size;
    const char *text = take_plain_string(at, &size);
    if (text)
        return pack_text(text, size, cells, NULL) == EMO_OK;
    json_error_t fault;
    json_auto_t *value =
        json_loadb(*at, end - *at, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &fault);
    *at += value ? fault.position : 0;
    return value && pack_value(value, cells, NULL) == EMO_OK;
}

/* Most lines have just the columns' keys, in order, and most of their bytes are in strings without
 * escapes, which need only be copied. False for any other line. */
static bool pack_usual_line(parsed_line *line, const GPtrArray *names) {
    const char *at = line->bytes, *end = at + line->size;
    line->cells.size = 0;
    for (size_t c = 0, size; c < names->len; c++) {
        const char *name = names->pdata[c];
        const char *key = take(&at, c ? ',' : '{') ? take_plain_string(&at, &size) : NULL;
        if (!key || strncmp(name, key, size) != 0 || name[size] || !take(&at, ':') ||
            !take_value(&at, end, &line->cells))
            return false;
    }
    return take(&at, '}') && take(&at, '\n');
}

static void parse_line(parsed_line *line, const GPtrArray *names) {
    if (pack_usual_line(line, names))
        return;
    json_auto_t *object = json_row_parse(line->bytes, line->size, 0, &(json_error_t){0});
    if (!json_is_object(object) || pack(object, names, &line->cells, NULL) != EMO_OK)
        line->cells.size = 0;
}

emo_status parsed_lines_fill(parsed_lines *ahead, const line_reader *reader, const GPtrArray *names,
                             emo_error *error) {
    const size_t next = line_reader_count(reader) + 1;
    if (next >= ahead->first && next < ahead->first + ahead->count)
        return EMO_OK;
    if (!ahead->lines)
        TRY_ALLOC(ahead->lines, MOST_LINES, error);
    parsed_line *lines = ahead->lines;
    size_t count = 0, left;
    const char *at = line_reader_ahead(reader, &left);
    for (const char *end; count < MOST_LINES && (end = memchr(at, '\n', left)); at = end + 1) {
        lines[count].bytes = at;
        lines[count++].size = end - at;
        left -= end + 1 - at;
    }
#pragma omp parallel for schedule(dynamic, LINES_PER_TASK) if (count > 2 * LINES_PER_TASK)
    for (size_t i = 0; i < count; i++)
        parse_line(&lines[i], names);
    ahead->first = next;
    ahead->count = count;
    return EMO_OK;
}

bool parsed_lines_take(const parsed_lines *ahead, size_t number, record *row) {
    const size_t index = number - ahead->first;
    if (index >= ahead->count || ahead->lines[index].cells.size == 0)
        return false;
    record_start(row, number);
    unpack(&ahead->lines[index].cells, row);
    return true;
}

void parsed_lines_clear(parsed_lines *ahead) {
    for (size_t i = 0; ahead->lines && i < MOST_LINES; i++)
        buffer_clear(&ahead->lines[i].cells);
    free(ahead->lines);
}
