/* Carves many buffers from one block. The carving code runs twice: first with no block, to learn
 * the size, and then with it. */
#ifndef EMO_COMPUTE_ARENA_H
#define EMO_COMPUTE_ARENA_H

#include "base/memory.h"

enum { ARENA_ALIGNMENT = 256 };

typedef struct arena {
    char *block;
    size_t used;
} arena;

static inline void *arena_take_bytes(arena *memory, size_t bytes) {
    void *start = memory->block ? memory->block + memory->used : NULL;
    memory->used += round_up(bytes, ARENA_ALIGNMENT);
    return start;
}

static inline void *arena_take(arena *memory, size_t rows, size_t row_bytes) {
    return arena_take_bytes(memory, rows * row_bytes);
}

#endif
