/* The CPU's device and streams: memory, scratch space, and sharing work among threads. */
#ifndef EMO_COMPUTE_CPU_STREAM_H
#define EMO_COMPUTE_CPU_STREAM_H

#include "compute/arena.h"
#include "compute/cpu/contention.h"
#include "compute/cpu/kernels.h"
#include "compute/cpu/onednn.h"

/* Which products go to oneDNN. */
typedef struct onednn_share {
    unsigned precisions; /* a bit for each */
    size_t least_work;   /* rows x columns x words */
} onednn_share;

typedef struct cpu_device {
    device base;
    const kernels *kernels;
    bool has_bf16, has_int8;
    size_t cache_bytes; /* of a core's level 2 cache */
    onednn_share onednn;
} cpu_device;

typedef struct scratch {
    char *memory;
    size_t bytes;
} scratch;

typedef struct cpu_stream {
    stream base;
    const kernels *kernels;
    onednn *onednn; /* NULL if the device does not use it */
    bool failed;    /* memory ran short, the one way in which an operation can fail */
    scratch shared; /* for the whole of one operation */
    scratch own;    /* divided among the threads */
    contention cores;
} cpu_stream;

static inline cpu_stream *cpu_of(stream *queue) {
    return (cpu_stream *)queue;
}

/* Frees a block from cpu_allocate. */
void memory_free(void *memory);

/* At least `bytes`, valid until the next call; NULL once the stream has failed. */
void *shared_scratch(cpu_stream *, size_t bytes);

/* How many threads a stream has when it is called from here. */
int stream_threads(void);

/* Runs work(context, task, scratch) for each task below `tasks`, in any order, unless the stream
 * has failed. Operations cut their sums by shape alone, so the threads never change a result.
 */
typedef void task_function(const void *context, int task, void *scratch);
void run_tasks(cpu_stream *, int tasks, size_t scratch_bytes, task_function *work,
               const void *context);

static inline dropout_mask mask_of(const dropout *site) {
    return dropout_mask_of(site->rate > 0 ? site->step->dropout_key : 0, site->site, site->rate);
}

#endif
