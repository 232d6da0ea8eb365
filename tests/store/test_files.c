#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/cache.h"
#include "store/npy.h"
#include "store/scratch.h"
#include "store/sheet.h"

static unsigned mode_of(const char *path) {
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    return about.st_mode & 0777;
}

static void a_file_changes_only_at_the_commit(G_GNUC_UNUSED void **state) {
    put_text("a", "old");
    AUTO(atomic_file) file = NULL;
    assert_ok(atomic_file_open("a", FILE_DURABLE, &file, &error));
    atomic_file_write(file, "dropped", 7);
    atomic_file_free(TAKE(file));
    assert_int_equal(count_entries("."), 1);

    assert_ok(atomic_file_open("a", FILE_DURABLE, &file, &error));
    atomic_file_write(file, "new", 3);
    assert_holds("a", "old");
    assert_ok(atomic_file_commit(file, &error));
    assert_holds("a", "new");
}

static void a_failed_write_leaves_the_old_file(G_GNUC_UNUSED void **state) {
    static const char large[20000] = "";
    put_text("a", "old");
    limit_file_size(100);
    assert_fails(file_write("a", FILE_DURABLE, large, sizeof large, &error), EMO_FAILED,
                 "cannot write");
    assert_holds("a", "old");
    assert_int_equal(count_entries("."), 1);
    assert_fails(file_write("no/a", FILE_QUICK, "", 0, &error), EMO_BAD_INPUT, "check the path");
    assert_fails(file_write(".", FILE_QUICK, "", 0, &error), EMO_BAD_INPUT, "directory");
    assert_fails(FAIL_FILE(&error, "write", "a", ENOSPC), EMO_FAILED, "the disk is full");
    assert_fails(FAIL_FILE(&error, "write", "a", EACCES), EMO_FAILED, "check the permissions");
}

static void links_permissions_and_pipes_survive(G_GNUC_UNUSED void **state) {
    put_text("a", "old");
    assert_int_equal(chmod("a", 0640) | symlink("a", "link"), 0);
    assert_ok(file_write("link", FILE_QUICK, "new", 3, &error));
    assert_holds("a", "new");
    assert_true(file_same("a", "link"));
    assert_int_equal(mode_of("a"), 0640);

    int ends[2];
    char got[4] = "";
    assert_int_equal(pipe(ends), 0);
    g_autofree char *path = g_strdup_printf("/dev/fd/%d", ends[1]);
    assert_ok(file_write(path, FILE_DURABLE, "abc", 3, &error));
    assert_int_equal(read(ends[0], got, 3), 3);
    assert_string_equal(got, "abc");
    close(ends[0]);
    close(ends[1]);
}

static content_key key_of_texts(const char *first, const char *second) {
    key_builder key = key_begin("test");
    key_add_text(&key, first);
    key_add_text(&key, second);
    return key_finish(&key);
}

static content_key key_of_bulk(const void *data, size_t bytes) {
    key_builder key = key_begin("test");
    key_add_bulk(&key, data, bytes);
    return key_finish(&key);
}

static void keys_tell_fields_apart(G_GNUC_UNUSED void **state) {
    const content_key keys[] = {key_of_texts("ab", "c"), key_of_texts("a", "bc"),
                                key_of_texts("abc", ""), key_of_texts("abc", NULL),
                                key_of_texts("ab", "c")};
    for (size_t i = 1; i < 4; i++)
        assert_string_not_equal(keys[i].hex, keys[i - 1].hex);
    assert_string_equal(keys[0].hex, keys[4].hex);

    unsigned char data[150] = {0};
    const content_key plain = key_of_bulk(data, sizeof data);
    for (size_t bit = 0; bit < 8 * sizeof data; bit++) {
        data[bit / 8] = (unsigned char)(1U << bit % 8);
        const content_key changed = key_of_bulk(data, sizeof data);
        assert_string_not_equal(changed.hex, plain.hex);
        data[bit / 8] = 0;
    }
}

