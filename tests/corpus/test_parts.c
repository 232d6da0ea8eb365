/* Files that are long enough to be read in parts, on several threads. */
#include <omp.h>

#include "base/random.h"
#include "corpus/text_hash.h"
#include "reading.h"

enum { FILE_BYTES = 600 << 10 };

/* All that was read, or the error. */
static char *outcome(const char *name, const data_options *options, int threads) {
    omp_set_num_threads(threads);
    AUTO(corpus) data = NULL;
    emo_error error;
    if (corpus_read(name, options, CORPUS_LABELS, NULL, &data, &error) != EMO_OK)
        return g_strdup(error.message);
    g_autofree char *rows = spell_out(data);
    GString *all = g_string_new(rows);
    const int32_t *arrays[] = {data->row_numbers, data->order, data->units, data->groups.ids};
    for (size_t i = 0; i < COUNT_OF(arrays) && arrays[i]; i++)
        g_string_append_printf(
            all, " %" G_GUINT64_FORMAT,
            canonical_hash((const char *)arrays[i], data->rows * sizeof(int32_t)));
    return g_string_free(all, FALSE);
}

static void assert_threads_agree(const char *name, const GString *file, const data_options *options,
                                 const char *expected_part) {
    workspace_write_bytes(name, file->str, file->len);
    g_autofree char *one = outcome(name, options, 1), *three = outcome(name, options, 3);
    if (!strstr(one, expected_part) || strcmp(one, three) != 0)
        fail_msg("expected \"%s\" from both; one thread gives\n%.300s\nand three\n%.300s",
                 expected_part, one, three);
}

/* Each # becomes a number, so that texts and groups come back now and then. */
static void append_rows(GString *file, const char *const *rows, size_t count, size_t size,
                        rng *stream) {
    while (file->len < size) {
        g_auto(GStrv) pieces = g_strsplit(rows[rng_below(stream, count)], "#", -1);
        g_autofree char *number = g_strdup_printf("%d", (int)rng_below(stream, 3000));
        g_autofree char *row = g_strjoinv(number, pieces);
        g_string_append(file, row);
    }
}

static const char *const CSV_ROWS[] = {
    "A plain row of some length that has the number #,joy,g#\n",
    "a PLAIN row of some length that has the  number #,Fear,\n",
    "\"Quoted, with \"\"# quotes\"\", and a café\",joy,g1#\n",
    "\"Lines that\nlook,like,rows\n\nwithin # quotes\n\",anger,\n",
    "\"\nstarts on,the,next\nline #\",joy,\n",
    "a stray 5\",fear,\"g\n#\nh\"\n",
    "\"No\" he said #,fear,\n",
    ",joy,\n\n",
    "no label #,NA,\n",
    "\xEF\xBB\xBFtext,label,group\n",
};

static GString *awkward_csv(size_t size, rng *stream) {
    GString *file = g_string_new("text,label,group\n");
    append_rows(file, CSV_ROWS, COUNT_OF(CSV_ROWS), size, stream);
    return file;
}

static void awkward_rows_read_alike(void **state) {
    (void)state;
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    for (size_t i = 0; i < COUNT_OF(line_ends); i++) {
        rng stream = rng_derive(1, "parts", i);
        g_autoptr(GString) clean = awkward_csv(FILE_BYTES, &stream);
        g_autoptr(GString) file = g_string_new("");
        for (const char *at = clean->str; *at; at++)
            *at == '\n' ? g_string_append(file, line_ends[i]) : g_string_append_c(file, *at);
        assert_threads_agree("a.csv", file,
                             OPTIONS(.group = "group", .encoding = i == 1 ? "utf-8" : NULL),
                             "repeats the header");
    }
}

/* No cut within them is right, and nothing nearby shows it. */
static void cells_may_be_longer_than_parts(void **state) {
    (void)state;
    rng stream = rng_derive(1, "long cells", 0);
    g_autoptr(GString) file = awkward_csv(FILE_BYTES / 10, &stream);
    for (int cell = 0; cell < 2; cell++) {
        g_string_append_c(file, '"');
        append_rows(file, CSV_ROWS, 1, file->len + FILE_BYTES / 2, &stream);
        g_string_append(file, "the end\",joy,\n");
        append_rows(file, CSV_ROWS, COUNT_OF(CSV_ROWS), file->len + FILE_BYTES / 3, &stream);
    }
    assert_threads_agree("a.csv", file, NO_OPTIONS, "the end=joy");
}

static size_t next_line_number(const GString *file) {
    size_t number = 1;
    for (size_t at = 0; at < file->len; at++)
        number += file->str[at] == '\n';
    return number;
}

