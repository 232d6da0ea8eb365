#include "base/random.h"
#include "corpus/bounds.h"
#include "corpus/text_hash.h"
#include "reading.h"

static void every_variation_reads_like_the_clean_file(void **state) {
    (void)state;
    static const char *const files[][2] = {
        {"a.csv", "text,label\n\"I won, at last\",joy\nA dog bit me,fear\nWe got a café,joy\n"},
        {"a.csv", "text;label\nI won, at last;joy\nA dog bit me;fear\nWe got a café;joy"},
        {"a.tsv", "text\tlabel\nI won, at last\tjoy\nA dog bit me\tfear\nWe got a café\tjoy\n"},
        {"a.csv", "text|label|\nI won, at last|joy|\nA dog bit me|fear|\nWe got a café|joy|\n"},
        {"a.txt", "I won, at last;joy\nA dog bit me;fear\nWe got a café;joy\n"},
        {"a.tsv", "joy\tI won, at last\nfear\tA dog bit me\njoy\tWe got a café\n"},
        {"A.CSV", "\xEF\xBB\xBF\"text\",\"label\"\r\n\"I won, at last\",\"joy\"\r\n\r\n,\r\n"
                  "\"A dog bit me\",\"fear\"\r\n  \r\n\"We got a café\",\"joy\"\r\n"},
        {"a.csv", "text;label\rI won, at last;joy\rA dog bit me;fear\rWe got a café;joy\r"},
        {"a.csv", "Survey, March\nBy;me\n\nevent;feeling\nI won, at last;joy\nA dog bit me;fear\n"
                  "We got a café;joy\n"},
        {"a.csv", "Survey, March\ntext,label\n\"I won, at last\",joy\nA dog bit me,fear\n"
                  "We got a café,joy\n"},
        {"a.csv", "Survey,,\n,event,feeling\n0,\"I won, at last\",joy\n1,A dog bit me,fear\n"
                  "2,We got a café,joy\n"},
        {"a.csv", " Label , Text \n joy , \"I won, at last\" \nfear, A dog bit me\xC2\xA0\n"
                  "Joy.,We got a café\n"},
        {"a.tsv",
         "\"text\"\t\"label\"\n\"1\"\t\"I won, at last\"\t\"joy\"\n\"2\"\tA dog bit me\tfear\n"
         "\"7\"\tWe got a café\tjoy\n"},
        {"a.csv",
         "id;text;label\n1;I won, at last;joy;\n2;A dog bit me;fear;\n3;We got a café;joy;\n"},
        {"a.json", "[{\"id\":18446744073709551615,\"text\":\"I won, at last\",\"label\":\"joy\"},"
                   "{\"id\":[NaN,-99999999999999999999,0.12345678901234567890123],"
                   "\"text\":\"A dog bit me\",\"label\":\"fear\"},"
                   "{\"text\":\"We got a café\",\"label\":\"joy\",\"id\":99999999999999999999}]"},
        {"a.jsonl", "{\"text\":\"I won, at last\",\"label\":\"joy\"}\n\n"
                    "{\"label\":\"fear\",\"text\":\"A dog bit me\",\"more\":{\"a\":[1]}}\r\n"
                    "{\"text\":\"We got a caf\\u00e9\",\"label\":\"joy\"}"},
        {"data", "{\"s\":\"I won, at last\",\"y\":\"joy\"}\n{\"s\":\"A dog bit me\",\"y\":\"fear\"}"
                 "\n{\"s\":\"We got a café\",\"y\":\"joy\"}\n"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_reads_as(files[i][0], files[i][1], NO_OPTIONS,
                        "single <I won, at last=joy> <A dog bit me=fear> <We got a café=joy>");
        AUTO(corpus) data = read_ok(files[i][0], files[i][1], NO_OPTIONS);
        assert_int_equal(data->row_numbers[2], 3);
    }
}

static size_t count_texts(const char *content) {
    AUTO(corpus) data = NULL;
    assert_ok(corpus_read(workspace_write("unnamed", content), NO_OPTIONS, CORPUS_TEXTS, NULL,
                          &data, &error));
    return data->rows;
}

static void a_header_tells_a_table_from_plain_lines(void **state) {
    (void)state;
    assert_int_equal(count_texts("\"id\",\"text\"\n1,\"I won, at last\"\n2,A dog bit me\n"), 2);
    assert_int_equal(count_texts("Survey\nevent;label\nI won the race;joy\nA dog bit me;fear\n"),
                     2);
    assert_int_equal(count_texts("I won, at last\nA dog bit me, twice\nGot it, message\n"), 3);
}

static void a_tsv_has_quoting_only_if_all_of_it_is_valid(void **state) {
    (void)state;
    assert_reads_as("a.tsv", "text\tlabel\n\"a \"\"b\"\"\"\tx\n\"c\r\n\r\nd\"\ty\n", NO_OPTIONS,
                    "single <a \"b\"=x> <c\n\nd=y>");
    assert_reads_as("a.tsv", "text\tlabel\n\"Go\"\tx\n\"Stay\ty\nhere\tx\n", NO_OPTIONS,
                    "single <\"Go\"=x> <\"Stay=y> <here=x>");
    assert_reads_as("a.tsv", "text\tlabel\n\"Go\tx\naway\ty\nnow.\"\tx\n", NO_OPTIONS,
                    "single <\"Go=x> <away=y> <now.\"=x>");
}

static void a_stray_quote_in_a_csv_never_swallows_a_row(void **state) {
    (void)state;
    assert_reads_as("a.csv", "text,label\na 5\" nail,x\n\"No\" he said,y\n\"a \"b\" c, d\",x\n",
                    NO_OPTIONS, "single <a 5\" nail=x> <\"No\" he said=y> <a \"b\" c, d=x>");
}

static void broken_tables_are_refused_by_line(void **state) {
    (void)state;
    assert_refused("a.csv", "text,label\na,x\n\"b,y\nc,x\n", NO_OPTIONS, "opens on line 3");
    assert_refused("a.csv", "text,label\na,x\n\"b,y\n\"c, d\",x\n", NO_OPTIONS, "opens on line 3");
    assert_refused("a.csv", "text,label\na,x\nb,y\nc, d,x\n", NO_OPTIONS, "line 4 has 3 cells");
    assert_refused("a.csv", "\n\n", NO_OPTIONS, "a.csv: it is empty");
    assert_refused("a.csv", "text,label\n", NO_OPTIONS, "no rows");
    assert_refused("a.csv", "text,label\n,x\n", NO_OPTIONS, "line 2: no text");
    assert_refused("a.jsonl", "{\"text\":\"a\"}\n{\"text\":\n", NO_OPTIONS, "line 2 is not a JSON");
    assert_refused("a.jsonl", "{\"text\":\"\\ud83d\"}\n", NO_OPTIONS, "line 1: a text holds half");
    assert_refused("a.json", "{\n \"data\": []\n}\n", NO_OPTIONS, "write an array");
    assert_refused("a.csv", "label,text\n2,5,a b c\n1,5,d e f\n", NO_OPTIONS, "line 2 has 3 cells");
    assert_refused("a.csv", "text,label\na b c,#DIV/0!\n", OPTIONS(.label = "label"), "no label");
    assert_refused("a.jsonl", "1\n", NO_OPTIONS, "line 1 is not a JSON object");
}

static void pythons_nan_is_a_missing_value(void **state) {
    (void)state;
    static const char *const rows[] = {
        "{\"id\":NaN,\"text\":\"\\\"NaN\\\\\",\"x\":NaN,\"label\":\"a\"}",
        "{\"text\":NaN,\"label\":\"a\"}", "{\"text\":\"b\",\"label\":NaN}", NULL};
    g_autofree char *lines = g_strjoinv("\n", (char **)rows),
                    *items = g_strjoinv(",", (char **)rows);
    g_autofree char *array = g_strconcat("[", items, "]", NULL);
    const char *const files[] = {lines, array};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        AUTO(corpus) data = read_ok("a.json", files[i], NO_OPTIONS);
        assert_true(data->rows == 1 && data->dropped_count == 2);
        assert_string_equal(data->texts[0], "\"NaN\\");
    }
}

