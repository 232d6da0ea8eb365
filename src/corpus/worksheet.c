#include "corpus/worksheet.h"

#include "corpus/bounds.h"
#include "corpus/cell.h"

/* The character of an escape such as _x000D_, or 0. */
static gunichar escaped_at(const char *at) {
    if (at[0] != '_' || at[1] != 'x' || strspn(at + 2, "0123456789abcdefABCDEF") != 4 ||
        at[6] != '_')
        return 0;
    const gunichar letter = (gunichar)strtoul(at + 2, NULL, 16);
    return g_unichar_validate(letter) ? letter : 0;
}

/* Also makes each CRLF a line feed, as it is when a CSV file is read. */
static void unescape(GString *text) {
    enum { ESCAPE_SIZE = 7 };
    if (!strstr(text->str, "_x") && !strchr(text->str, '\r'))
        return;
    char *to = text->str;
    for (const char *from = text->str; *from;) {
        const gunichar letter = escaped_at(from);
        if (*from == '\n' && to > text->str && to[-1] == '\r')
            to--;
        if (letter) {
            from += ESCAPE_SIZE;
            to += g_unichar_to_utf8(letter, to);
        } else {
            *to++ = *from++;
        }
    }
    g_string_truncate(text, to - text->str);
}

/* A string is its <t> elements, but for those of <rPh>, which tell how to pronounce it. */
typedef struct rich_text {
    GString *text;
    bool phonetic;
} rich_text;

static GString *rich_text_open(rich_text *string, const char *name) {
    string->phonetic |= strcmp(name, "rPh") == 0;
    return !string->phonetic && strcmp(name, "t") == 0 ? string->text : NULL;
}

static void rich_text_close(rich_text *string, const char *name) {
    string->phonetic = string->phonetic && strcmp(name, "rPh") != 0;
}

typedef struct strings_reading {
    rich_text string;
    shared_strings *out;
} strings_reading;

static emo_status open_in_strings(void *user, const char *name, const char **attributes,
                                  GString **text, emo_error *error) {
    (void)attributes, (void)error;
    *text = rich_text_open(&((strings_reading *)user)->string, name);
    return EMO_OK;
}

static emo_status close_in_strings(void *user, const char *name, emo_error *error) {
    strings_reading *state = user;
    GString *text = state->string.text;
    rich_text_close(&state->string, name);
    if (strcmp(name, "si") != 0)
        return EMO_OK;
    unescape(text);
    TRY(buffer_append(&state->out->bytes, text->str, text->len, error));
    g_string_truncate(text, 0);
    return buffer_append(&state->out->ends, &state->out->bytes.size, sizeof(size_t), error);
}

emo_status shared_strings_read(workbook *book, const char *part, shared_strings *out,
                               emo_error *error) {
    g_autoptr(GString) text = g_string_new("");
    strings_reading state = {{text, false}, out};
    return workbook_parse(book, part, (xml_handler){open_in_strings, close_in_strings, &state},
                          error);
}

void shared_strings_clear(shared_strings *strings) {
    buffer_clear(&strings->bytes);
    buffer_clear(&strings->ends);
}

typedef struct sheet_reading {
    workbook *book;
    const shared_strings *strings;
    buffer *cells;
    size_t row, next_column, row_bytes, width, filled_rows;
    bool in_cell;
    char type[16];
    rich_text value;
    GString *formula;
} sheet_reading;

static emo_status misplaced(const sheet_reading *state, emo_error *error) {
    return FAIL(error, EMO_BAD_INPUT,
                "its cells are out of order or off the sheet at row %zu; save it again as xlsx",
                state->row);
}

/* A row or a cell without its place follows the one before. */
static emo_status open_row(sheet_reading *state, const char *place, emo_error *error) {
    const guint64 row = place ? g_ascii_strtoull(place, NULL, 10) : state->row + 1;
    if (state->in_cell || row <= state->row || row > MAX_ROWS)
        return misplaced(state, error);
    state->row = row;
    state->next_column = state->row_bytes = 0;
    return EMO_OK;
}

static emo_status open_cell(sheet_reading *state, const char **attributes, emo_error *error) {
    const char *place = xml_attribute(attributes, "r"), *type = xml_attribute(attributes, "t");
    size_t column = place ? 0 : state->next_column + 1;
    for (; place && g_ascii_isalpha(*place) && column <= MAX_COLUMNS; place++)
        column = column * 26 + (g_ascii_toupper(*place) - 'A' + 1);
    if (state->in_cell || state->row == 0 || column <= state->next_column || column > MAX_COLUMNS)
        return misplaced(state, error);
    state->in_cell = true;
    state->next_column = column;
    g_strlcpy(state->type, type ? type : "n", sizeof state->type);
    return EMO_OK;
}

