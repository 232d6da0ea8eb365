#include "corpus/workbook_write.h"

#include <archive.h>
#include <archive_entry.h>

#include "corpus/cell.h"

/* What spreadsheets open. */
enum { MOST_SHEET_ROWS = 1 << 20, MOST_CELL_CHARACTERS = 32767 };

#define DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n"
#define SCHEMAS "http://schemas.openxmlformats.org/"
#define SHEET_SCHEMA SCHEMAS "spreadsheetml/2006/main"
#define LINK_SCHEMA SCHEMAS "officeDocument/2006/relationships"
#define SHEET_TYPES "application/vnd.openxmlformats-officedocument.spreadsheetml."
#define LINK_TO(type, target)                                                                      \
    DECLARATION "<Relationships xmlns=\"" SCHEMAS "package/2006/relationships\">"                  \
                "<Relationship Id=\"rId1\" Type=\"" LINK_SCHEMA "/" type "\" Target=\"" target     \
                "\"/></Relationships>"

/* The last part goes on with the rows. */
static const struct {
    const char *name, *text;
} PARTS[] = {
    {"[Content_Types].xml", DECLARATION
     "<Types xmlns=\"" SCHEMAS "package/2006/content-types\">"
     "<Default Extension=\"rels\" "
     "ContentType=\"application/vnd.openxmlformats-package.relationships+xml\"/>"
     "<Default Extension=\"xml\" ContentType=\"application/xml\"/>"
     "<Override PartName=\"/xl/workbook.xml\" ContentType=\"" SHEET_TYPES "sheet.main+xml\"/>"
     "<Override PartName=\"/xl/worksheets/sheet1.xml\" ContentType=\"" SHEET_TYPES
     "worksheet+xml\"/></Types>"},
    {"_rels/.rels", LINK_TO("officeDocument", "xl/workbook.xml")},
    {"xl/_rels/workbook.xml.rels", LINK_TO("worksheet", "worksheets/sheet1.xml")},
    {"xl/workbook.xml", DECLARATION
     "<workbook xmlns=\"" SHEET_SCHEMA "\" xmlns:r=\"" LINK_SCHEMA "\">"
     "<sheets><sheet name=\"Sheet1\" sheetId=\"1\" r:id=\"rId1\"/></sheets></workbook>"},
    {"xl/worksheets/sheet1.xml", DECLARATION "<worksheet xmlns=\"" SHEET_SCHEMA "\"><sheetData>"},
};

typedef struct archive zip_writer;
typedef struct archive_entry zip_entry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_writer, archive_write_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_entry, archive_entry_free)

static la_ssize_t pass_on(G_GNUC_UNUSED zip_writer *zip, void *file, const void *bytes,
                          size_t size) {
    atomic_file_write(file, bytes, size);
    return (la_ssize_t)size;
}

static bool add_text(zip_writer *zip, const char *text) {
    return archive_write_data(zip, text, strlen(text)) == (la_ssize_t)strlen(text);
}

static bool start_workbook(zip_writer *zip, atomic_file *file) {
    /* Spreadsheets refuse the ZIP64 fields that an entry of unknown size would get. */
    bool fine = archive_write_set_format_zip(zip) == ARCHIVE_OK &&
                archive_write_set_options(zip, "zip:!zip64") == ARCHIVE_OK &&
                archive_write_set_bytes_in_last_block(zip, 1) == ARCHIVE_OK &&
                archive_write_open(zip, file, NULL, pass_on, NULL) == ARCHIVE_OK;
    for (size_t i = 0; fine && i < COUNT_OF(PARTS); i++) {
        g_autoptr(zip_entry) entry = archive_entry_new();
        archive_entry_set_pathname(entry, PARTS[i].name);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        fine = archive_write_header(zip, entry) == ARCHIVE_OK && add_text(zip, PARTS[i].text);
    }
    return fine;
}

static bool looks_escaped(const char *at) {
    return g_str_has_prefix(at, "_x") && strspn(at + 2, "0123456789abcdefABCDEF") == 4 &&
           at[6] == '_';
}

/* What XML cannot hold is written _xHHHH_, and so is the start of a text that reads like that. */
static void append_text(GString *xml, const char *text) {
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        if (letter == '&' || letter == '<' || letter == '>' || letter == '\r')
            g_string_append_printf(xml, "&#%u;", letter);
        else if ((letter < ' ' && letter != '\n' && letter != '\t') || letter == 0xFFFE ||
                 letter == 0xFFFF || (letter == '_' && looks_escaped(at)))
            g_string_append_printf(xml, "_x%04X_", letter);
        else
            g_string_append_unichar(xml, letter);
    }
}

static void append_column(GString *xml, size_t column) {
    if (column >= 26)
        append_column(xml, column / 26 - 1);
    g_string_append_c(xml, (char)('A' + column % 26));
}

static void append_value(GString *xml, const char *cell, int kind) {
    if (kind == 'b') {
        g_string_append_printf(xml, " t=\"b\"><v>%d</v></c>", cell_truth(cell) == 1);
        return;
    }
    g_string_append(xml, kind == 'n' ? "><v>" : " t=\"inlineStr\"><is><t xml:space=\"preserve\">");
    append_text(xml, cell);
    g_string_append(xml, kind == 'n' ? "</v></c>" : "</t></is></c>");
}

static emo_status append_row(GString *xml, const workbook_rows *rows, size_t row,
                             emo_error *error) {
    const workbook_row own = rows->row_at(rows->user, row);
    const char *const *cells = own.cells;
    const size_t typed = strlen(own.kinds);
    g_string_printf(xml, "<row r=\"%zu\">", row + 1);
    for (size_t c = 0; c < rows->width; c++) {
        if (!*cells[c])
            continue;
        if (g_utf8_strlen(cells[c], -1) > MOST_CELL_CHARACTERS)
            return FAIL(error, EMO_BAD_INPUT,
                        "the cell that starts \"%.*s\" is longer than the %d characters that a "
                        "workbook takes; write another format",
                        (int)(g_utf8_offset_to_pointer(cells[c], 40) - cells[c]), cells[c],
                        MOST_CELL_CHARACTERS);
        append_column(g_string_append(xml, "<c r=\""), c);
        g_string_append_printf(xml, "%zu\"", row + 1);
        const char guess = cell_is_plain_number(cells[c]) ? 'n' : 's';
        append_value(xml, cells[c], c < typed ? own.kinds[c] : guess);
    }
    g_string_append(xml, "</row>");
    return EMO_OK;
}

emo_status workbook_write(const workbook_rows *rows, atomic_file *file, emo_error *error) {
    if (rows->count > MOST_SHEET_ROWS)
        return FAIL(error, EMO_BAD_INPUT,
                    "%zu rows are more than the %d that a workbook takes; write another format",
                    rows->count, MOST_SHEET_ROWS);
    g_autoptr(zip_writer) zip = archive_write_new();
    g_autoptr(GString) xml = g_string_new(NULL);
    if (!zip)
        return FAIL_MEMORY(error, "a workbook");
    bool fine = start_workbook(zip, file);
    for (size_t row = 0; fine && row < rows->count; row++) {
        TRY(append_row(xml, rows, row, error));
        fine = add_text(zip, xml->str);
    }
    if (!fine || !add_text(zip, "</sheetData></worksheet>") ||
        archive_write_close(zip) != ARCHIVE_OK)
        return FAIL(error, EMO_FAILED, "cannot pack the workbook: %s", archive_error_string(zip));
    return EMO_OK;
}
