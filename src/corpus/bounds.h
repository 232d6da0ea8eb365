/* Input beyond these is refused. They lie far above real use, and docs/input.md states them. */
#ifndef EMO_CORPUS_BOUNDS_H
#define EMO_CORPUS_BOUNDS_H

enum {
    MAX_TEXT_BYTES = 1 << 20,
    MAX_NAME_BYTES = 64 << 10, /* a cell of labels, a topic or a group */
    MAX_ROW_BYTES = 16 << 20,
    MAX_COLUMNS = 16384,
    MAX_LABELS = 1000,
    MAX_ROWS = 100000000,
};

#endif
