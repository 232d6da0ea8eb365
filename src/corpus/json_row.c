#include "corpus/json_row.h"

#include "corpus/json_cell.h"
#include "store/json_scan.h"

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

/* False if memory is short. */
static bool add_value(const json_t *value, record *row) {
    const bool absent = !value || json_is_null(value);
    AUTO_FREE char *written = absent || json_is_string(value) ? NULL : json_cell(value);
    const char *cell = written ? written : json_string_value(value);
    record_add(row, cell, cell ? strlen(cell) : 0);
    return cell || absent;
}

emo_status json_row_fill(const json_t *object, const GPtrArray *names, record *row,
                         emo_error *error) {
    for (size_t c = 0; c < names->len; c++)
        if (!add_value(json_object_get(object, names->pdata[c]), row))
            return FAIL_MEMORY(error, "a JSON value");
    return EMO_OK;
}

/* Of the whole number that starts here, if Jansson would write it again as it stands; else 0. */
static size_t plain_integer_size(const json_scan *scan) {
    const char *after = scan->at;
    while (after < scan->end && g_ascii_isdigit(*after))
        after++;
    const size_t size = (size_t)(after - scan->at);
    const bool whole = after < scan->end && !is_of_number(*after);
    return whole && size < LONG_INTEGER_DIGITS && (size == 1 || *scan->at != '0') ? size : 0;
}

static bool take_value(json_scan *scan, record *row) {
    if (scan_peek(scan) == '"') {
        size_t size;
        const char *text = scan_text(scan, row->scratch, &size);
        record_add(row, text, size);
        return text != row->scratch->str || !memchr(text, '\0', size);
    }
    const size_t digits = plain_integer_size(scan);
    if (digits > 0) {
        record_add(row, scan->at, digits);
        scan->at += digits;
        return true;
    }
    json_error_t fault;
    json_auto_t *value = json_loadb(scan->at, scan->end - scan->at,
                                    JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &fault);
    scan->at += value ? fault.position : 0;
    return value && add_value(value, row);
}

bool json_row_take_usual(const input_line *line, const GPtrArray *names, record *row) {
    json_scan scan = {.at = line->bytes, .end = line->bytes + line->size};
    record_start(row, line->number);
    for (size_t c = 0, size; c < names->len; c++) {
        const char *name = names->pdata[c];
        scan_expect(&scan, c ? ',' : '{');
        const char *key = scan_text(&scan, row->scratch, &size);
        scan_expect(&scan, ':');
        if (strlen(name) != size || memcmp(name, key, size) != 0 || scan.failed ||
            !take_value(&scan, row))
            return false;
    }
    scan_expect(&scan, '}');
    return names->len > 0 && !scan.failed && scan.at == scan.end;
}
