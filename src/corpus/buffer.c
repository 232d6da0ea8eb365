#include "corpus/buffer.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* Faults on small pages would take a fifth of the time of reading. The advice covers all of
 * malloc's mapping: split in two, that could no longer grow without a copy. */
static void ask_for_huge_pages(char *block) {
    const size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise(block - before, before + malloc_usable_size(block), MADV_HUGEPAGE);
}

emo_status buffer_grow(buffer *array, size_t extra, emo_error *error) {
    enum { LARGE_BYTES = 4 << 20 };
    const size_t capacity = array->size + array->size / 2 + extra + 1;
    void *grown = array_resize(array->data, capacity, 1);
    if (!grown)
        return FAIL_MEMORY(error, "the data file");
    if (capacity >= LARGE_BYTES)
        ask_for_huge_pages(grown);
    array->data = grown;
    array->capacity = capacity;
    return EMO_OK;
}