static emo_status open_in_sheet(void *user, const char *name, const char **attributes,
                                GString **text, emo_error *error) {
    sheet_reading *state = user;
    if (strcmp(name, "c") == 0) {
        g_string_truncate(state->value.text, 0);
        g_string_truncate(state->formula, 0);
        return open_cell(state, attributes, error);
    }
    if (strcmp(name, "row") == 0)
        return open_row(state, xml_attribute(attributes, "r"), error);
    if (strcmp(name, "v") == 0)
        *text = state->value.text;
    else if (strcmp(name, "f") == 0)
        *text = state->formula;
    else
        *text = rich_text_open(&state->value, name);
    return EMO_OK;
}

static emo_status look_up_string(sheet_reading *state, GString *value, emo_error *error) {
    const size_t *ends = state->strings->ends.data;
    char *rest;
    const guint64 index = g_ascii_strtoull(value->str, &rest, 10);
    if (*rest || index >= state->strings->ends.size / sizeof *ends)
        return FAIL(error, EMO_BAD_INPUT,
                    "row %zu refers to a string that is not there; save it again as xlsx",
                    state->row);
    const size_t start = index > 0 ? ends[index - 1] : 0;
    TRY(workbook_spend(state->book, ends[index] - start, error));
    g_string_append_len(g_string_truncate(value, 0), (char *)state->strings->bytes.data + start,
                        (gssize)(ends[index] - start));
    return EMO_OK;
}

static emo_status resolve_value(sheet_reading *state, emo_error *error) {
    GString *value = state->value.text;
    const bool is_number = strcmp(state->type, "n") == 0;
    /* pandas writes a text that starts with "=" as a formula, which nothing has computed. */
    if (value->len == 0 && state->formula->len > 0 && is_number)
        g_string_printf(value, "=%s", state->formula->str);
    else if (value->len > 0 && strcmp(state->type, "s") == 0)
        return look_up_string(state, value, error);
    else if (value->len > 0 && strcmp(state->type, "b") == 0)
        g_string_assign(value, cell_truth(value->str) == 1 ? "TRUE" : "FALSE");
    else if (!is_number)
        unescape(value);
    return EMO_OK;
}

static char kind_of(const sheet_reading *state) {
    if (strcmp(state->type, "n") == 0 && *state->value.text->str != '=')
        return 'n';
    return strcmp(state->type, "b") == 0 ? 'b' : 's';
}

static emo_status close_in_sheet(void *user, const char *name, emo_error *error) {
    sheet_reading *state = user;
    rich_text_close(&state->value, name);
    if (strcmp(name, "c") != 0)
        return EMO_OK;
    state->in_cell = false;
    TRY(resolve_value(state, error));
    const char *bytes = state->value.text->str;
    size_t size = state->value.text->len;
    cell_trim(&bytes, &size);
    if (size == 0)
        return EMO_OK;
    bytes = state->value.text->str;
    size = state->value.text->len;
    state->filled_rows += state->row_bytes == 0;
    state->row_bytes += size;
    if (state->row_bytes > MAX_ROW_BYTES)
        return FAIL(error, EMO_BAD_INPUT, "row %zu is longer than the limit of %d MiB", state->row,
                    MAX_ROW_BYTES >> 20);
    state->width = MAX(state->width, state->next_column);
    const sheet_cell cell = {state->row, state->next_column - 1, size, kind_of(state)};
    TRY(buffer_append(state->cells, &cell, sizeof cell, error));
    return buffer_append(state->cells, bytes, size, error);
}

emo_status worksheet_read(workbook *book, const char *part, const shared_strings *strings,
                          worksheet *out, emo_error *error) {
    g_autoptr(GString) value = g_string_new("");
    g_autoptr(GString) formula = g_string_new("");
    sheet_reading state = {book, strings, &out->cells, .value.text = value, .formula = formula};
    TRY(workbook_parse(book, part, (xml_handler){open_in_sheet, close_in_sheet, &state}, error));
    out->rows = state.filled_rows;
    out->width = state.width;
    /* One cell far to the right makes every row that wide. */
    return workbook_spend(book, state.filled_rows * state.width, error);
}