/* Enough rows for every step that has threads to use them. */
static void long_json_lines_read_like_their_table(void **state) {
    (void)state;
    enum { ROWS = 21000 };
    g_autoptr(GString) json = g_string_new(""), csv = g_string_new("text,label\n");
    for (int r = 0; r < ROWS; r++) {
        g_string_append_printf(json, "{\"text\":\"Row %d\",\"label\":%d}%s", r / 2, r % 3,
                               r % 1000 ? "\n" : "\r\n\n");
        g_string_append_printf(csv, "Row %d,%d\n", r / 2, r % 3);
    }
    AUTO(corpus) ours = read_ok("a.jsonl", json->str, NO_OPTIONS);
    AUTO(corpus) plain = read_ok("a.csv", csv->str, NO_OPTIONS);
    assert_true(ours->rows == ROWS && ours->text_count == ROWS / 2);
    assert_memory_equal(ours->order, plain->order, ROWS * sizeof *ours->order);
    assert_memory_equal(ours->labels.classes, plain->labels.classes, ROWS * sizeof(int32_t));
    assert_refused("a.jsonl", g_string_append(json, "{\n{}\n")->str, NO_OPTIONS, "line 21022 is");
}

/* The rows, or the error, when `line` follows those from which the columns are taken. */
static char *outcome_of_json_line(const char *line, const char *earlier) {
    g_autoptr(GString) json = g_string_new("");
    for (int r = 0; r < 1000; r++)
        g_string_append(json, earlier);
    g_string_append(json, line);
    AUTO(corpus) data = NULL;
    emo_error error;
    const data_options *options = OPTIONS(.text = "text", .label = "label");
    return try_read("a.jsonl", json->str, options, &data, &error) == EMO_OK
               ? spell_out(data)
               : g_strdup(error.message);
}

