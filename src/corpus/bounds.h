/* Input beyond these is refused. They lie far above real use, and docs/input.md states them. */
#ifndef EMO_CORPUS_BOUNDS_H
#define EMO_CORPUS_BOUNDS_H

#include <stddef.h>

enum {
    MAX_TEXT_BYTES = 1 << 20,
    MAX_NAME_BYTES = 64 << 10, /* a cell of labels, a topic or a group */
    MAX_ROW_BYTES = 16 << 20,
    MAX_COLUMNS = 16384,
    MAX_LABELS = 1000,
    MAX_ROWS = 100000000,
    MAX_PACKING_RATIO = 200,
    MAX_WORKBOOK_MIB = 2047, /* unpacked */
};

/* Real data packs far less tightly, but a small file of copies need not. */
static inline size_t unpacked_limit(size_t packed) {
    return ((size_t)64 << 20) + packed * MAX_PACKING_RATIO;
}

#endif
