#include "store/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_PREFIX ".emotopic-writing-"

enum { BUFFER_BYTES = 1 << 20, WRITE_BEHIND_BYTES = 16 << 20 };

struct atomic_file {
    char *path;
    char *temporary; /* NULL once committed, and for a device or a pipe */
    FILE *stream;
    char *buffer;  /* the stream's */
    size_t unsent; /* bytes written since the disk was last asked to start */
    file_use use;
    int failure; /* errno of the first failed write */
};

static const char *remedy_for(int code) {
    switch (code) {
    case ENOSPC:
    case EDQUOT:
        return "; the disk is full: free some space or choose another place";
    case EFBIG:
        return "; raise the limit on the size of files (ulimit -f) or choose another place";
    case EACCES:
    case EPERM:
    case EROFS:
        return "; check the permissions or choose another place";
    case ENOENT:
    case ENOTDIR:
        return "; check the path";
    default:
        return "";
    }
}

bool file_error_set(emo_error *error, const char *action, const char *path, int code) {
    const bool bad_path =
        code == ENOENT || code == ENOTDIR || code == EISDIR || code == ENAMETOOLONG;
    g_autoptr(GString) shown = g_string_new(path);
    g_string_replace(shown, STAGING_FOLDER "/", "", 0);
    error_set(error, bad_path ? EMO_BAD_INPUT : EMO_FAILED, "cannot %s %s: %s%s", action,
              shown->str, g_strerror(code), remedy_for(code));
    return bad_path;
}

/* A file that is replaced keeps its permissions, and a link to it stays a link. */
static int open_temporary(atomic_file *file, const struct stat *existing) {
    AUTO_FREE char *resolved = existing ? realpath(file->path, NULL) : NULL;
    if (resolved) {
        g_free(file->path);
        file->path = g_strdup(resolved);
    }
    g_autofree char *parent = g_path_get_dirname(file->path);
    g_autofree char *name = g_build_filename(parent, TEMPORARY_PREFIX "XXXXXX", NULL);
    const bool is_private = file->use == FILE_PRIVATE;
    const int descriptor = g_mkstemp_full(name, O_WRONLY | O_CLOEXEC, is_private ? 0600 : 0666);
    if (descriptor < 0)
        return -1;
    file->temporary = TAKE(name);
    if (existing && !is_private)
        fchmod(descriptor, existing->st_mode & 0777);
    return descriptor;
}

emo_status atomic_file_open(const char *path, file_use use, atomic_file **out, emo_error *error) {
    AUTO(atomic_file) file = g_new0(atomic_file, 1);
    file->path = g_strdup(path);
    file->use = use;
    struct stat existing;
    const bool exists = stat(path, &existing) == 0;
    const int descriptor = exists && !S_ISREG(existing.st_mode)
                               ? open(path, O_WRONLY | O_CLOEXEC)
                               : open_temporary(file, exists ? &existing : NULL);
    if (descriptor < 0)
        return FAIL_FILE(error, "write", path, errno);
    file->stream = fdopen(descriptor, "wb");
    if (!file->stream) {
        close(descriptor);
        return FAIL_MEMORY(error, path);
    }
    file->buffer = malloc(BUFFER_BYTES); /* without it, the stream makes a small one */
    setvbuf(file->stream, file->buffer, _IOFBF, BUFFER_BYTES);
    *out = TAKE(file);
    return EMO_OK;
}

static bool waits_for_disk(const atomic_file *file) {
    return file->temporary && file->use == FILE_DURABLE;
}

/* The disk works while the rest is written, so that the commit has little to wait for. This is only
 * a hint: fsync still reports any failure. */
static void write_behind(atomic_file *file, size_t bytes) {
    file->unsent += bytes;
    if (file->unsent < WRITE_BEHIND_BYTES || !waits_for_disk(file))
        return;
    sync_file_range(fileno(file->stream), 0, 0, SYNC_FILE_RANGE_WRITE);
    file->unsent = 0;
}

void atomic_file_write(atomic_file *file, const void *data, size_t bytes) {
    if (!file->failure && bytes > 0 && fwrite(data, 1, bytes, file->stream) != bytes)
        file->failure = errno;
    write_behind(file, bytes);
}

emo_status atomic_file_commit(atomic_file *file, emo_error *error) {
    const bool sync = waits_for_disk(file);
    if (!file->failure && (fflush(file->stream) != 0 || (sync && fsync(fileno(file->stream)) != 0)))
        file->failure = errno;
    if (fclose(TAKE(file->stream)) != 0 && !file->failure)
        file->failure = errno;
    if (!file->failure && file->temporary && rename(file->temporary, file->path) != 0)
        file->failure = errno;
    if (file->failure)
        return FAIL_FILE(error, "write", file->path, file->failure);
    g_free(TAKE(file->temporary));
    return EMO_OK;
}

void atomic_file_free(atomic_file *file) {
    if (!file)
        return;
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    free(file->buffer);
    g_free(file->temporary);
    g_free(file->path);
    g_free(file);
}

emo_status file_write(const char *path, file_use use, const void *data, size_t bytes,
                      emo_error *error) {
    AUTO(atomic_file) file = NULL;
    TRY(atomic_file_open(path, use, &file, error));
    atomic_file_write(file, data, bytes);
    return atomic_file_commit(file, error);
}

emo_status file_check_writable(const char *path, emo_error *error) {
    /* Opening and closing a pipe would end its reader's input. */
    if (file_exists(path) && !g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
        return EMO_OK;
    AUTO(atomic_file) trial = NULL;
    return atomic_file_open(path, FILE_QUICK, &trial, error);
}

bool file_is_temporary(const char *name) {
    return g_str_has_prefix(name, TEMPORARY_PREFIX);
}

static emo_status open_regular(const char *path, int *descriptor, emo_error *error) {
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*descriptor < 0)
        return FAIL_FILE(error, "read", path, errno);
    struct stat about;
    if (fstat(*descriptor, &about) == 0 && S_ISREG(about.st_mode))
        return EMO_OK;
    close(*descriptor);
    return FAIL(error, EMO_BAD_INPUT, "cannot read %s: it is not a regular file", path);
}

emo_status file_map(const char *path, GMappedFile **out, emo_error *error) {
    int descriptor = -1;
    TRY(open_regular(path, &descriptor, error));
    g_autoptr(GError) failure = NULL;
    *out = g_mapped_file_new_from_fd(descriptor, FALSE, &failure);
    close(descriptor);
    if (!*out && failure->code == G_FILE_ERROR_NOMEM)
        return FAIL_MEMORY(error, path);
    if (!*out)
        return FAIL(error, EMO_FAILED, "cannot read %s: %s", path, failure->message);
    return EMO_OK;
}

emo_status file_scan(const char *path, void (*take)(void *context, const void *piece, size_t bytes),
                     void *context, emo_error *error) {
    enum { PIECE_BYTES = 1 << 18 };
    int descriptor = -1;
    TRY(open_regular(path, &descriptor, error));
    FILE *stream = fdopen(descriptor, "rb");
    if (!stream) {
        close(descriptor);
        return FAIL_MEMORY(error, path);
    }
    g_autofree char *piece = g_malloc(PIECE_BYTES);
    for (size_t bytes; (bytes = fread(piece, 1, PIECE_BYTES, stream)) > 0;)
        take(context, piece, bytes);
    const int failure = ferror(stream) ? errno : 0;
    fclose(stream);
    return failure ? FAIL_FILE(error, "read", path, failure) : EMO_OK;
}

bool file_exists(const char *path) {
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool file_exists_in(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return file_exists(path);
}

bool file_same(const char *path, const char *other) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}