/* A line goes to Jansson whole unless it has the keys of the first, in their order. */
static void a_damaged_json_line_reads_as_jansson_reads_it(void **state) {
    (void)state;
    static const char *const LINES[] = {
        "{\"label\":10,\"text\": \"é b\"} ",
        "{\"label\":\"1\",\"text\":\"\\tb\\ud83d\\ude00 \\u0001\"}"};
    for (size_t i = 0; i < COUNT_OF(LINES); i++)
        for (gssize at = 0; LINES[i][at]; at++)
            for (int damage = 0; damage < 3; damage++) {
                g_autoptr(GString) line = g_string_new(LINES[i]);
                if (damage)
                    g_string_insert_c(line, at, damage == 1 ? LINES[i][at] : '\t');
                else
                    g_string_erase(line, at, 1);
                g_autofree char *ours =
                    outcome_of_json_line(line->str, "{\"label\":2,\"text\":\"a\"}\n");
                g_autofree char *whole =
                    outcome_of_json_line(line->str, "{\"text\":\"a\",\"label\":2}\n");
                assert_string_equal(ours, whole);
            }
}

/* Texts are taken sixteen bytes at a time where they can be, so each character is tried in each
 * place. */
static void case_and_spacing_do_not_change_a_wording(void **state) {
    (void)state;
    g_autoptr(GString) room = g_string_new("");
    for (gunichar letter = 1; letter <= 0x100; letter++)
        for (int place = 0; place < 18; place++) {
            g_autoptr(GString) text = g_string_new("The Quick  brown\tfox");
            g_autoptr(GString) plain = g_string_new("");
            g_string_insert_unichar(text, place, letter);
            for (const char *at = text->str; *at; at = g_utf8_next_char(at))
                if ((guchar)*at > ' ' && !g_unichar_isspace(g_utf8_get_char(at)))
                    g_string_append_unichar(plain, g_unichar_tolower(g_utf8_get_char(at)));
            assert_true(wording_hash(text->str, room) == canonical_hash(plain->str, plain->len));
        }
}

static void other_encodings_must_be_named(void **state) {
    (void)state;
    const char latin[] = "text,label\ntea,x\ncaf\xE9,y\n";
    assert_refused("a.csv", latin, NO_OPTIONS, "line 3 is not UTF-8; pass --encoding");
    assert_refused("a.csv", latin, OPTIONS(.encoding = "ascii"), "line 3 is not ascii");
    assert_refused("a.csv", latin, OPTIONS(.encoding = "elvish"), "\"elvish\" is unknown");
    assert_reads_as("a.csv", latin, OPTIONS(.encoding = "windows-1252"), "single <tea=x> <café=y>");
}

static void characters_may_straddle_blocks(void **state) {
    (void)state;
    enum { ROWS = 20000 };
    g_autoptr(GString) file = g_string_new("text\tlabel\n");
    for (int r = 0; r < ROWS; r++)
        g_string_append(file, "😀😀😀\txy\n");
    gsize size;
    g_autofree char *wide = g_convert(file->str, -1, "UTF-16", "UTF-8", NULL, &size, NULL);
    workspace_write_bytes("a.tsv", wide, size);
    AUTO(corpus) data = NULL;
    assert_fails(corpus_read("a.tsv", NO_OPTIONS, CORPUS_LABELS, NULL, &data, &error),
                 EMO_BAD_INPUT, "--encoding utf-16");
    assert_ok(
        corpus_read("a.tsv", OPTIONS(.encoding = "utf-16"), CORPUS_LABELS, NULL, &data, &error));
    assert_true(data->rows == ROWS && data->text_count == 1);
}

static void assert_limit(const char *name, const char *start, char filler, size_t count,
                         const char *message_part) {
    g_autofree char *middle = g_strnfill(count, filler);
    g_autofree char *file = g_strconcat(start, middle, "\n", NULL);
    assert_refused(name, file, NO_OPTIONS, message_part);
}

