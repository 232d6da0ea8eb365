/* Workbooks, JSON arrays and gzip. */
#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

#include "base/random.h"
#include "reading.h"

#define FORMATS SOURCE_DIR "/tests/data/formats/"
#define CLEAN "text,label\nI won the race,joy\nA dog bit me,fear\n"
#define TEXT(text) "<c t='inlineStr'><is><t>" text "</t></is></c>"
#define HEADER "<row>" TEXT("text") TEXT("label") "</row>"
#define SHEET(rows) "<worksheet><sheetData>" rows "</sheetData></worksheet>"
#define LINK(id, type, target) "<Relationship Id='" id "' Type='x/" type "' Target='" target "'/>"

static void add_part(struct archive *zip, const char *name, const char *xml) {
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, (la_int64_t)strlen(xml));
    assert_int_equal(archive_write_header(zip, entry), ARCHIVE_OK);
    archive_write_data(zip, xml, strlen(xml));
    archive_entry_free(entry);
}

/* Its sheets are Secret (hidden), Empty and Data. */
static void write_workbook(const char *sheet, const char *strings) {
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_open_filename(zip, "a.xlsx");
    add_part(zip, "xl/data.xml", sheet);
    add_part(zip, "xl/empty.xml", SHEET(""));
    add_part(zip, "xl/secret.xml",
             SHEET(HEADER "<row>" TEXT("Hidden away") TEXT("shame") "</row>"));
    add_part(zip, "xl/strings.xml", strings);
    add_part(zip, "_rels/.rels", "<r>" LINK("a", "officeDocument", "xl/book.xml") "</r>");
    add_part(zip, "xl/_rels/book.xml.rels",
             "<r>" LINK("a", "worksheet", "secret.xml") LINK("b", "worksheet", "/xl/empty.xml")
                 LINK("c", "worksheet", "data.xml")
                     LINK("d", "sharedStrings", "strings.xml") "</r>");
    add_part(zip, "xl/book.xml",
             "<x:workbook><x:sheet name='Secret' state='hidden' r:id='a'/>"
             "<x:sheet name='Empty' r:id='b'/><x:sheet name='Data' r:id='c'/></x:workbook>");
    archive_write_free(zip);
}

static char *spell_file(const char *path, const data_options *options) {
    AUTO(corpus) data = NULL;
    assert_ok(corpus_read(path, options, CORPUS_LABELS, NULL, &data, &error));
    return spell_out(data);
}

static void assert_reads_like(const char *path, const data_options *options, const char *csv) {
    g_autofree char *actual = spell_file(path, options);
    g_autofree char *expected = spell_file(workspace_write("like.csv", csv), NO_OPTIONS);
    assert_string_equal(actual, expected);
}

static void assert_file_refused(const char *path, const data_options *options, const char *part) {
    AUTO(corpus) data = NULL;
    assert_fails(corpus_read(path, options, CORPUS_LABELS, NULL, &data, &error), EMO_BAD_INPUT,
                 part);
}

static void a_sheet_reads_as_its_export(void **state) {
    (void)state;
    write_workbook(
        SHEET("<row r='1'>" TEXT(
            "Survey") "</row>" HEADER
                      "<row r='4'><c r='A4' t='s'><v>1</v></c><c t='s'><v>0</v></c></row>"
                      "<row><c r='B5' t='str'><f>A1</f><v>fear</v></c></row>"
                      "<row><c><f>SUM(1)</f><v/></c><c t='b'><v>1</v></c></row>"
                      "<row><c><v>2.2999999999999998</v></c><c t='e'><v>#N/A</v></c></row>"
                      "<row><c><v>2.2999999999999998</v></c>" TEXT("joy") "</row>"),
        "<sst><si><t>joy</t></si><si><r><t>I &amp; </t></r>\n<r><t>_x005F_x0041_ "
        "_x00E9__x000D_\nwon</t></r><rPh><t>not this</t></rPh></si></sst>");
    assert_reads_like("a.xlsx", NO_OPTIONS,
                      "Survey,\ntext,label\n\"I & _x0041_ é\nwon\",joy\n,fear\n=SUM(1),TRUE\n"
                      "2.3,#N/A\n2.3,joy\n");
}

