#include "store/staging.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define COMMITTED ".emotopic-committed"
#define RETIRED ".retired"

struct staging {
    const folder *target;
    folder *own; /* NULL within another staging */
};

/* NULL for a link, which in a folder from elsewhere could lead to the user's own files. */
static GDir *open_own(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
}

/* False, with errno, if the folder stays. */
static bool discard(const char *staged) {
    g_autoptr(GDir) entries = open_own(staged);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(staged, name, NULL);
        unlink(path);
    }
    return remove(staged) == 0 || errno == ENOENT;
}

emo_status staging_begin(const folder *target, staging **out, emo_error *error) {
    AUTO(staging) draft = g_new0(staging, 1);
    draft->target = target;
    if (!g_str_has_suffix(folder_path(target), "/" STAGING_FOLDER)) {
        TRY(staging_finish(folder_path(target), error));
        draft->own = folder_inside(target, STAGING_FOLDER);
        if (!discard(folder_path(draft->own)) || mkdir(folder_path(draft->own), 0777) != 0)
            return FAIL_FILE(error, "write into", folder_path(target), errno);
    }
    *out = TAKE(draft);
    return EMO_OK;
}

const folder *staging_folder(const staging *draft) {
    return draft->own ? draft->own : draft->target;
}

void staging_free(staging *draft) {
    if (draft && draft->own) {
        discard(folder_path(draft->own));
        folder_free(draft->own);
    }
    g_free(draft);
}

emo_status staging_retire(const staging *draft, const char *name, emo_error *error) {
    g_autofree char *note =
        g_strconcat(folder_path(staging_folder(draft)), "/", name, RETIRED, NULL);
    return file_write(note, FILE_QUICK, "", 0, error);
}

/* Drops the note that retires a file with a successor, which takes over its permissions. */
static void prepare(const staging *draft, const char *name) {
    g_autofree char *new = folder_file(draft->own, name), *old = folder_file(draft->target, name);
    g_autofree char *note = g_strconcat(new, RETIRED, NULL);
    unlink(note);
    struct stat about;
    if (stat(old, &about) == 0 && S_ISREG(about.st_mode))
        chmod(new, about.st_mode & 0777);
}

emo_status staging_commit(const staging *draft, emo_error *error) {
    if (!draft->own)
        return EMO_OK;
    g_autoptr(GDir) entries = g_dir_open(folder_path(draft->own), 0, NULL);
    if (!entries)
        return FAIL_FILE(error, "write into", folder_path(draft->target), errno);
    for (const char *name; (name = g_dir_read_name(entries));)
        prepare(draft, name);
    g_autofree char *committed = folder_file(draft->target, COMMITTED);
    if (rename(folder_path(draft->own), committed) != 0)
        return FAIL_FILE(error, "write into", folder_path(draft->target), errno);
    return staging_finish(folder_path(draft->target), error);
}

/* A file that is gone was moved by another process. */
static emo_status move_out(const char *committed, const char *folder_path, const char *name,
                           emo_error *error) {
    g_autofree char *from = g_build_filename(committed, name, NULL);
    g_autofree char *to = g_build_filename(folder_path, name, NULL);
    const bool retired = g_str_has_suffix(name, RETIRED);
    if (retired) {
        to[strlen(to) - strlen(RETIRED)] = '\0';
        if (unlink(to) != 0 && errno != ENOENT)
            return FAIL_FILE(error, "remove", to, errno);
    }
    if ((retired ? unlink(from) : rename(from, to)) != 0 && errno != ENOENT)
        return FAIL_FILE(error, "replace", to, errno);
    return EMO_OK;
}

emo_status staging_finish(const char *folder_path, emo_error *error) {
    g_autofree char *committed = g_build_filename(folder_path, COMMITTED, NULL);
    g_autoptr(GDir) entries = open_own(committed);
    if (!entries)
        return EMO_OK;
    for (const char *name; (name = g_dir_read_name(entries));)
        TRY(move_out(committed, folder_path, name, error));
    rmdir(committed);
    return EMO_OK;
}
