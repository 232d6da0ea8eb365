#include "corpus/table_copy.h"

#include "corpus/cell.h"
#include "corpus/worksheet.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct row_place {
    size_t source, cells; /* in `bytes` */
    uint32_t count;
    bool repeats_header;
} row_place;

static copy_format format_of(const table *source) {
    if (source->format == &csv_format || source->format == &tsv_format)
        return COPY_DELIMITED;
    if (source->format == &json_format || source->format == &jsonl_format)
        return source->held.data ? COPY_JSON_ARRAY : COPY_JSON_LINES;
    return source->format == &xlsx_format ? COPY_WORKBOOK : COPY_OTHER;
}

table_copy *table_copy_new(table *source) {
    table_copy *copy = g_new(table_copy, 1);
    *copy = (table_copy){.format = format_of(source),
                         .style = source->style,
                         .quotes_are_text = source->spill > 0,
                         .encoding = g_strdup(source->encoding),
                         .paths = g_new0(char *, source->files->len + 1),
                         .width = source->names->len,
                         .names = g_new0(char *, source->names->len + 1),
                         .line_end = "\n",
                         .lines = g_string_new(NULL)};
    for (size_t i = 0; i < source->files->len; i++)
        copy->paths[i] = g_strdup(table_file_at(source, i)->path);
    for (size_t c = 0; c < copy->width; c++) {
        copy->names[c] = g_strdup(source->names->pdata[c]);
        copy->has_header |= *copy->names[c] != '\0';
    }
    if (copy->format == COPY_DELIMITED || copy->format == COPY_JSON_LINES)
        line_reader_tap(source->lines, copy->lines);
    return copy;
}

void table_copy_free(table_copy *copy) {
    if (!copy)
        return;
    g_free(copy->encoding);
    g_strfreev(copy->paths);
    g_strfreev(copy->names);
    g_free(copy->top);
    buffer_clear(&copy->places);
    buffer_clear(&copy->bytes);
    g_string_free(copy->lines, TRUE);
    g_free(copy);
}

static emo_status keep(table_copy *copy, const char *bytes, size_t size, emo_error *error) {
    TRY(buffer_append(&copy->bytes, bytes, size, error));
    return buffer_append(&copy->bytes, "", 1, error);
}

/* Blank rows, which may hold separators and empty quotes, can lie between the header and the data.
 */
static char *top_of(const char *lines, size_t size, char separator) {
    const char blanks[] = {' ', '\t', '"', '\r', '\n', separator, '\0'};
    size_t end = size;
    while (end > 0 && strchr(blanks, lines[end - 1]))
        end--;
    return g_strndup(lines, end > 0 ? end + strcspn(lines + end, "\r\n") : 0);
}

