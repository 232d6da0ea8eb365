#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/json_file.h"
#include "store/lease.h"

#define MARKER ".emotopic"
enum { MARKER_FORMAT = 1 };

struct folder {
    char *path, *marker_path;
    int marker; /* open and locked; the system unlocks it if we are killed */
    bool created, owned, locked;
    lease *lease; /* if it was joined */
    shard *part;
};

emo_status folder_make(const char *path, int mode, emo_error *error) {
    if (g_mkdir_with_parents(path, mode) != 0)
        return FAIL_FILE(error, "create the folder", path, errno);
    return EMO_OK;
}

/* NFS remembers for up to a minute that a name was missing, unless its folder is opened anew. */
void folder_refresh(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0)
        close(descriptor);
}

/* True also if the folder cannot be listed. */
static bool holds_more_than_marker(const char *path) {
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (strcmp(name, MARKER) != 0)
            return true;
    return !entries;
}

static emo_status refuse_foreign(const char *path, emo_error *error) {
    return FAIL(error, EMO_BAD_INPUT,
                "%s holds files that emotopic did not write; choose a new or empty folder", path);
}

static emo_status lock_marker(folder *claimed, emo_error *error) {
    claimed->marker = open(claimed->marker_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (claimed->marker < 0)
        return FAIL_FILE(error, "write into", claimed->path, errno);
    /* Some cluster file systems have no locks, which is no reason to refuse the work. */
    claimed->locked = flock(claimed->marker, (claimed->part ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0;
    const bool busy = !claimed->locked && errno == EWOULDBLOCK;
    struct stat about;
    if (busy || fstat(claimed->marker, &about) != 0 || about.st_nlink == 0)
        return FAIL(error, EMO_FAILED,
                    "another run of emotopic is using %s; wait for it or choose another folder",
                    claimed->path);
    return EMO_OK;
}

static emo_status check_marker(const folder *claimed, const char *kind, emo_error *error) {
    json_auto_t *marker = json_loadfd(claimed->marker, 0, NULL);
    const char *found = json_text_or(marker, "kind", NULL);
    if (!found)
        return refuse_foreign(claimed->path, error);
    TRY(json_check_format(marker, MARKER_FORMAT, claimed->marker_path, error));
    if (strcmp(found, kind) != 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s holds the output of `emotopic %s`; choose another folder for `%s`",
                    claimed->path, found, kind);
    return EMO_OK;
}

/* Shards that start together write the same bytes, and never find fewer there. */
static emo_status write_marker(const folder *claimed, const char *kind, emo_error *error) {
    json_auto_t *marker = json_pack("{si ss}", "format", MARKER_FORMAT, "kind", kind);
    if (json_dumpfd(marker, claimed->marker, 0) != 0 ||
        ftruncate(claimed->marker, lseek(claimed->marker, 0, SEEK_CUR)) != 0 ||
        fsync(claimed->marker) != 0)
        return FAIL_FILE(error, "write into", claimed->path, errno);
    return EMO_OK;
}

static void remove_temporary_files(const folder *claimed) {
    g_autoptr(GDir) entries = g_dir_open(claimed->path, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = folder_file(claimed, name);
        if (file_is_temporary(name))
            unlink(path);
    }
}

static emo_status open_folder(const char *path, const char *kind, shard *part, folder **out,
                              emo_error *error) {
    AUTO(folder) claimed = g_new(folder, 1);
    *claimed = (folder){.path = g_strdup(path),
                        .marker_path = g_build_filename(path, MARKER, NULL),
                        .marker = -1,
                        .created = !file_exists(path),
                        .part = part};
    if (!claimed->created && !g_file_test(path, G_FILE_TEST_IS_DIR))
        return FAIL(error, EMO_BAD_INPUT, "%s is a file; name a new or empty folder", path);
    TRY(folder_make(path, 0777, error));
    if (holds_more_than_marker(path) && !file_exists(claimed->marker_path))
        return refuse_foreign(path, error);
    TRY(lock_marker(claimed, error));
    const bool in_use = holds_more_than_marker(path);
    if (in_use)
        TRY(check_marker(claimed, kind, error));
    claimed->owned = !part;
    if (!in_use)
        TRY(write_marker(claimed, kind, error));
    *out = TAKE(claimed);
    return EMO_OK;
}

emo_status folder_claim(const char *path, const char *kind, folder **out, emo_error *error) {
    TRY(open_folder(path, kind, NULL, out, error));
    remove_temporary_files(*out);
    return EMO_OK;
}

emo_status folder_join(const char *path, const char *kind, shard *part, folder **out,
                       emo_error *error) {
    AUTO(folder) joined = NULL;
    TRY(open_folder(path, kind, part, &joined, error));
    TRY(lease_take(path, part != NULL, joined->locked, &joined->lease, error));
    if (!part)
        remove_temporary_files(joined);
    *out = TAKE(joined);
    return EMO_OK;
}

folder *folder_inside(const folder *claimed, const char *name) {
    folder *inside = g_new(folder, 1);
    *inside = (folder){.path = folder_file(claimed, name), .marker = -1};
    return inside;
}

void folder_free(folder *claimed) {
    if (!claimed)
        return;
    lease_free(claimed->lease);
    if (claimed->owned && !holds_more_than_marker(claimed->path)) {
        unlink(claimed->marker_path);
        if (claimed->created)
            rmdir(claimed->path);
    }
    if (claimed->marker >= 0)
        close(claimed->marker);
    g_free(claimed->marker_path);
    g_free(claimed->path);
    g_free(claimed);
}

const char *folder_path(const folder *claimed) {
    return claimed->path;
}

shard *folder_shard(const folder *claimed) {
    return claimed->part;
}

char *folder_file(const folder *claimed, const char *name) {
    return g_build_filename(claimed->path, name, NULL);
}
