#include "bundle.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "support/workspace.h"

#define OPENING "==> "
#define CLOSING " <==\n"

enum { MAX_FILES = 16, MAX_NAME_BYTES = 48 };

static void file_free(void *pointer) {
    bundled_file *file = pointer;
    g_free(file->name);
    g_string_free(file->bytes, TRUE);
    g_free(file);
}

bundle *bundle_new(void) {
    return g_ptr_array_new_with_free_func(file_free);
}

void bundle_add(bundle *files, const char *name, const void *bytes, size_t size) {
    bundled_file *file = g_new(bundled_file, 1);
    *file = (bundled_file){g_strdup(name), g_string_new_len(bytes, (gssize)size)};
    g_ptr_array_add(files, file);
}

void bundle_add_from(bundle *files, const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *bytes = NULL;
    gsize size = 0;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    bundle_add(files, name, bytes, size);
}

/* The name, if a file's first line is at `at`; else NULL. */
static char *name_at(const char *at, const char *end) {
    if ((size_t)(end - at) < strlen(OPENING) || memcmp(at, OPENING, strlen(OPENING)) != 0)
        return NULL;
    at += strlen(OPENING);
    const char *closing = memmem(at, MIN(end - at, MAX_NAME_BYTES), CLOSING, strlen(CLOSING));
    if (!closing || closing == at || *at == '/')
        return NULL;
    g_autofree char *name = g_strndup(at, closing - at);
    const size_t plain = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-/");
    return at + plain == closing && !strstr(name, "..") ? g_steal_pointer(&name) : NULL;
}

bundle *bundle_parse(const void *input, size_t size) {
    bundle *files = bundle_new();
    const char *at = input, *end = at + size;
    for (char *name; files->len < MAX_FILES && at < end && (name = name_at(at, end));) {
        at += strlen(OPENING) + strlen(name) + strlen(CLOSING);
        const char *next = memmem(at, end - at, "\n" OPENING, strlen("\n" OPENING));
        bundle_add(files, name, at, (next ? next : end) - at);
        g_free(name);
        at = next ? next + 1 : end;
    }
    return files;
}

GString *bundle_join(const bundle *files) {
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++) {
        const bundled_file *file = bundle_at(files, i);
        g_string_append_printf(joined, "%s" OPENING "%s" CLOSING, i ? "\n" : "", file->name);
        g_string_append_len(joined, file->bytes->str, (gssize)file->bytes->len);
    }
    return joined;
}

const GString *bundle_find(const bundle *files, const char *name) {
    for (guint i = 0; i < files->len; i++)
        if (g_str_equal(bundle_at(files, i)->name, name))
            return bundle_at(files, i)->bytes;
    return NULL;
}

void bundle_unpack(const bundle *files, const char *folder) {
    workspace_remove(folder);
    g_mkdir_with_parents(folder, 0700);
    for (guint i = 0; i < files->len; i++) {
        const bundled_file *file = bundle_at(files, i);
        g_autofree char *path = g_build_filename(folder, file->name, NULL);
        g_autofree char *parent = g_path_get_dirname(path);
        if (strchr(file->name, '/'))
            g_mkdir_with_parents(parent, 0700);
        /* One name may be both a file's and a folder's; the first has it. */
        FILE *stream = fopen(path, "wb");
        if (stream) {
            fwrite(file->bytes->str, 1, file->bytes->len, stream);
            fclose(stream);
        }
    }
}
