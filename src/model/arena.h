/* Carves many buffers from one block. The carving code runs twice: first with no block, to learn
 * the size, and then with it. */
#ifndef EMO_MODEL_ARENA_H
#define EMO_MODEL_ARENA_H

#include "base/memory.h"

typedef struct arena {
    char *block;
    size_t used;
} arena;

static inline void *arena_take(arena *memory, size_t rows, size_t row_bytes) {
    void *start = memory->block ? memory->block + memory->used : NULL;
    memory->used += round_up(rows * row_bytes, 256);
    return start;
}

#endif