/* The last is found only once all rows are in. */
static void the_first_fault_is_named(void **state) {
    (void)state;
    static const char *const faults[] = {"a,b,c,d\n", "caf\xE9,joy,\n", "\"open\n\"x\" y,joy,\n",
                                         "a,\"[0,1,1]\",\n"};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        rng stream = rng_derive(1, "faults", i);
        g_autoptr(GString) file = awkward_csv(FILE_BYTES / 4, &stream);
        g_autofree char *place = g_strdup_printf("line %zu", next_line_number(file));
        for (size_t size = FILE_BYTES / 2; size <= FILE_BYTES; size += FILE_BYTES / 2)
            append_rows(g_string_append(file, faults[i]), CSV_ROWS, COUNT_OF(CSV_ROWS), size,
                        &stream);
        assert_threads_agree("a.csv", file, NO_OPTIONS, place);
    }
}

static void one_late_quote_decides_for_a_whole_tsv(void **state) {
    (void)state;
    static const char *const rows[] = {"\"A text of some length in quotes, number #\"\tjoy\n"};
    rng stream = rng_derive(1, "tabs", 0);
    g_autoptr(GString) file = g_string_new("text\tlabel\n");
    append_rows(file, rows, 1, FILE_BYTES / 2, &stream);
    assert_threads_agree("a.tsv", file, NO_OPTIONS, "single <A text");
    append_rows(g_string_append(file, "5\" nails\tfear\n"), rows, 1, FILE_BYTES, &stream);
    assert_threads_agree("a.tsv", file, NO_OPTIONS, "single <\"A text");
}

/* Each pair is valid as quoting, of a cell whose line break is trimmed away. */
static void ditto_marks_swallow_no_rows(void **state) {
    (void)state;
    static const char *const rows[] = {"A text of some length, number #\tjoy\t\"\n"
                                       "The text below it\tfear\t\"\n"
                                       "And a third\tjoy\tseen\n"};
    rng stream = rng_derive(1, "ditto", 0);
    g_autoptr(GString) file = g_string_new("text\tlabel\tnote\n");
    for (size_t size = FILE_BYTES / 1000; size <= FILE_BYTES; size *= 1000) {
        append_rows(file, rows, 1, size, &stream);
        assert_threads_agree("a.tsv", file, NO_OPTIONS, "<The text below it=fear");
    }
}

static void json_lines_read_alike(void **state) {
    (void)state;
    static const char *const rows[] = {
        "{\"text\":\"A plain row of some length that has the number #\",\"label\":\"joy\"}\n",
        "{\"text\": \"\\\"Caf\\u00e9\\\"\\n\\ud83d\\ude00 #\", \"label\": 2}\r\n\n",
        "{\"label\":\"fear\",\"text\":\"#\"}\n", "{\"text\":NaN,\"label\":null}\n"};
    rng stream = rng_derive(1, "json", 0);
    g_autoptr(GString) file = g_string_new("");
    append_rows(file, rows, COUNT_OF(rows), FILE_BYTES / 2, &stream);
    assert_threads_agree("a.jsonl", file, NO_OPTIONS, "<\"Café\"\n😀 ");
    g_autofree char *place = g_strdup_printf("line %zu: a text holds", next_line_number(file));
    g_string_append(file, "{\"text\":\"\\u0000\",\"label\":1}\n");
    append_rows(file, rows, COUNT_OF(rows), FILE_BYTES, &stream);
    assert_threads_agree("a.jsonl", file, NO_OPTIONS, place);
}

/* Among so many texts, some hashes agree in the half that the rows are first sorted by. */
static void many_texts_are_ordered_and_joined(void **state) {
    (void)state;
    enum { WORDINGS = 150000, RESPELT = 1000 };
    g_autoptr(GString) file = g_string_new("text,label\n");
    for (int r = 0; r < WORDINGS + 2 * RESPELT; r++)
        g_string_append_printf(file, "%s%d,x\n", r < WORDINGS + RESPELT ? "row" : "Row ",
                               r % WORDINGS);
    omp_set_num_threads(2);
    AUTO(corpus) data = read_ok("a.csv", file->str, NO_OPTIONS);
    assert_true(data->text_count == WORDINGS + RESPELT && data->unit_count == WORDINGS);
    for (int r = WORDINGS; r < WORDINGS + 2 * RESPELT; r++)
        assert_int_equal(data->units[r], data->units[r % WORDINGS]);
    size_t near_ties = 0;
    for (uint64_t t = 0, last = 0; t < data->text_count; t++) {
        const uint64_t hash = canonical_hash(data->texts[t], strlen(data->texts[t]));
        assert_true(hash > last);
        near_ties += hash >> 32 == last >> 32;
        last = hash;
    }
    assert_true(near_ties > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(awkward_rows_read_alike),
        cmocka_unit_test(cells_may_be_longer_than_parts),
        cmocka_unit_test(the_first_fault_is_named),
        cmocka_unit_test(one_late_quote_decides_for_a_whole_tsv),
        cmocka_unit_test(ditto_marks_swallow_no_rows),
        cmocka_unit_test(json_lines_read_alike),
        cmocka_unit_test(many_texts_are_ordered_and_joined),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
