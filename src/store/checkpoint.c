/* The file is a header, the trainer's state, and a checksum of both. */
#include "store/checkpoint.h"

#include <errno.h>
#include <string.h>

#define MAGIC "emotopic checkpoint 1\n"

typedef struct header {
    char magic[sizeof MAGIC];
    content_key key;
} header;

/* Sums what passes in blocks of one size, however the bytes are cut up. */
typedef struct summer {
    key_builder key;
    atomic_file *copy; /* also gets the bytes, unless NULL */
    size_t left;       /* bytes after these are not summed */
    size_t filled;
    char block[1 << 16];
} summer;

static summer *summer_new(atomic_file *copy, size_t bytes) {
    summer *sum = g_new0(summer, 1);
    sum->key = key_begin(MAGIC);
    sum->copy = copy;
    sum->left = bytes;
    return sum;
}

static void summer_add(void *context, const void *data, size_t bytes) {
    summer *sum = context;
    bytes = MIN(bytes, sum->left);
    sum->left -= bytes;
    if (sum->copy)
        atomic_file_write(sum->copy, data, bytes);
    for (size_t at = 0; at < bytes;) {
        const size_t piece = MIN(bytes - at, sizeof sum->block - sum->filled);
        memcpy(sum->block + sum->filled, (const char *)data + at, piece);
        at += piece;
        sum->filled = (sum->filled + piece) % sizeof sum->block;
        if (sum->filled == 0)
            key_add_bulk(&sum->key, sum->block, sizeof sum->block);
    }
}

static content_key summer_finish(summer *sum) {
    key_add_bulk(&sum->key, sum->block, sum->filled);
    const content_key result = key_finish(&sum->key);
    g_free(sum);
    return result;
}

static ssize_t write_through(void *sum, const char *data, size_t bytes) {
    summer_add(sum, data, bytes);
    return (ssize_t)bytes;
}

emo_status checkpoint_save(void *place, trainer *loop, emo_error *error) {
    const checkpoint *where = place;
    AUTO(atomic_file) file = NULL;
    TRY(atomic_file_open(where->path, FILE_DURABLE, &file, error));
    summer *sum = summer_new(file, SIZE_MAX);
    summer_add(sum, &(header){MAGIC, where->key}, sizeof(header));
    FILE *state = fopencookie(sum, "w", (cookie_io_functions_t){.write = write_through});
    const emo_status status =
        state ? trainer_save(loop, state, error) : FAIL_MEMORY(error, "a checkpoint");
    if (state)
        fclose(state);
    const content_key checksum = summer_finish(sum);
    TRY(status);
    atomic_file_write(file, &checksum, sizeof checksum);
    return atomic_file_commit(file, error);
}

static bool is_whole(FILE *file, const char *path) {
    content_key stored;
    if (fseeko(file, -(off_t)sizeof stored, SEEK_END) != 0)
        return false;
    summer *sum = summer_new(NULL, (size_t)ftello(file));
    const bool read = file_scan(path, summer_add, sum, NULL) == EMO_OK;
    const content_key found = summer_finish(sum);
    return read && fread(&stored, sizeof stored, 1, file) == 1 &&
           memcmp(&stored, &found, sizeof stored) == 0;
}

/* Why the file is of no use; or NULL, with its position at the trainer's state. */
static const char *fault_of(FILE *file, const checkpoint *place) {
    header found;
    if (fread(&found, sizeof found, 1, file) != 1 || memcmp(found.magic, MAGIC, sizeof MAGIC) != 0)
        return "is damaged or of another version";
    if (memcmp(&found.key, &place->key, sizeof found.key) != 0)
        return "is of a run with other data or options";
    if (!is_whole(file, place->path) || fseeko(file, sizeof found, SEEK_SET) != 0)
        return "is damaged";
    return NULL;
}

emo_status checkpoint_resume(const checkpoint *place, trainer *loop, const progress *listener,
                             bool *resumed, emo_error *error) {
    *resumed = false;
    FILE *file = fopen(place->path, "rbe");
    if (!file)
        return errno == ENOENT ? EMO_OK : FAIL_FILE(error, "read", place->path, errno);
    const char *fault = fault_of(file, place);
    const emo_status status = fault ? EMO_OK : trainer_load(loop, file, error);
    fclose(file);
    if (fault)
        progress_note(listener, "The checkpoint %s %s; training starts afresh.", place->path,
                      fault);
    if (status != EMO_OK)
        error_prefix(error, "cannot resume from %s (delete it to start afresh)", place->path);
    *resumed = !fault && status == EMO_OK;
    return status;
}
