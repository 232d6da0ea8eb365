/* Several files as one input, written as head(1) prints them: each follows a line `==> NAME <==`.
 */
#ifndef EMO_TESTS_FUZZ_BUNDLE_H
#define EMO_TESTS_FUZZ_BUNDLE_H

#include <glib.h>

typedef struct bundled_file {
    char *name; /* relative, and never leading upwards */
    GString *bytes;
} bundled_file;

/* An array of bundled_file. */
typedef GPtrArray bundle;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bundle, g_ptr_array_unref)

bundle *bundle_new(void);
bundle *bundle_parse(const void *input, size_t size);
GString *bundle_join(const bundle *files);

static inline bundled_file *bundle_at(const bundle *files, size_t index) {
    return files->pdata[index];
}

/* NULL if there is none. */
const GString *bundle_find(const bundle *files, const char *name);

void bundle_add(bundle *files, const char *name, const void *bytes, size_t size);

/* Adds the file `name` of `folder`. */
void bundle_add_from(bundle *files, const char *folder, const char *name);

/* Makes `folder` hold these files and no others. */
void bundle_unpack(const bundle *files, const char *folder);

#endif
