/* Copies of texts, in blocks that never move. */
#ifndef EMO_CORPUS_TEXT_POOL_H
#define EMO_CORPUS_TEXT_POOL_H

#include "base/memory.h"

typedef struct text_pool {
    struct text_block *blocks; /* the newest first */
    char *free;                /* in that one */
    size_t room, total;
} text_pool;

/* `text` has a NUL after its `size` bytes, and so has the copy. */
emo_status text_pool_add(text_pool *pool, const char *text, size_t size, const char **copy,
                         emo_error *error);

/* Moves the texts of `other` into `pool`. */
void text_pool_take(text_pool *pool, text_pool *other);

void text_pool_clear(text_pool *pool);

#endif