/* The lines since the last row are blank ones, or at first the top, and then this row's. */
static emo_status keep_lines(table_copy *copy, const table *source, emo_error *error) {
    const char *start = copy->lines->str, *end = start + copy->lines->len - 1;
    const char line_end = *end;
    for (size_t line = copy->lines_taken + 1; line < source->row->line; line++)
        start = strchr(start, line_end) + 1;
    if (copy->rows == 0) {
        const size_t above = source->has_header ? (size_t)(start - copy->lines->str) : 0;
        copy->top = top_of(copy->lines->str, above, copy->style.separator);
        copy->line_end = line_end == '\r' ? "\r" : end > start && end[-1] == '\r' ? "\r\n" : "\n";
    }
    start += g_str_has_prefix(start, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    while (end > start && end[-1] == '\r')
        end--;
    TRY(keep(copy, start, (size_t)(end - start), error));
    copy->lines_taken = line_reader_count(source->lines);
    g_string_truncate(copy->lines, 0);
    return EMO_OK;
}

/* The bracket or the comma before it has been read with it. */
static emo_status keep_item(table_copy *copy, const table *source, emo_error *error) {
    const char *held = source->held.data, *item = strpbrk(held + copy->held_taken, "[,") + 1;
    size_t size = (size_t)(held + source->held_at - item);
    cell_trim(&item, &size);
    copy->held_taken = source->held_at;
    return keep(copy, item, size, error);
}

static emo_status keep_sheet_kinds(table_copy *copy, const table *source, emo_error *error) {
    g_autofree char *kinds = g_strnfill(source->row->count, 's');
    sheet_cell cell;
    for (size_t at = copy->held_taken; at < source->held_at; at += sizeof cell + cell.size) {
        memcpy(&cell, (const char *)source->held.data + at, sizeof cell);
        if (cell.row == source->row->line)
            kinds[cell.column] = (char)cell.kind;
    }
    return keep(copy, kinds, source->row->count, error);
}

/* From the sheet itself, since a record's cells have lost their outer spaces and last digits. */
static emo_status keep_sheet_cells(table_copy *copy, const table *source, emo_error *error) {
    size_t column = 0;
    while (copy->held_taken < source->held_at) {
        const char *at = (const char *)source->held.data + copy->held_taken;
        sheet_cell cell;
        memcpy(&cell, at, sizeof cell);
        copy->held_taken += sizeof cell + cell.size;
        for (; cell.row == source->row->line && column <= cell.column; column++)
            TRY(keep(copy, at + sizeof cell, column == cell.column ? cell.size : 0, error));
    }
    for (; column < source->row->count; column++)
        TRY(keep(copy, "", 0, error));
    return EMO_OK;
}

static emo_status keep_cells(table_copy *copy, const record *row, emo_error *error) {
    for (size_t c = 0; c < row->count; c++) {
        const char *cell = record_cell(row, c);
        TRY(keep(copy, cell ? cell : "", (size_t)row->cells[c].size, error));
    }
    return EMO_OK;
}

emo_status table_copy_add(table_copy *copy, const table *source, emo_error *error) {
    row_place place = {.source = copy->bytes.size,
                       .count = (uint32_t)source->row->count,
                       .repeats_header = table_row_is_header(source)};
    TRY(copy->format == COPY_JSON_ARRAY ? keep_item(copy, source, error)
        : copy->format == COPY_WORKBOOK ? keep_sheet_kinds(copy, source, error)
        : copy->lines->len > 0          ? keep_lines(copy, source, error)
                                        : keep(copy, "", 0, error));
    place.cells = copy->bytes.size;
    TRY(copy->format == COPY_WORKBOOK ? keep_sheet_cells(copy, source, error)
                                      : keep_cells(copy, source->row, error));
    copy->rows++;
    return buffer_append(&copy->places, &place, sizeof place, error);
}

emo_status table_copy_read(table *source, table_copy **out, emo_error *error) {
    AUTO(table_copy) copy = table_copy_new(source);
    TRY(table_rewind(source, true, error));
    for (;;) {
        TRY(table_next(source, error));
        if (!source->row->line)
            break;
        if (copy->rows == MAX_ROWS)
            return FAIL(error, EMO_BAD_INPUT, "it has more rows than the limit of %d", MAX_ROWS);
        TRY(table_copy_add(copy, source, error));
    }
    *out = TAKE(copy);
    return EMO_OK;
}

copied_row table_copy_row(const table_copy *copy, size_t row) {
    const row_place *place = (const row_place *)copy->places.data + row;
    const char *bytes = copy->bytes.data;
    return (copied_row){bytes + place->source, bytes + place->cells, place->count,
                        place->repeats_header};
}

void table_copy_cells(const table_copy *copy, size_t row, const char **cells) {
    copied_row own = table_copy_row(copy, row);
    for (size_t c = 0; c < copy->width; c++) {
        cells[c] = c < own.count ? own.cells : "";
        own.cells += c < own.count ? strlen(own.cells) + 1 : 0;
    }
}

const char *table_copy_cell(const table_copy *copy, size_t row, size_t column) {
    copied_row own = table_copy_row(copy, row);
    if (column >= own.count)
        return "";
    while (column-- > 0)
        own.cells += strlen(own.cells) + 1;
    return own.cells;
}
