#include "base/memory.h"

#include <stdint.h>
#include <sys/mman.h>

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

void memory_prefer_huge_pages(void *memory, size_t bytes) {
    const size_t before = -(uintptr_t)memory % HUGE_PAGE;
    if (bytes >= before + HUGE_PAGE)
        madvise((char *)memory + before, (bytes - before) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}
