#include <string.h>

#include "store/npy.h"
#include "support/check.h"
#include "support/workspace.h"

static emo_status read_made(const char *type, const char *order, const char *shape_text,
                            const void *data, size_t bytes, float **values, emo_error *error) {
    g_autofree char *header = g_strdup_printf(
        "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", type, order, shape_text);
    g_autoptr(GString) file = g_string_new_len("\x93NUMPY\x01\0\0\0", 10);
    file->str[8] = (char)strlen(header);
    g_string_append_len(g_string_append(file, header), data, (gssize)bytes);
    assert_true(g_file_set_contents("made.npy", file->str, (gssize)file->len, NULL));
    npy_shape shape;
    return npy_read("made.npy", &shape, values, error);
}

static void every_float_type_and_order_gives_one_matrix(void **state G_GNUC_UNUSED) {
    const float expected[] = {1, 2, -2, 0.5F, 0, 1};
    const struct {
        const char *type, *order;
        const void *data;
        size_t bytes;
    } files[] = {
        {"<f4", "False", expected, 24},
        {"<f8", "True", (double[]){1, 0.5, 2, 0, -2, 1}, 48},
        {">f2", "False", (uint8_t[]){0x3C, 0, 0x40, 0, 0xC0, 0, 0x38, 0, 0, 0, 0x3C, 0}, 12}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        AUTO_FREE float *values = NULL;
        assert_ok(read_made(files[i].type, files[i].order, "2, 3", files[i].data, files[i].bytes,
                            &values, &error));
        assert_memory_equal(values, expected, sizeof expected);
    }
}

static void what_is_no_matrix_of_floats_is_refused(void **state G_GNUC_UNUSED) {
    static const char *const cases[][4] = {{"<i8", "False", "1, 2", "the type \"<i8\""},
                                           {"|O", "False", "1, 2", "the type \"|O\""},
                                           {"<f8", "False", "2,", "the shape (2,)"},
                                           {"<f8", "False", "1, 1, 2", "the shape (1, 1, 2)"},
                                           {"<f8", "False", "99999999999, 2", "but it has 16"},
                                           {"<f8", "", "1, 2", "header is damaged"},
                                           {"<f8", "False", "1, 2", "row 1, column 2"}};
    const double data[] = {1, 1e300};
    float *values = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(
            read_made(cases[i][0], cases[i][1], cases[i][2], data, sizeof data, &values, &error),
            EMO_BAD_INPUT, cases[i][3]);
    npy_shape shape;
    workspace_write("empty.npy", "");
    assert_fails(npy_read("empty.npy", &shape, &values, &error), EMO_BAD_INPUT, "not a .npy file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_float_type_and_order_gives_one_matrix),
        cmocka_unit_test(what_is_no_matrix_of_floats_is_refused),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
