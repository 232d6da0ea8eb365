/* One sheet of an xlsx workbook. It reads as its export to CSV would, with rows for lines. */
#include "corpus/cell.h"
#include "corpus/corpus.h"
#include "corpus/header.h"
#include "corpus/suggest.h"
#include "corpus/worksheet.h"

enum { MAX_PARTS = 10000, SHEETS_TRIED = 32, ROWS_OF_DATA = 20 };

/* What one part refers to. */
typedef struct relations {
    char *folder;
    GHashTable *parts; /* by id, and by the last word of their type */
} relations;

static void relations_clear(relations *links) {
    g_free(links->folder);
    g_clear_pointer(&links->parts, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(relations, relations_clear)

static emo_status too_many_parts(emo_error *error) {
    return FAIL(error, EMO_BAD_INPUT, "it has more parts than the limit of %d", MAX_PARTS);
}

static emo_status open_relation(void *user, const char *name, const char **attributes,
                                GString **text, emo_error *error) {
    (void)name, (void)text;
    relations *links = user;
    const char *id = xml_attribute(attributes, "Id"), *type = xml_attribute(attributes, "Type");
    const char *target = xml_attribute(attributes, "Target");
    if (!id || !type || !target)
        return EMO_OK;
    g_autofree char *part = g_canonicalize_filename(target, links->folder);
    g_hash_table_insert(links->parts, g_strdup(id), g_strdup(part));
    g_hash_table_insert(links->parts, g_path_get_basename(type), g_strdup(part));
    return g_hash_table_size(links->parts) > MAX_PARTS ? too_many_parts(error) : EMO_OK;
}

static emo_status read_relations(workbook *book, const char *part, relations *out,
                                 emo_error *error) {
    out->folder = g_path_get_dirname(part);
    out->parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *name = g_strconcat(strrchr(part, '/') + 1, ".rels", NULL);
    g_autofree char *list = g_build_path("/", out->folder, "_rels", name, NULL);
    return workbook_parse(book, list, (xml_handler){open_relation, NULL, out}, error);
}

typedef struct sheet_list {
    const relations *links;
    GPtrArray *names, *parts; /* hidden sheets come last; `parts` is borrowed from `links` */
    size_t visible;
} sheet_list;

static emo_status open_sheet(void *user, const char *element, const char **attributes,
                             GString **text, emo_error *error) {
    (void)text;
    sheet_list *sheets = user;
    const char *name = xml_attribute(attributes, "name"), *id = xml_attribute(attributes, "id");
    const char *state = xml_attribute(attributes, "state");
    char *part = id ? g_hash_table_lookup(sheets->links->parts, id) : NULL;
    if (strcmp(element, "sheet") != 0 || !name || !part)
        return EMO_OK;
    const int place = !state || strcmp(state, "visible") == 0 ? (int)sheets->visible++ : -1;
    g_ptr_array_insert(sheets->names, place, g_strdup(name));
    g_ptr_array_insert(sheets->parts, place, part);
    return sheets->names->len > MAX_PARTS ? too_many_parts(error) : EMO_OK;
}

static emo_status find_sheet(const sheet_list *sheets, const char *asked, size_t *out,
                             emo_error *error) {
    char **names = (char **)sheets->names->pdata;
    guint64 number = label_find(names, sheets->names->len, asked) + 1;
    if (number == 0 &&
        !g_ascii_string_to_unsigned(asked, 10, 1, sheets->names->len, &number, NULL)) {
        g_autofree char *advice = suggest(asked, (const char *const *)names, sheets->names->len);
        return FAIL(error, EMO_BAD_INPUT, "--sheet: there is no sheet \"%s\"; %s", asked, advice);
    }
    *out = number - 1;
    return EMO_OK;
}

/* Keeps the sheet if it is longer than the one in hand. */
static emo_status try_sheet(table *source, workbook *book, const char *part,
                            const shared_strings *strings, bool *kept, emo_error *error) {
    worksheet sheet = {0};
    const emo_status status = worksheet_read(book, part, strings, &sheet, error);
    *kept = sheet.rows > source->held_rows;
    buffer_clear(*kept ? &source->held : &sheet.cells);
    if (*kept) {
        source->held = sheet.cells;
        source->held_rows = sheet.rows;
        source->held_width = sheet.width;
    }
    return status;
}

/* Without --sheet, the first visible one that is too long to be a cover page; else the longest. */
static emo_status read_sheet(table *source, workbook *book, const sheet_list *sheets,
                             const char *asked, emo_error *error) {
    if (sheets->names->len == 0)
        return FAIL(error, EMO_BAD_INPUT, "it has no sheets");
    size_t index = 0, end = MIN(sheets->visible, SHEETS_TRIED);
    if (asked) {
        TRY(find_sheet(sheets, asked, &index, error));
        end = index + 1;
    }
    g_auto(shared_strings) strings = {0};
    const char *strings_part = g_hash_table_lookup(sheets->links->parts, "sharedStrings");
    if (strings_part)
        TRY(shared_strings_read(book, strings_part, &strings, error));
    const char *chosen = NULL;
    for (bool kept; index < end && source->held_rows < ROWS_OF_DATA; index++) {
        TRY(try_sheet(source, book, sheets->parts->pdata[index], &strings, &kept, error));
        chosen = kept ? sheets->names->pdata[index] : chosen;
    }
    if (!asked && sheets->visible > 1 && chosen) {
        g_autofree char *all =
            suggest_list((const char *const *)sheets->names->pdata, sheets->visible);
        progress_note(source->listener, "Using --sheet %s; its sheets are %s", chosen, all);
    }
    return EMO_OK;
}

static emo_status read_workbook(table *source, workbook *book, const char *asked,
                                emo_error *error) {
    g_auto(relations) package = {0}, links = {0};
    TRY(read_relations(book, "/", &package, error));
    const char *part = g_hash_table_lookup(package.parts, "officeDocument");
    if (!part || !g_str_has_suffix(part, ".xml"))
        return FAIL(error, EMO_BAD_INPUT, "it is no xlsx workbook; save the spreadsheet as one");
    TRY(read_relations(book, part, &links, error));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    sheet_list sheets = {&links, names, parts, 0};
    TRY(workbook_parse(book, part, (xml_handler){open_sheet, NULL, &sheets}, error));
    return read_sheet(source, book, &sheets, asked, error);
}

static emo_status xlsx_open(table *source, const data_options *options, emo_error *error) {
    const size_t most = (size_t)MAX_WORKBOOK_MIB << 20;
    source->description = "xlsx workbook";
    if (options->encoding)
        return FAIL(error, EMO_BAD_INPUT,
                    "a workbook names its own encoding; leave out --encoding");
    g_auto(buffer) archive = {0};
    TRY(line_reader_take_all(source->lines, &archive, error));
    workbook book = {archive, MIN(unpacked_limit(archive.size), most), source->listener};
    TRY(read_workbook(source, &book, options->sheet, error));
    return header_find(source, options, source->held_width, error);
}

/* Its row is 0 at the end. */
static sheet_cell cell_in_hand(const table *source) {
    sheet_cell cell = {0};
    if (source->held_at < source->held.size)
        memcpy(&cell, (char *)source->held.data + source->held_at, sizeof cell);
    return cell;
}

static emo_status xlsx_rewind(table *source, size_t line, bool last, emo_error *error) {
    (void)last, (void)error;
    source->held_at = 0;
    for (sheet_cell cell; (cell = cell_in_hand(source)).row && cell.row < line;)
        source->held_at += sizeof cell + cell.size;
    return EMO_OK;
}

/* Spreadsheets store 17 digits and show 15: 2.2999999999999998 is what was typed as 2.3. */
static void shorten_number(record *row, size_t column) {
    const char *cell = record_cell(row, column);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    double number;
    if (row->cells[column].size > 15 && strchr(cell, '.') && cell_number(cell, &number))
        record_replace(row, column, g_ascii_formatd(digits, sizeof digits, "%.15g", number));
}

static emo_status xlsx_next(table *source, emo_error *error) {
    (void)error;
    record *row = source->row;
    record_start(row, cell_in_hand(source).row);
    for (size_t column = 0; row->line && column < source->held_width; column++) {
        const sheet_cell cell = cell_in_hand(source);
        if (cell.row != row->line || cell.column > column) {
            record_add(row, "", 0);
            continue;
        }
        record_add(row, (char *)source->held.data + source->held_at + sizeof cell, cell.size);
        if (cell.kind == 'n')
            shorten_number(row, column);
        source->held_at += sizeof cell + cell.size;
    }
    return EMO_OK;
}

const table_format xlsx_format = {"xlsx", (const char *const[]){NULL}, xlsx_open, xlsx_next,
                                  xlsx_rewind};