/* See tests/data/make_formats.py. */
static void files_of_real_writers_read_alike(void **state) {
    (void)state;
    static const char *const names[] = {"libreoffice.xlsx",       "libreoffice-semicolons.csv",
                                        "libreoffice-utf-16.txt", "openpyxl.xlsx",
                                        "xlsxwriter.xlsx",        "xlsxwriter-inline.xlsx"};
    g_autofree char *expected = spell_file(FORMATS "clean.csv", OPTIONS(.label = "rating,effort"));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        g_autofree char *path = g_strconcat(FORMATS, names[i], NULL);
        g_autofree char *actual =
            spell_file(path, OPTIONS(.label = "rating,effort",
                                     .encoding = strstr(names[i], "utf-16") ? "utf-16" : NULL));
        assert_string_equal(actual, expected);
    }
    assert_file_refused(FORMATS "libreoffice.ods", NO_OPTIONS, "save the spreadsheet as xlsx");
}

static void sheets_are_chosen_by_name_or_number(void **state) {
    (void)state;
    write_workbook(SHEET(HEADER "<row>" TEXT("I won") TEXT("joy") "</row>"), "<sst/>");
    assert_reads_like("a.xlsx", OPTIONS(.sheet = "2"), "text,label\nI won,joy\n");
    assert_reads_like("a.xlsx", OPTIONS(.sheet = "secret"), "text,label\nHidden away,shame\n");
    assert_file_refused("a.xlsx", OPTIONS(.sheet = "Empty"), "it is empty");
    assert_file_refused("a.xlsx", OPTIONS(.sheet = "Dta"), "did you mean \"Data\"?");
    assert_refused("a.csv", CLEAN, OPTIONS(.sheet = "1"), "not an xlsx workbook");
}

static void damaged_sheets_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"<worksheet><row>", "XML is damaged"},
        {"<!DOCTYPE a [<!ENTITY b 'c'>]><a/>", "document type"},
        {SHEET("<row><c t='s'><v>0</v></c></row>"), "string that is not there"},
        {SHEET("<row r='2'/><row r='1'/>"), "out of order"},
        {SHEET("<row><c r='B1'/><c r='A1'/></row>"), "out of order"},
        {SHEET("<row><c r='ZZZZZZZZZZZZZZZZZ1'/></row>"), "off the sheet"},
        {SHEET("<row><c><c><v>1</v></c><v>2</v></c></row>"), "out of order"},
        {SHEET(TEXT("no row")), "out of order"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_workbook(cases[i][0], "<sst/>");
        assert_file_refused("a.xlsx", NO_OPTIONS, cases[i][1]);
    }
    assert_refused("a.xlsx", "PK\3\4 and no more", NO_OPTIONS, "damaged");
}

/* Long enough to be unpacked on one thread while another parses it. */
static void a_long_sheet_reads_as_its_export(void **state) {
    (void)state;
    g_autoptr(GString) sheet = g_string_new("<worksheet>" HEADER),
                       csv = g_string_new("text,label\n");
    for (int r = 0; r < 12000; r++) {
        g_string_append_printf(sheet, "<row>" TEXT("Café &amp; %d") TEXT("%d") "</row>", r, r % 3);
        g_string_append_printf(csv, "Café & %d,%d\n", r, r % 3);
    }
    write_workbook(sheet->str, "<sst/>");
    assert_file_refused("a.xlsx", NO_OPTIONS, "XML is damaged");
    write_workbook(g_string_append(sheet, "</worksheet>")->str, "<sst/>");
    assert_reads_like("a.xlsx", NO_OPTIONS, csv->str);
}

static void a_small_workbook_cannot_fill_the_memory(void **state) {
    (void)state;
    g_autofree char *text = g_strnfill(1 << 20, 'a');
    g_autofree char *strings = g_strconcat("<sst><si><t>", text, "</t></si></sst>", NULL);
    g_autoptr(GString) copies = g_string_new("<worksheet>"), wide = g_string_new("<worksheet>");
    for (int i = 0; i < 10000; i++) {
        g_string_append(copies, "<row><c t='s'><v>0</v></c></row>");
        g_string_append(wide, "<row><c r='XFD'><v>0</v></c></row>");
    }
    write_workbook(g_string_append(copies, "</worksheet>")->str, strings);
    assert_file_refused("a.xlsx", NO_OPTIONS, "more than the limit");
    write_workbook(g_string_append(wide, "</worksheet>")->str, "<sst/>");
    assert_file_refused("a.xlsx", NO_OPTIONS, "more than the limit");
}

