#include "compute/cpu/stream.h"

#include <omp.h>

#include "compute/cpu/operations.h"

enum { SMALL_PAGE = 4096, HUGE_PAGE = 2 << 20 };

/* Zeroed and aligned: calloc's large blocks are fresh pages, which it need not clear. The block's
 * address is kept just before the aligned start. */
static void *memory_new(size_t bytes) {
    const size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : ARENA_ALIGNMENT;
    char *block = bytes < PTRDIFF_MAX - HUGE_PAGE ? array_new(bytes + alignment, 1) : NULL;
    if (!block)
        return NULL;
    char *start = block + alignment - (uintptr_t)block % alignment;
    memcpy(start - sizeof block, &block, sizeof block);
    dense_array(block);
    return start;
}

void memory_free(void *memory) {
    if (memory)
        free(((void **)memory)[-1]);
}

static void *reserve(cpu_stream *cpu, scratch *space, size_t bytes) {
    if (!cpu->failed && (!space->memory || bytes > space->bytes)) {
        memory_free(space->memory);
        space->bytes = bytes + bytes / 4;
        space->memory = memory_new(space->bytes);
        cpu->failed = !space->memory;
    }
    return cpu->failed ? NULL : space->memory;
}

void *shared_scratch(cpu_stream *cpu, size_t bytes) {
    return reserve(cpu, &cpu->shared, bytes);
}

int stream_threads(void) {
    return omp_in_parallel() ? 1 : omp_get_max_threads();
}

void run_tasks(cpu_stream *cpu, int tasks, size_t scratch_bytes, task_function *work,
               const void *context) {
    const int threads = tasks < 2 ? 1 : stream_threads();
    /* A gap keeps one thread's hardware prefetcher from taking the next one's cache lines. */
    const size_t share = round_up(scratch_bytes, SMALL_PAGE) + 4 * SMALL_PAGE;
    char *memory = reserve(cpu, &cpu->own, threads * share);
    if (!memory)
        return;
    const double start = threads > 1 ? omp_get_wtime() : 0;
    if (threads == 1 || start < cpu->cores.alone_until) {
        for (int task = 0; task < tasks; task++)
            work(context, task, memory);
        return;
    }
    double busy = 0;
#pragma omp parallel num_threads(threads) reduction(+ : busy)
    {
        const double arrival = omp_get_wtime();
#pragma omp for schedule(guided) nowait
        for (int task = 0; task < tasks; task++)
            work(context, task, memory + omp_get_thread_num() * share);
        busy += omp_get_wtime() - arrival;
    }
    contention_note(&cpu->cores, start, omp_get_wtime(), busy);
}

static void claim_pages(const void *memory, int task, void *work) {
    (void)work;
    for (size_t at = 0; at < HUGE_PAGE; at += SMALL_PAGE)
        ((char *)memory)[(size_t)task * HUGE_PAGE + at] = 0;
}

emo_status cpu_stream_new(device *place, stream **out, emo_error *error) {
    cpu_stream *cpu;
    TRY_ALLOC(cpu, 1, error);
    cpu->base = (stream){place->ops, place};
    cpu->kernels = ((cpu_device *)place)->kernels;
    if (((cpu_device *)place)->onednn.precisions && !(cpu->onednn = onednn_new())) {
        free(cpu);
        return FAIL_MEMORY(error, "oneDNN");
    }
    *out = &cpu->base;
    return EMO_OK;
}

void cpu_stream_free(stream *queue) {
    cpu_stream *cpu = cpu_of(queue);
    onednn_free(cpu->onednn);
    memory_free(cpu->shared.memory);
    memory_free(cpu->own.memory);
    free(cpu);
}

emo_status cpu_finish(stream *queue, emo_error *error) {
    return cpu_of(queue)->failed ? FAIL_MEMORY(error, "the working space of a layer") : EMO_OK;
}

/* Fresh memory is faulted in on all threads. Left to its first use, that would stall one thread at
 * a time and mislead the estimate of time left. */
void *cpu_allocate(stream *queue, size_t bytes) {
    void *memory = memory_new(bytes);
    if (memory)
        run_tasks(cpu_of(queue), (int)(bytes / HUGE_PAGE), 0, claim_pages, memory);
    return memory;
}

void cpu_release(stream *queue, void *memory) {
    (void)queue;
    memory_free(memory);
}

void cpu_upload(stream *queue, void *memory, const void *host, size_t bytes) {
    (void)queue;
    if (bytes)
        memcpy(memory, host, bytes);
}

emo_status cpu_download(stream *queue, void *host, const void *memory, size_t bytes,
                        emo_error *error) {
    if (bytes)
        memcpy(host, memory, bytes);
    return cpu_finish(queue, error);
}

void cpu_replay(stream *queue, uint64_t key, void (*work)(void *context), void *context) {
    (void)queue;
    (void)key;
    work(context);
}
