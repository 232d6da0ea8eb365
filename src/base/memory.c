#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SMALL_BYTES = 128 << 10, RESERVE_BYTES = 24 << 20 };

/* Pages that are never touched cost nothing, yet count against the same limits as malloc's. */
bool memory_has_room(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX - RESERVE_BYTES)
        return false;
    if (bytes < SMALL_BYTES)
        return true;
    bytes += RESERVE_BYTES;
    void *trial = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial != MAP_FAILED && munmap(trial, bytes) == 0;
}

/* The advice covers all of malloc's mapping: split in two, that could not grow without a copy. */
void *dense_array(void *array) {
    enum { LARGE_BYTES = 3 << 20 };
    const size_t size = malloc_usable_size(array);
    if (size >= LARGE_BYTES) {
        const size_t before = (uintptr_t)array % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)array - before, before + size, MADV_HUGEPAGE);
    }
    return array;
}
