/* The input is a .npy file. */
#include <math.h>

#include "store/npy.h"
#include "target.h"

static emo_status read_npy(const void *input, size_t size, emo_error *error) {
    npy_shape shape;
    AUTO_FREE float *values = NULL;
    TRY(npy_read(workspace_write_bytes("a.npy", input, size), &shape, &values, error));
    g_assert_true(shape.rows > 0 && shape.columns > 0 && shape.rows * shape.columns < size);
    for (size_t i = 0; i < shape.rows * shape.columns; i++)
        g_assert_true(isfinite(values[i]));
    return EMO_OK;
}

static GString *npy_file(char version, const char *type, const char *order) {
    g_autofree char *header =
        g_strdup_printf("{'descr': '%s', 'fortran_order': %s, 'shape': (2, 3), }\n", type, order);
    g_autofree char *values = g_strnfill(6 * (size_t)(type[2] - '0'), 0x3C);
    const uint32_t length = strlen(header);
    GString *file = g_string_new("\x93NUMPY");
    g_string_append_len(file, (char[]){version, 0}, 2);
    g_string_append_len(file, (const char *)&length, version == 1 ? 2 : 4);
    return g_string_append(g_string_append(file, header), values);
}

static void make_seeds(GPtrArray *seeds) {
    g_ptr_array_add(seeds, npy_file(1, "<f4", "False"));
    g_ptr_array_add(seeds, npy_file(2, ">f8", "True"));
    g_ptr_array_add(seeds, npy_file(3, "<f2", "False"));
}

const fuzz_target npy_target = {"npy", read_npy, make_seeds};
