#include <math.h>
#include <string.h>

#include "base/random.h"
#include "store/safetensors.h"
#include "store/scratch.h"

/* `table` is JSON with ' for ". */
static void put_tensors(const char *table, const void *data, size_t bytes) {
    g_autofree char *text = g_strdelimit(g_strdup(table), "'", '"');
    const uint64_t length = strlen(text);
    g_autoptr(GString) file = g_string_new_len((const char *)&length, sizeof length);
    g_string_append_len(g_string_append(file, text), data, (gssize)bytes);
    put_bytes("t", file->str, file->len);
}

static void assert_values(tensor_spec spec, const float *expected, size_t count) {
    AUTO(safetensors) tensors = NULL;
    tensor_values read = {0};
    assert_ok(safetensors_open("t", &tensors, &error));
    assert_ok(safetensors_read(tensors, spec, &read, &error));
    assert_int_equal(read.count, count);
    assert_int_equal((uintptr_t)read.values % sizeof(float), 0);
    assert_memory_equal(read.values, expected, count * sizeof *expected);
    tensor_values_clear(&read);
}

static const float VALUES[] = {1, -2, 3.5F, 4, 5, 6, 7, 8};
static const tensor_spec SPECS[] = {{"matrix", 2, 3}, {"vector", 0, 2}};

static void put_example(void) {
    AUTO(atomic_file) file = NULL;
    json_auto_t *metadata = json_object();
    assert_ok(atomic_file_open("t", FILE_QUICK, &file, &error));
    safetensors_begin(file, SPECS, COUNT_OF(SPECS), metadata);
    atomic_file_write(file, VALUES, sizeof VALUES);
    assert_ok(atomic_file_commit(file, &error));
}

static void what_is_written_is_read(G_GNUC_UNUSED void **state) {
    put_example();
    assert_values(SPECS[0], VALUES, 6);
    assert_values(SPECS[1], VALUES + 6, 2);
    AUTO(safetensors) tensors = NULL;
    assert_ok(safetensors_open("t", &tensors, &error));
    assert_fails(safetensors_check(tensors, (tensor_spec){"matrix", 3, 2}, &error), EMO_BAD_INPUT,
                 "shape [2, 3], but the model's configuration needs [3, 2]");
    assert_fails(safetensors_check(tensors, (tensor_spec){"other", 0, 2}, &error), EMO_BAD_INPUT,
                 "lacks the tensor other");
    assert_fails(safetensors_add(tensors, "t", &error), EMO_BAD_INPUT, "is in two files");
}

static void narrow_and_unaligned_values_are_exact(G_GNUC_UNUSED void **state) {
    const uint16_t halves[] = {0x3C00, 0xC100, 0x0001, 0x7BFF, 0x8000, 0x7C00};
    put_tensors("{'a':{'dtype':'F16','shape':[6],'data_offsets':[0,12]}}", halves, 12);
    assert_values((tensor_spec){"a", 0, 6},
                  (const float[]){1, -2.5F, 0x1p-24F, 65504, -0.0F, INFINITY}, 6);
    const uint16_t brains[] = {0x3F80, 0xC020};
    put_tensors("{'a':{'dtype':'BF16','shape':[2],'data_offsets':[0,4]}}", brains, 4);
    assert_values((tensor_spec){"a", 0, 2}, (const float[]){1, -2.5F}, 2);
    put_tensors("{'a':{'dtype':'F32','shape':[2],'data_offsets':[0,8]}}", VALUES, 8);
    assert_values((tensor_spec){"a", 0, 2}, VALUES, 2);
}

static void each_damage_is_named(G_GNUC_UNUSED void **state) {
    static const char *const CASES[][2] = {
        {"[]", "not a JSON object"},
        {"{'a':", "not a JSON object"},
        {"{'a':{'dtype':'F32'}}", "lacks its dtype, shape or offsets"},
        {"{'a':{'dtype':'F32','shape':[-2],'data_offsets':[0,8]}}", "impossible shape"},
        {"{'a':{'dtype':'F32','shape':[4294967296,4294967296],'data_offsets':[0,0]}}",
         "impossible shape"},
        {"{'a':{'dtype':'F32','shape':[2],'data_offsets':[8,0]}}", "impossible offsets"},
        {"{'a':{'dtype':'F32','shape':[3],'data_offsets':[0,12]}}", "cut short"},
        {"{'a':{'dtype':'F32','shape':[3],'data_offsets':[0,8]}}", "does not match its shape"},
        {"{'a':{'dtype':'F32','shape':[1],'data_offsets':[0,4]}}", "overlap or leave gaps"},
        {"{'a':{'dtype':'F32','shape':[2],'data_offsets':[0,8]},"
         "'b':{'dtype':'F32','shape':[1],'data_offsets':[4,8]}}",
         "overlap or leave gaps"},
    };
    AUTO(safetensors) tensors = NULL;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        put_tensors(CASES[i][0], VALUES, 8);
        assert_fails(safetensors_open("t", &tensors, &error), EMO_BAD_INPUT, CASES[i][1]);
    }
    put_text("t", "<html>Please sign in</html>");
    assert_fails(safetensors_open("t", &tensors, &error), EMO_BAD_INPUT, "not in the safetensors");
    put_text("t", "version https://git-lfs.github.com/spec/v1\n");
    assert_fails(safetensors_open("t", &tensors, &error), EMO_BAD_INPUT, "git lfs pull");
    put_tensors("{'a':{'dtype':'I64','shape':[1],'data_offsets':[0,8]}}", VALUES, 8);
    assert_ok(safetensors_open("t", &tensors, &error));
    assert_fails(safetensors_check(tensors, (tensor_spec){"a", 0, 1}, &error), EMO_BAD_INPUT,
                 "holds I64");
}

static void cut_or_changed_files_are_refused_or_read_in_bounds(G_GNUC_UNUSED void **state) {
    put_example();
    g_autofree char *whole = NULL;
    size_t bytes = 0;
    assert_true(g_file_get_contents("t", &whole, &bytes, NULL));
    rng random = rng_derive(1, "damage", 0);
    for (size_t at = 0; at < bytes; at++) {
        AUTO(safetensors) tensors = NULL;
        put_bytes("t", whole, at);
        assert_fails(safetensors_open("t", &tensors, &error), EMO_BAD_INPUT, "t is damaged");

        g_autofree char *changed = g_memdup2(whole, bytes);
        changed[at] = "0123456789-,[]\"\xff"[rng_below(&random, 16)];
        put_bytes("t", changed, bytes);
        tensor_values read = {0};
        if (safetensors_open("t", &tensors, NULL) == EMO_OK &&
            safetensors_read(tensors, SPECS[0], &read, NULL) == EMO_OK)
            assert_memory_equal(read.values, changed + bytes - sizeof VALUES, 6 * sizeof(float));
        tensor_values_clear(&read);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(what_is_written_is_read),
        scratch_test(narrow_and_unaligned_values_are_exact),
        scratch_test(each_damage_is_named),
        scratch_test(cut_or_changed_files_are_refused_or_read_in_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
