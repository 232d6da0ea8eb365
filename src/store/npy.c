#include "store/npy.h"

#include <string.h>

#include "store/half.h"

_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "stored arrays are little-endian");

void npy_begin(atomic_file *file, size_t rows, size_t columns) {
    enum { PREAMBLE = 10, HEADER = 128 };
    char header[HEADER] = "\x93NUMPY\x01";
    header[8] = HEADER - PREAMBLE;
    const int length = g_snprintf(header + PREAMBLE, HEADER - PREAMBLE,
                                  "{'descr': '<f4', 'fortran_order': False, 'shape': (%zu, %zu), }",
                                  rows, columns);
    memset(header + PREAMBLE + length, ' ', HEADER - PREAMBLE - length);
    header[HEADER - 1] = '\n';
    atomic_file_write(file, header, HEADER);
}

typedef struct layout {
    npy_shape shape;
    size_t item_bytes;
    bool big_endian, by_columns;
} layout;

/* The header is a Python dictionary, such as npy_begin writes. For g_free; "" if there is none. */
static char *header_value(const char *header, const char *key, const char *pattern) {
    g_autofree char *whole = g_strdup_printf("['\"]%s['\"]\\s*:\\s*%s", key, pattern);
    g_autoptr(GRegex) regex = g_regex_new(whole, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : g_strdup("");
}

static emo_status parse_header(const char *header, layout *out, emo_error *error) {
    g_autofree char *type = header_value(header, "descr", "['\"]([<>|=\\w]+)");
    g_autofree char *order = header_value(header, "fortran_order", "(True|False)");
    g_autofree char *shape = header_value(header, "shape", "\\(([\\dL, ]*)\\)");
    if (!*order)
        return FAIL(error, EMO_BAD_INPUT, "its header is damaged; save it again with numpy.save");
    if (!g_regex_match_simple("^[<>]f[248]$", type, 0, 0))
        return FAIL(error, EMO_BAD_INPUT,
                    "it holds the type \"%s\", not float16, float32 or float64; save "
                    "numpy.asarray(embeddings, \"float32\")",
                    type);
    if (!g_regex_match_simple("^ *[1-9]\\d{0,11}L?, *[1-9]\\d{0,5}L?,? *$", shape, 0, 0))
        return FAIL(error, EMO_BAD_INPUT,
                    "it has the shape (%s); save a matrix with one row for each text", shape);
    *out = (layout){.shape = {g_ascii_strtoull(shape, NULL, 10),
                              g_ascii_strtoull(strchr(shape, ',') + 1, NULL, 10)},
                    .item_bytes = (size_t)(type[2] - '0'),
                    .big_endian = type[0] == '>',
                    .by_columns = order[0] == 'T'};
    return EMO_OK;
}

static uint64_t unsigned_at(const char *bytes, size_t count, bool big_endian) {
    uint64_t value = 0;
    memcpy(&value, bytes, count);
    return big_endian ? GUINT64_SWAP_LE_BE(value) >> (64 - 8 * count) : value;
}

static float value_at(const char *data, const layout *form, size_t row, size_t column) {
    const size_t index =
        form->by_columns ? column * form->shape.rows + row : row * form->shape.columns + column;
    const size_t size = form->item_bytes;
    const union {
        uint64_t bits;
        uint16_t half;
        float single;
        double wide;
    } item = {unsigned_at(data + index * size, size, form->big_endian)};
    return size == 2 ? half_to_float(item.half) : size == 4 ? item.single : (float)item.wide;
}

static emo_status decode(const char *bytes, size_t size, npy_shape *shape, float **out,
                         emo_error *error) {
    enum { MAGIC = 6, LENGTH_AT = 8, SMALLEST = 16 };
    if (size < SMALLEST || memcmp(bytes, "\x93NUMPY", MAGIC) != 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "it is not a .npy file; write one with numpy.save, not savez or pickle");
    if (bytes[MAGIC] < 1 || bytes[MAGIC] > 3)
        return FAIL(error, EMO_BAD_INPUT, "it has the .npy version %d; we read 1 to 3",
                    bytes[MAGIC]);
    const size_t header_at = LENGTH_AT + (bytes[MAGIC] == 1 ? 2 : 4);
    const size_t length = unsigned_at(bytes + LENGTH_AT, header_at - LENGTH_AT, false);
    if (length > MIN(size - header_at, UINT16_MAX))
        return FAIL(error, EMO_BAD_INPUT, "its header is damaged; save it again with numpy.save");
    g_autofree char *header = g_utf8_make_valid(bytes + header_at, (gssize)length);
    layout form;
    TRY(parse_header(header, &form, error));
    *shape = form.shape;
    const size_t count = shape->rows * shape->columns, held = size - header_at - length;
    if (held != count * form.item_bytes)
        return FAIL(error, EMO_BAD_INPUT,
                    "%zu by %zu numbers take %zu bytes, but it has %zu; save it again", shape->rows,
                    shape->columns, count * form.item_bytes, held);

    AUTO_FREE float *values = NULL;
    TRY_ALLOC(values, count, error);
    for (size_t row = 0, at = 0; row < shape->rows; row++)
        for (size_t column = 0; column < shape->columns; column++, at++) {
            values[at] = value_at(bytes + header_at + length, &form, row, column);
            if (!isfinite(values[at]))
                return FAIL(error, EMO_BAD_INPUT,
                            "row %zu, column %zu is NaN, infinite or too large for float32; "
                            "compute that row again",
                            row + 1, column + 1);
        }
    *out = TAKE(values);
    return EMO_OK;
}

emo_status npy_read(const char *path, npy_shape *shape, float **values, emo_error *error) {
    g_autoptr(GMappedFile) map = NULL;
    TRY(file_map(path, &map, error));
    const emo_status status = decode(g_mapped_file_get_contents(map), g_mapped_file_get_length(map),
                                     shape, values, error);
    if (status != EMO_OK)
        error_prefix(error, "%s", path);
    return status;
}
