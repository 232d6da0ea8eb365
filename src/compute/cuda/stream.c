/* Streams, memory, copies and graphs. Nothing here touches the legacy default stream or waits for
 * the whole card, since either would break a capture on another thread. */
#include "compute/cuda/backend.h"

#include <string.h>

bool stream_check(cuda_stream *own, cudaError_t result, const char *doing) {
    if (result == cudaSuccess || own->failure.status != EMO_OK)
        return own->failure.status == EMO_OK;
    if (result == cudaErrorMemoryAllocation)
        error_set(&own->failure, EMO_NO_MEMORY,
                  "%s ran out of memory while %s; free some (see nvidia-smi), or use --device cpu",
                  own->card->base.name, doing);
    else
        error_set(&own->failure, EMO_FAILED, "%s failed while %s: %s", own->card->base.name, doing,
                  cudaGetErrorString(result));
    return false;
}

bool stream_ready(cuda_stream *own) {
    return stream_check(own, cudaSetDevice(own->card->index), "being selected");
}

static emo_status stream_status(const cuda_stream *own, emo_error *error) {
    if (own->failure.status != EMO_OK && error)
        *error = own->failure;
    return own->failure.status;
}

static void set_up(cuda_stream *own) {
    const char *doing = "starting a stream";
    if (!stream_ready(own) ||
        !stream_check(own, cudaStreamCreateWithFlags(&own->handle, cudaStreamNonBlocking), doing))
        return;
    stream_check(own, cudaMallocHost((void **)&own->staging, STAGING_SLOTS * SLOT_BYTES), doing);
    stream_check(
        own, cudaMallocFromPoolAsync(&own->scratch, SCRATCH_BYTES, own->card->pool, own->handle),
        doing);
    /* A thread that is ahead of the card sleeps, as there may be more streams than cores. */
    const unsigned flags = cudaEventDisableTiming | cudaEventBlockingSync;
    for (int slot = 0; slot < STAGING_SLOTS; slot++)
        stream_check(own, cudaEventCreateWithFlags(&own->slot_done[slot], flags), doing);
}

emo_status cuda_stream_new(device *place, stream **out, emo_error *error) {
    cuda_stream *own;
    TRY_ALLOC(own, 1, error);
    own->base = (stream){.ops = place->ops, .device = place};
    own->card = (cuda_device *)place;
    __atomic_add_fetch(&own->card->streams, 1, __ATOMIC_RELAXED);
    AUTO(stream) queue = &own->base;
    set_up(own);
    TRY(stream_status(own, error));
    *out = TAKE(queue);
    return EMO_OK;
}

static void forget_recordings(cuda_stream *own) {
    while (own->recordings) {
        recording *first = own->recordings;
        own->recordings = first->next;
        if (first->graph)
            cudaGraphExecDestroy(first->graph);
        free(first);
    }
}

void cuda_stream_free(stream *queue) {
    cuda_stream *own = own_stream(queue);
    if (own->handle) {
        cuda_release(queue, own->scratch);
        cudaStreamSynchronize(own->handle);
        cudaStreamDestroy(own->handle);
    }
    for (int slot = 0; slot < STAGING_SLOTS; slot++)
        if (own->slot_done[slot])
            cudaEventDestroy(own->slot_done[slot]);
    if (own->staging)
        cudaFreeHost(own->staging);
    __atomic_sub_fetch(&own->card->streams, 1, __ATOMIC_RELAXED);
    free(own);
}

emo_status cuda_finish(stream *queue, emo_error *error) {
    cuda_stream *own = own_stream(queue);
    if (stream_ready(own))
        stream_check(own, cudaStreamSynchronize(own->handle), "computing");
    return stream_status(own, error);
}

void cuda_zero(stream *queue, void *memory, size_t bytes) {
    cuda_stream *own = own_stream(queue);
    if (bytes && stream_ready(own))
        stream_check(own, cudaMemsetAsync(memory, 0, bytes, own->handle), "clearing memory");
}