static void json_arrays_read_as_tables(void **state) {
    (void)state;
    const char *array = "\xEF\xBB\xBF [\r\n {\"text\": \"I won the race\",\n \"label\": \"joy\"} ,"
                        "{\"label\": \"fear\", \"text\": \"A dog bit me\"}]\n";
    assert_reads_like(workspace_write("a.json", array), NO_OPTIONS, CLEAN);
    assert_reads_like(workspace_write("a", array), NO_OPTIONS, CLEAN);
    assert_reads_like(workspace_write("a.jsonl", array), NO_OPTIONS, CLEAN);
    static const char *const cases[][2] = {
        {"[]", "it is empty"},
        {"[{\"a\": 1}\n{\"a\": 2}]", "line 2, item 2 of the JSON array: a comma"},
        {"[{\"a\": 1}, {\"a\": ", "item 2"},
        {"[{\"a\": 1}", "] is missing"},
        {"[{\"a\": 1}] [{\"a\": 2}]", "more follows"},
        {"[[\"I won\", \"joy\"]]", "must be an object"},
        {"[{\"a\": \"caf\xE9\"}]", "--encoding"},
        {"{\"text\": {\"0\": \"I won\"}, \"label\": {\"0\": \"joy\"}}", "orient=\"records\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused("a.json", cases[i][0], NO_OPTIONS, cases[i][1]);
}

static void append_gzipped(const char *path, const char *text, size_t size) {
    gzFile file = gzopen(path, "ab");
    gzwrite(file, text, size);
    gzclose(file);
}

static void gzip_is_read_whole_or_refused(void **state) {
    (void)state;
    g_autoptr(GString) csv = g_string_new(CLEAN);
    rng chance = {1};
    for (int i = 0; i < 8000; i++)
        g_string_append_printf(csv, "Row %" G_GINT64_MODIFIER "x is long,joy\n", rng_next(&chance));
    append_gzipped("a.csv.gz", csv->str, 1001);
    append_gzipped("a.csv.gz", csv->str + 1001, csv->len - 1001);
    assert_reads_like("a.csv.gz", NO_OPTIONS, csv->str);

    g_autofree char *packed = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents("a.csv.gz", &packed, &size, NULL));
    assert_file_refused(workspace_write_bytes("b.gz", packed, size - 4), NO_OPTIONS, "ends early");
    packed[size - 8] ^= 1;
    assert_file_refused(workspace_write_bytes("b.gz", packed, size), NO_OPTIONS, "damaged");
}

static void unpacking_has_a_limit(void **state) {
    (void)state;
    g_autofree char *spaces = g_strnfill(1 << 20, ' ');
    append_gzipped("spaces.gz", spaces, 1 << 20);
    g_autofree char *member = NULL;
    gsize size = 0;
    assert_true(g_file_get_contents("spaces.gz", &member, &size, NULL));
    append_gzipped("a.json.gz", "[\n", 2);
    FILE *file = fopen("a.json.gz", "ab");
    for (int i = 0; i < 1000; i++)
        fwrite(member, 1, size, file);
    fclose(file);
    assert_file_refused("a.json.gz", NO_OPTIONS, "limit of 200 times");
}

static void other_formats_are_named(void **state) {
    (void)state;
    assert_refused("a.parquet", "PAR1\x15\x04", NO_OPTIONS, "a Parquet file");
    assert_refused("a.csv", "$FL2@(#) IBM", NO_OPTIONS, "the Python package does");
    assert_refused("a.dta", "<stata_dta><header>", NO_OPTIONS, "a Stata file");
    assert_refused("a.xlsx", "\xD0\xCF\x11\xE0", NO_OPTIONS, "password");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sheet_reads_as_its_export),
        cmocka_unit_test(files_of_real_writers_read_alike),
        cmocka_unit_test(sheets_are_chosen_by_name_or_number),
        cmocka_unit_test(damaged_sheets_are_refused),
        cmocka_unit_test(a_long_sheet_reads_as_its_export),
        cmocka_unit_test(a_small_workbook_cannot_fill_the_memory),
        cmocka_unit_test(json_arrays_read_as_tables),
        cmocka_unit_test(gzip_is_read_whole_or_refused),
        cmocka_unit_test(other_formats_are_named),
        cmocka_unit_test(unpacking_has_a_limit),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
