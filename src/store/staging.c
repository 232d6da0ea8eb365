#include "store/staging.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define STAGED ".emotopic-staged"
#define COMMITTED ".emotopic-committed"
#define RETIRED ".retired"

void staging_discard(const folder *target) {
    g_autofree char *staged = folder_file(target, STAGED);
    g_autoptr(GDir) entries = g_dir_open(staged, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(staged, name, NULL);
        unlink(path);
    }
    rmdir(staged);
}

emo_status staging_begin(const folder *target, char **path, emo_error *error) {
    TRY(staging_finish(folder_path(target), error));
    staging_discard(target);
    *path = folder_file(target, STAGED);
    return folder_make(*path, 0777, error);
}

emo_status staging_retire(const char *staging_path, const char *name, emo_error *error) {
    if (file_exists_in(staging_path, name))
        return EMO_OK;
    g_autofree char *note = g_strconcat(staging_path, "/", name, RETIRED, NULL);
    return file_write(note, FILE_QUICK, "", 0, error);
}

emo_status staging_commit(const folder *target, emo_error *error) {
    g_autofree char *staged = folder_file(target, STAGED);
    g_autofree char *committed = folder_file(target, COMMITTED);
    if (rename(staged, committed) != 0)
        return FAIL_FILE(error, "write into", folder_path(target), errno);
    return staging_finish(folder_path(target), error);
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
    /* A link, in a folder from elsewhere, could lead to the user's own files. */
    if (g_file_test(committed, G_FILE_TEST_IS_SYMLINK))
        return EMO_OK;
    g_autoptr(GDir) entries = g_dir_open(committed, 0, NULL);
    if (!entries)
        return EMO_OK;
    for (const char *name; (name = g_dir_read_name(entries));)
        TRY(move_out(committed, folder_path, name, error));
    rmdir(committed);
    return EMO_OK;
}