static void input_past_a_limit_is_refused(void **state) {
    (void)state;
    assert_limit("a.csv", "label,text\nx,", 'a', MAX_TEXT_BYTES + 1, "the limit is 1 MiB");
    assert_limit("a.csv", "text,label\nx,", 'a', MAX_NAME_BYTES + 1, "64 KiB");
    assert_limit("a.jsonl", "", 'a', MAX_ROW_BYTES + 1, "limit of 16 MiB");
    assert_limit("a.csv", "text", ',', MAX_COLUMNS, "the limit is 16384");
    assert_limit("a.jsonl", "{\"text\":", '[', 100000, "depth");
    g_autoptr(GString) file = g_string_new("text,label\n");
    for (int i = 0; i <= MAX_LABELS; i++)
        g_string_append_printf(file, "a,l%d\n", i);
    assert_refused("a.csv", file->str, NO_OPTIONS, "more labels than the limit of 1000");
}

static void append_noise(GString *text, rng *stream, size_t pieces) {
    static const char *const alphabet[] = {"a", "b c", ",", ";", "\t", "|", "\"",
                                           "é", "\n",  "1", " ", "[",  "]"};
    while (pieces-- > 0)
        g_string_append(text, alphabet[rng_below(stream, COUNT_OF(alphabet))]);
}

static void any_text_survives_being_quoted(void **state) {
    (void)state;
    enum { ROWS = 12 };
    for (int round = 0; round < 200; round++) {
        rng stream = rng_derive(1, "quoted", round);
        const char separator = ",;\t|"[round % 4];
        g_autoptr(GString) file = g_string_new(""), expected = g_string_new("single");
        g_string_printf(file, "text%clabel\n", separator);
        for (int r = 0; r < ROWS; r++) {
            g_autoptr(GString) text = g_string_new("x\"");
            append_noise(text, &stream, rng_below(&stream, 6));
            g_string_append_printf(expected, " <%sx=y>", text->str);
            g_string_replace(text, "\"", "\"\"", 0);
            g_string_append_printf(file, "\"%sx\"%cy\n", text->str, separator);
        }
        assert_reads_as("a.csv", file->str, NO_OPTIONS, expected->str);
    }
}

static void noise_is_read_or_refused(void **state) {
    (void)state;
    for (int round = 0; round < 500; round++) {
        rng stream = rng_derive(1, "noise", round);
        g_autoptr(GString) file = g_string_new(round % 2 ? "text,label\n" : "");
        append_noise(file, &stream, rng_below(&stream, 30));
        AUTO(corpus) data = NULL;
        const emo_status status = try_read("noise", file->str, NO_OPTIONS, &data, NULL);
        assert_true(status == EMO_BAD_INPUT ||
                    (status == EMO_OK && data->rows > 0 && data->labels.count > 0));
    }
}

static void rows_may_end_with_cr_around_quoted_line_feeds(void **state) {
    (void)state;
    static const char *const expected = "single <I won\nthe race=joy> <A dog bit me=fear>";
    assert_reads_as("a.csv", "text,label\r\"I won\nthe race\",joy\rA dog bit me,fear\r", NO_OPTIONS,
                    expected);
    assert_reads_as("a.tsv", "text\tlabel\r\"I won\nthe race\"\tjoy\rA dog bit me\tfear",
                    NO_OPTIONS, expected);
    assert_reads_as("a.csv", "I won\rthe race,joy\nA dog bit me,fear\n", OPTIONS(.header = "no"),
                    "single <I won\rthe race=joy> <A dog bit me=fear>");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variation_reads_like_the_clean_file),
        cmocka_unit_test(rows_may_end_with_cr_around_quoted_line_feeds),
        cmocka_unit_test(a_header_tells_a_table_from_plain_lines),
        cmocka_unit_test(a_tsv_has_quoting_only_if_all_of_it_is_valid),
        cmocka_unit_test(a_stray_quote_in_a_csv_never_swallows_a_row),
        cmocka_unit_test(broken_tables_are_refused_by_line),
        cmocka_unit_test(pythons_nan_is_a_missing_value),
        cmocka_unit_test(long_json_lines_read_like_their_table),
        cmocka_unit_test(a_damaged_json_line_reads_as_jansson_reads_it),
        cmocka_unit_test(case_and_spacing_do_not_change_a_wording),
        cmocka_unit_test(other_encodings_must_be_named),
        cmocka_unit_test(characters_may_straddle_blocks),
        cmocka_unit_test(input_past_a_limit_is_refused),
        cmocka_unit_test(any_text_survives_being_quoted),
        cmocka_unit_test(noise_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
