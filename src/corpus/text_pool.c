#include "corpus/text_pool.h"

#include "corpus/buffer.h"

typedef struct text_block {
    struct text_block *next;
    char bytes[];
} text_block;

static emo_status add_block(text_pool *pool, size_t least, emo_error *error) {
    enum { SMALLEST = 64 << 10, LARGEST = 32 << 20 };
    const size_t size = MAX(least, CLAMP(3 * pool->total, SMALLEST, LARGEST));
    text_block *block = dense_array(array_resize(NULL, sizeof *block + size, 1));
    if (!block)
        return FAIL_MEMORY(error, "the data file");
    block->next = pool->blocks;
    *pool = (text_pool){block, block->bytes, size, pool->total + size};
    return EMO_OK;
}

emo_status text_pool_add(text_pool *pool, const char *text, size_t size, const char **copy,
                         emo_error *error) {
    if (size >= pool->room)
        TRY(add_block(pool, size + 1, error));
    *copy = memcpy(pool->free, text, size + 1);
    pool->free += size + 1;
    pool->room -= size + 1;
    return EMO_OK;
}

void text_pool_take(text_pool *pool, text_pool *other) {
    text_block **end = &pool->blocks;
    while (*end)
        end = &(*end)->next;
    *end = other->blocks;
    *other = (text_pool){0};
}

void text_pool_clear(text_pool *pool) {
    while (pool->blocks) {
        text_block *block = pool->blocks;
        pool->blocks = block->next;
        free(block);
    }
    *pool = (text_pool){0};
}
