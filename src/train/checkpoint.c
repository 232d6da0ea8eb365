/* Training state to and from files: whole checkpoints, and the best epoch's weights. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "train/state.h"

/* Every field must match for a checkpoint to be loaded. */
typedef struct checkpoint_header {
    char magic[8];
    uint64_t version, weights, epoch_steps, epochs;
} checkpoint_header;

static const param_slot SAVED_SLOTS[] = {SLOT_VALUE, SLOT_MEAN, SLOT_VARIANCE};

static checkpoint_header header_of(const trainer *loop) {
    checkpoint_header header = {"emotrain", 1, 0, loop->epoch_steps, loop->recipe.epochs};
    for (int i = 0; i < loop->model->param_count; i++)
        header.weights += model_param_size(loop->model, i);
    return header;
}

static emo_status put(FILE *file, const void *data, size_t bytes, emo_error *error) {
    if (fwrite(data, 1, bytes, file) == bytes && fflush(file) == 0)
        return EMO_OK;
    return FAIL(error, EMO_FAILED, "cannot write the training state: %s", strerror(errno));
}

static emo_status get(FILE *file, void *data, size_t bytes, emo_error *error) {
    if (fread(data, 1, bytes, file) == bytes)
        return EMO_OK;
    return FAIL(error, EMO_BAD_INPUT, "the saved training state is cut short");
}

static emo_status put_slot(const model *network, param_slot slot, FILE *file, emo_error *error) {
    for (int i = 0; i < network->param_count; i++) {
        AUTO_FREE float *values = NULL;
        TRY(model_read_param(network, i, slot, &values, error));
        TRY(put(file, values, model_param_size(network, i) * sizeof *values, error));
    }
    return EMO_OK;
}

static emo_status get_slot(const model *network, param_slot slot, FILE *file, emo_error *error) {
    stream *queue = network->stream;
    for (int i = 0; i < network->param_count; i++) {
        AUTO_FREE float *values = NULL;
        TRY_ALLOC(values, model_param_size(network, i), error);
        TRY(get(file, values, model_param_size(network, i) * sizeof *values, error));
        queue->ops->params_write(queue, network->params, i, slot, values);
    }
    return queue->ops->finish(queue, error);
}

static emo_status copy_weights(const trainer *loop, FILE *from, FILE *to, emo_error *error) {
    enum { CHUNK = 1 << 20 };
    AUTO_FREE char *buffer = NULL;
    TRY_ALLOC(buffer, CHUNK, error);
    for (size_t left = header_of(loop).weights * sizeof(float); left > 0;) {
        const size_t bytes = left < CHUNK ? left : CHUNK;
        TRY(get(from, buffer, bytes, error));
        TRY(put(to, buffer, bytes, error));
        left -= bytes;
    }
    return EMO_OK;
}

static const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

/* Makes the nameless file if need be, and goes to its start. */
static emo_status rewind_snapshot(trainer *loop, emo_error *error) {
    if (!loop->snapshot) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/emotopic-XXXXXX", temporary_folder());
        const int descriptor = mkstemp(path);
        if (descriptor < 0)
            return FAIL(error, EMO_FAILED, "cannot make a file in %s: %s; set TMPDIR",
                        temporary_folder(), strerror(errno));
        unlink(path);
        loop->snapshot = fdopen(descriptor, "w+b");
        if (!loop->snapshot) {
            close(descriptor);
            return FAIL_MEMORY(error, "a temporary file");
        }
    }
    rewind(loop->snapshot);
    return EMO_OK;
}

emo_status snapshot_reserve(trainer *loop, emo_error *error) {
    TRY(rewind_snapshot(loop, error));
    const size_t bytes = header_of(loop).weights * sizeof(float);
    const int code = posix_fallocate(fileno(loop->snapshot), 0, (off_t)bytes);
    if (code == ENOSPC || code == EDQUOT)
        return FAIL(error, EMO_FAILED,
                    "%s has no room for the best epoch's weights (%zu MB); set TMPDIR",
                    temporary_folder(), bytes / 1000000 + 1);
    return EMO_OK;
}

emo_status snapshot_take(trainer *loop, emo_error *error) {
    TRY(rewind_snapshot(loop, error));
    const emo_status status = put_slot(loop->model, SLOT_VALUE, loop->snapshot, error);
    if (status != EMO_OK)
        error_prefix(error, "keeping the best epoch in %s (TMPDIR)", temporary_folder());
    loop->at.has_snapshot = status == EMO_OK;
    return status;
}

emo_status snapshot_restore(trainer *loop, emo_error *error) {
    TRY(rewind_snapshot(loop, error));
    return get_slot(loop->model, SLOT_VALUE, loop->snapshot, error);
}

emo_status trainer_save(trainer *loop, FILE *file, emo_error *error) {
    stream *queue = loop->model->stream;
    const checkpoint_header header = header_of(loop);
    loss_totals totals[TOTALS];
    TRY(queue->ops->download(queue, totals, loop->totals, sizeof totals, error));
    TRY(put(file, &header, sizeof header, error));
    TRY(put(file, &loop->at, sizeof loop->at, error));
    TRY(put(file, totals, sizeof totals, error));
    TRY(put(file, loop->history, header.epochs * sizeof *loop->history, error));
    for (size_t i = 0; i < COUNT_OF(SAVED_SLOTS); i++)
        TRY(put_slot(loop->model, SAVED_SLOTS[i], file, error));
    if (!loop->at.has_snapshot)
        return EMO_OK;
    TRY(rewind_snapshot(loop, error));
    return copy_weights(loop, loop->snapshot, file, error);
}

static bool is_possible(const train_position *at, const checkpoint_header *header) {
    return at->epochs >= 0 && (uint64_t)at->epochs <= header->epochs &&
           at->best_epoch >= (at->epochs ? 0 : -1) && at->best_epoch < at->epochs &&
           at->steps >= at->epochs * header->epoch_steps &&
           at->steps <= (at->epochs + 1) * header->epoch_steps && at->seconds >= 0 &&
           isfinite(at->seconds);
}

/* A stored bool is a byte, which may hold more than 0 or 1. */
static emo_status get_history(trainer *loop, FILE *file, emo_error *error) {
    TRY(get(file, loop->history, loop->recipe.epochs * sizeof *loop->history, error));
    for (epoch_record *record = loop->history; record < loop->history + loop->recipe.epochs;
         record++)
        record->collapsed = *(const unsigned char *)&record->collapsed != 0;
    return EMO_OK;
}

emo_status trainer_load(trainer *loop, FILE *file, emo_error *error) {
    stream *queue = loop->model->stream;
    const checkpoint_header expected = header_of(loop);
    checkpoint_header header;
    loss_totals totals[TOTALS];
    TRY(get(file, &header, sizeof header, error));
    TRY(get(file, &loop->at, sizeof loop->at, error));
    if (memcmp(&header, &expected, sizeof header) != 0 || !is_possible(&loop->at, &header))
        return FAIL(error, EMO_BAD_INPUT, "the saved training state belongs to another run");
    TRY(get(file, totals, sizeof totals, error));
    queue->ops->upload(queue, loop->totals, totals, sizeof totals);
    TRY(get_history(loop, file, error));
    for (size_t i = 0; i < COUNT_OF(SAVED_SLOTS); i++)
        TRY(get_slot(loop->model, SAVED_SLOTS[i], file, error));
    if (!loop->at.has_snapshot)
        return EMO_OK;
    TRY(rewind_snapshot(loop, error));
    return copy_weights(loop, file, loop->snapshot, error);
}
