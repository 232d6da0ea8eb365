#include "api/memory_files.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"

typedef struct memory_file {
    int descriptor;
    char *path; /* NULL until the link exists */
} memory_file;

static void memory_file_free(gpointer pointer) {
    memory_file *file = pointer;
    if (!file)
        return;
    if (file->path)
        unlink(file->path);
    if (file->descriptor >= 0)
        close(file->descriptor);
    g_free(file->path);
    g_free(file);
}
DEFINE_AUTO(memory_file)

static emo_status make_folder(memory_files *files, emo_error *error) {
    g_autofree char *folder = g_build_filename(g_get_tmp_dir(), "emotopic-XXXXXX", NULL);
    if (!g_mkdtemp(folder))
        return FAIL(error, EMO_FAILED, "cannot make a folder in %s: %s; set TMPDIR to another",
                    g_get_tmp_dir(), g_strerror(errno));
    files->folder = g_strconcat(folder, "/", NULL);
    files->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, memory_file_free);
    return EMO_OK;
}

static bool write_all(int descriptor, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += MAX(written, 0);
    }
    return true;
}

emo_status memory_files_add(memory_files *files, const char *name, const void *bytes, size_t size,
                            const char **path, emo_error *error) {
    *path = NULL;
    if (!name || !name[strspn(name, ".")] || strpbrk(name, "/\n"))
        return FAIL(error, EMO_BAD_INPUT,
                    "\"%s\" cannot name data in memory; give a plain name such as rows.csv",
                    name ? name : "");
    if (!files->folder)
        TRY(make_folder(files, error));
    AUTO(memory_file) file = g_new0(memory_file, 1);
    file->descriptor = memfd_create("emotopic", MFD_CLOEXEC);
    if (file->descriptor < 0 || !write_all(file->descriptor, bytes, size))
        return FAIL(error, errno == ENOMEM || errno == ENOSPC ? EMO_NO_MEMORY : EMO_FAILED,
                    "cannot keep %s in memory: %s", name, g_strerror(errno));

    g_hash_table_remove(files->by_name, name);
    g_autofree char *target = g_strdup_printf("/proc/self/fd/%d", file->descriptor);
    g_autofree char *link = g_strconcat(files->folder, name, NULL);
    if (access(target, R_OK) != 0 || symlink(target, link) != 0)
        return FAIL(error, EMO_FAILED, "cannot link %s to %s: %s; pass a file instead", link,
                    target, g_strerror(errno));
    *path = file->path = TAKE(link);
    g_hash_table_insert(files->by_name, g_strdup(name), TAKE(file));
    return EMO_OK;
}

void memory_files_shorten(const memory_files *files, char *text) {
    if (!files->folder)
        return;
    const size_t length = strlen(files->folder);
    char *kept = text;
    for (char *found; (found = strstr(text, files->folder)); text = found + length) {
        memmove(kept, text, found - text);
        kept += found - text;
    }
    memmove(kept, text, strlen(text) + 1);
}

void memory_files_clear(memory_files *files) {
    if (!files->folder)
        return;
    g_hash_table_unref(files->by_name);
    rmdir(files->folder);
    g_free(files->folder);
}
