#include <archive.h>
#include <archive_entry.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "support/check.h"
#include "support/workspace.h"
#include "text/word_vectors.h"

static const char GLOVE[] = ", 9 9 9\n"
                            "The 7 7 7\n"
                            "at name@domain.com 8 8 8\n"
                            "the 0.25 -1.5 3e-2\n"
                            ". . . 8 8 8\n"
                            "Monday 1 2 3\n"
                            "\xFF\xFE 8 8 8\n"
                            "the 6 6 6\n"
                            "at 4 5 6\n"
                            "rare -.5 +2 1.\n";

typedef struct table {
    lexicon *words;
    float *vectors;
    int width;
} table;

static void table_clear(table *read) {
    lexicon_free(read->words);
    free(read->vectors);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(table, table_clear)

static emo_status read_table(vector_request request, table *read, emo_error *error) {
    static const char *const wanted[] = {"the", "at", "monday", "rare", "absent"};
    read->words = lexicon_new();
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        lexicon_add(read->words, wanted[i]);
    return word_vectors_read(request, read->words, NULL, &read->vectors, &read->width, error);
}

static void assert_vector(const table *read, const char *word, float a, float b, float c) {
    assert_int_equal(read->width, 3);
    assert_memory_equal(read->vectors + (size_t)3 * lexicon_find(read->words, word),
                        ((float[]){a, b, c}), 3 * sizeof(float));
}

static void assert_glove(const char *path) {
    g_auto(table) read = {0};
    assert_ok(read_table((vector_request){.path = path}, &read, &error));
    assert_vector(&read, "the", 0.25F, -1.5F, 0.03F);
    assert_vector(&read, "at", 4, 5, 6);
    assert_vector(&read, "monday", 1, 2, 3);
    assert_vector(&read, "rare", -0.5F, 2, 1);
    assert_vector(&read, "absent", 0, 0, 0);
    assert_int_equal(lexicon_size(read.words), 6);
}

static void assert_refused(const char *path, const char *message) {
    g_auto(table) read = {0};
    assert_fails(read_table((vector_request){.path = path}, &read, &error), EMO_BAD_INPUT, message);
}

/* Each of `names` holds GLOVE. */
static const char *pack(const char *path, const char *names) {
    struct archive *archive = archive_write_new();
    if (g_str_has_suffix(path, ".gz")) {
        archive_write_add_filter_gzip(archive);
        archive_write_set_format_raw(archive);
    } else {
        archive_write_set_format_zip(archive);
    }
    assert_int_equal(archive_write_open_filename(archive, path), ARCHIVE_OK);
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    for (char **name = list; *name; name++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, *name);
        archive_entry_set_filetype(entry, AE_IFREG);
        assert_int_equal(archive_write_header(archive, entry), ARCHIVE_OK);
        archive_write_data(archive, GLOVE, strlen(GLOVE));
        archive_entry_free(entry);
    }
    assert_int_equal(archive_write_free(archive), ARCHIVE_OK);
    return path;
}

static void reads_each_form(void **state G_GNUC_UNUSED) {
    assert_glove(workspace_write("glove.txt", GLOVE));
    g_autoptr(GString) fasttext = g_string_new(GLOVE);
    g_string_replace(g_string_prepend(fasttext, "\uFEFF10 3\n"), "\n", " \r\n", 0);
    assert_glove(workspace_write("fasttext.vec", fasttext->str));
    assert_glove(pack("glove.txt.gz", "glove.txt"));
    assert_glove(pack("one.zip", "__MACOSX/._glove.txt glove.txt"));
    assert_refused(pack("two.zip", "a.txt in/b.txt"), "name one as two.zip/NAME: a.txt, in/b.txt");
    assert_glove("two.zip/in/b.txt");
    assert_refused("two.zip/c.txt", "two.zip holds no file c.txt");
}

static void adds_common_words_and_may_mind_case(void **state G_GNUC_UNUSED) {
    const char *path = workspace_write("cased.txt", "Paris 1 1 1\nparis 2 2 2\nMonday 3 3 3\n"
                                                    "Rome 4 4 4\nlate 5 5 5\nlater 6 6 6");
    g_auto(table) loose = {0}, exact = {0};
    assert_ok(read_table((vector_request){path, 3, false}, &loose, &error));
    assert_vector(&loose, "paris", 2, 2, 2);
    assert_vector(&loose, "rome", 4, 4, 4);
    assert_int_equal(lexicon_find(loose.words, "late"), UNKNOWN_WORD);
    assert_ok(read_table((vector_request){path, 3, true}, &exact, &error));
    assert_vector(&exact, "monday", 0, 0, 0);
    assert_vector(&exact, "later", 6, 6, 6);
}

/* The file is several blocks long, so some lines are split between two. */
static void numbers_equal_those_of_strtod(void **state G_GNUC_UNUSED) {
    enum { WORDS = 20000 };
    static const char *const formats[] = {"%.5f", "%.5g", "%.17g", "%.8e", "%.14f"};
    rng random = rng_derive(1, "numbers", 0);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree float *expected = g_new(float, 3 * WORDS);
    for (int i = 0; i < 3 * WORDS; i++) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(digits, sizeof digits, formats[i % COUNT_OF(formats)], rng_normal(&random));
        expected[i] = (float)g_ascii_strtod(digits, NULL);
        if (i % 3 == 0)
            g_string_append_printf(text, "\nw%d", i);
        g_string_append_printf(text, " %s", digits);
    }
    g_auto(table) read = {0};
    const vector_request request = {workspace_write("long.txt", text->str), WORDS, false};
    assert_ok(read_table(request, &read, &error));
    assert_memory_equal(read.vectors + (size_t)3 * lexicon_find(read.words, "w0"), expected,
                        sizeof *expected * 3 * WORDS);
}

static void refuses_damaged_files(void **state G_GNUC_UNUSED) {
    static const char *const cases[][2] = {
        {"", "is empty"},
        {"\n\n", "holds no word vectors"},
        {"text,label\n", "line 1: expected vectors of 2 to 4096 numbers"},
        {"it was a fine day\n", "line 1: this is not a word and its vector"},
        {"2 3\nthe \x9A\x99\x19\x3E\xCD\xCC\n", "not a binary one"},
        {"a 1 2 3\nthe 1 2\n", "line 2: a word must be followed by 3 finite numbers"},
        {"a 1 2 3\nthe 1 nan 3\n", "line 2: a word must"},
        {"a 1 2 3\nthe 1 1e39 3\n", "line 2: a word must"},
        {"a 1 2 3\nother 1 2", "cut short"},
        {"5 3\nthe 1 2 3\n", "holds 1 of the 5 vectors"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(workspace_write("bad.txt", cases[i][0]), cases[i][1]);
    g_autofree char *endless = g_strnfill(2 << 20, 'a');
    assert_refused(workspace_write("bad.txt", endless), "over 1 MB long");
    assert_refused("missing.txt", "cannot read missing.txt");
    assert_refused(".", "cannot read .");
    assert_int_equal(truncate(pack("short.gz", "glove.txt"), 60), 0);
    assert_refused("short.gz", "download it again");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_form),
        cmocka_unit_test(adds_common_words_and_may_mind_case),
        cmocka_unit_test(numbers_equal_those_of_strtod),
        cmocka_unit_test(refuses_damaged_files),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