void *cuda_allocate(stream *queue, size_t bytes) {
    cuda_stream *own = own_stream(queue);
    void *memory = NULL;
    cudaSetDevice(own->card->index);
    if (cudaMallocFromPoolAsync(&memory, bytes ? bytes : 1, own->card->pool, own->handle) !=
        cudaSuccess)
        return NULL;
    cuda_zero(queue, memory, bytes);
    return memory;
}

void cuda_release(stream *queue, void *memory) {
    cuda_stream *own = own_stream(queue);
    if (!memory)
        return;
    cudaSetDevice(own->card->index);
    forget_recordings(own);
    cudaFreeAsync(memory, own->handle);
}

/* Waiting for a slot is also what keeps the host from running far ahead of the card. */
void cuda_upload(stream *queue, void *memory, const void *host, size_t bytes) {
    cuda_stream *own = own_stream(queue);
    for (size_t done = 0; done < bytes && stream_ready(own); done += SLOT_BYTES) {
        const size_t size = at_most(bytes - done, SLOT_BYTES);
        const int slot = own->next_slot;
        char *staged = own->staging + (size_t)slot * SLOT_BYTES;
        own->next_slot = (slot + 1) % STAGING_SLOTS;
        stream_check(own, cudaEventSynchronize(own->slot_done[slot]), "computing");
        memcpy(staged, (const char *)host + done, size);
        stream_check(own,
                     cudaMemcpyAsync((char *)memory + done, staged, size, cudaMemcpyHostToDevice,
                                     own->handle),
                     "uploading");
        stream_check(own, cudaEventRecord(own->slot_done[slot], own->handle), "uploading");
    }
}

/* Uses all slots at once: in stream order, earlier uploads are through with them. */
emo_status cuda_download(stream *queue, void *host, const void *memory, size_t bytes,
                         emo_error *error) {
    cuda_stream *own = own_stream(queue);
    const size_t piece = (size_t)STAGING_SLOTS * SLOT_BYTES;
    for (size_t done = 0; done < bytes && stream_ready(own); done += piece) {
        const size_t size = at_most(bytes - done, piece);
        stream_check(own,
                     cudaMemcpyAsync(own->staging, (const char *)memory + done, size,
                                     cudaMemcpyDeviceToHost, own->handle),
                     "downloading");
        TRY(cuda_finish(queue, error));
        memcpy((char *)host + done, own->staging, size);
    }
    return stream_status(own, error);
}

static void record(cuda_stream *own, recording *entry, void (*work)(void *), void *context) {
    const char *doing = "recording a step";
    if (!stream_check(own, cudaStreamBeginCapture(own->handle, cudaStreamCaptureModeRelaxed),
                      doing))
        return;
    work(context);
    cudaGraph_t graph = NULL;
    if (stream_check(own, cudaStreamEndCapture(own->handle, &graph), doing))
        stream_check(own, cudaGraphInstantiateWithFlags(&entry->graph, graph, 0), doing);
    if (graph)
        cudaGraphDestroy(graph);
}

/* A key's first step runs directly. That loads its kernels outside any capture, and spares a size
 * that comes only once the cost of a graph. */
void cuda_replay(stream *queue, uint64_t key, void (*work)(void *), void *context) {
    cuda_stream *own = own_stream(queue);
    if (!stream_ready(own))
        return;
    recording *entry = own->recordings;
    while (entry && entry->key != key)
        entry = entry->next;
    if (!entry) {
        entry = malloc(sizeof *entry);
        if (entry) {
            *entry = (recording){.next = own->recordings, .key = key};
            own->recordings = entry;
        }
        work(context);
        return;
    }
    if (!entry->graph)
        record(own, entry, work, context);
    if (entry->graph)
        stream_check(own, cudaGraphLaunch(entry->graph, own->handle), "replaying a step");
}
