#include "store/npy.h"

#include <string.h>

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