static void json_comes_back_and_faults_are_named(G_GNUC_UNUSED void **state) {
    json_auto_t *value = json_pack("{si sf ss}", "format", 2, "x", 0.1 + 0.2, "t", "é\"");
    json_auto_t *back = NULL, *none = NULL, *huge = NULL;
    assert_ok(json_file_save("a.json", FILE_QUICK, value, &error));
    assert_ok(json_file_load("a.json", &back, &error));
    assert_true(json_equal(value, back));
    assert_fails(json_check_format(back, 1, "a.json", &error), EMO_BAD_INPUT, "newer emotopic");

    put_text("b.json", "{\n\"a\": ,\n}");
    assert_fails(json_file_load("b.json", &none, &error), EMO_BAD_INPUT, "b.json, line 2");
    put_text("b.json", "");
    assert_fails(json_file_load("b.json", &none, &error), EMO_BAD_INPUT, "not valid JSON");
    assert_fails(json_file_load(".", &none, &error), EMO_BAD_INPUT, "not a regular file");
    put_text("b.json", "[1000000000000000019884624838656]");
    assert_ok(json_file_load("b.json", &huge, &error));
    assert_near(json_number_value(json_array_get(huge, 0)), 1e30, 1e15);
}

static void npy_has_numpys_header(G_GNUC_UNUSED void **state) {
    AUTO(atomic_file) file = NULL;
    assert_ok(atomic_file_open("a.npy", FILE_QUICK, &file, &error));
    npy_begin(file, 12, 3);
    assert_ok(atomic_file_commit(file, &error));
    g_autoptr(GMappedFile) map = NULL;
    assert_ok(file_map("a.npy", &map, &error));
    static const char start[] =
        "\x93NUMPY\x01\x00v\x00{'descr': '<f4', 'fortran_order': False, 'shape': (12, 3), }  ";
    assert_int_equal(g_mapped_file_get_length(map), 128);
    assert_memory_equal(g_mapped_file_get_contents(map), start, sizeof start - 1);
    assert_int_equal(g_mapped_file_get_contents(map)[127], '\n');
}

static void sheets_keep_text_inert(G_GNUC_UNUSED void **state) {
    g_autoptr(GString) sheet = g_string_new(NULL);
    const char *texts[] = {"", "plain", "=1+1", " @a", "-x,y", "say \"hi\"\n", "a;=b"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        sheet_text(sheet, texts[i]);
    sheet_end_row(sheet);
    sheet_integer(sheet, -1);
    sheet_real(sheet, NAN, 2);
    sheet_real(sheet, -0.256, 2);
    assert_string_equal(sheet->str,
                        "\"\",plain,'=1+1,' @a,\"'-x,y\",\"say \"\"hi\"\"\n\",\"a;=b\"\n"
                        "-1,,-0.26");
}

static void the_cache_is_private_and_notices_damage(G_GNUC_UNUSED void **state) {
    const cache place = {"cache", 1000};
    const content_key key = key_of_texts("a", "b");
    char data[200] = "stored", back[200];
    uint64_t number = 0;
    assert_false(cache_read(&place, &key, back, sizeof back, &number));
    cache_write(&place, &key, data, sizeof data, 7);
    assert_true(cache_read(&place, &key, back, sizeof back, &number));
    assert_memory_equal(data, back, sizeof data);
    assert_int_equal(number, 7);

    g_autofree char *path = g_strconcat("cache/", key.hex, ".entry", NULL);
    assert_int_equal(mode_of("cache"), 0700);
    assert_int_equal(mode_of(path), 0600);
    flip_byte(path, 100);
    assert_false(cache_read(&place, &key, back, sizeof back, &number));
    put_text(path, "short");
    assert_false(cache_read(&place, &key, back, sizeof back, &number));
}

static void the_cache_drops_what_was_used_longest_ago(G_GNUC_UNUSED void **state) {
    const cache place = {"cache", 1000};
    const content_key keys[] = {key_of_texts("a", ""), key_of_texts("b", ""),
                                key_of_texts("c", "")};
    char data[1000] = "";
    uint64_t number = 0;
    put_text("cache/notes.txt", "not ours");
    cache_write(&place, &keys[0], data, 400, 0);
    cache_write(&place, &keys[1], data, 400, 0);
    g_usleep(G_USEC_PER_SEC / 50);
    assert_true(cache_read(&place, &keys[0], data, 400, &number));
    cache_write(&place, &keys[2], data, 400, 0);
    cache_write(&place, &keys[1], data, sizeof data, 0);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_int_equal(cache_read(&place, &keys[i], data, 400, &number), i != 1);
    assert_holds("cache/notes.txt", "not ours");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_file_changes_only_at_the_commit),
        scratch_test(a_failed_write_leaves_the_old_file),
        scratch_test(links_permissions_and_pipes_survive),
        scratch_test(keys_tell_fields_apart),
        scratch_test(json_comes_back_and_faults_are_named),
        scratch_test(npy_has_numpys_header),
        scratch_test(sheets_keep_text_inert),
        scratch_test(the_cache_is_private_and_notices_damage),
        scratch_test(the_cache_drops_what_was_used_longest_ago),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
