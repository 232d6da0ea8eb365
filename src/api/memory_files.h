/* Files that a caller hands over in memory. Each gets an ordinary path, so that every reader takes
 * it as it takes any file, while its bytes never reach a disk. */
#ifndef EMO_API_MEMORY_FILES_H
#define EMO_API_MEMORY_FILES_H

#include <glib.h>

#include "base/error.h"

/* All zero when there are none. */
typedef struct memory_files {
    char *folder; /* ends with a slash; it holds only links, which give the files their names */
    GHashTable *by_name;
} memory_files;

emo_status memory_files_add(memory_files *files, const char *name, const void *bytes, size_t size,
                            const char **path, emo_error *error);

/* Cuts each of their paths in `text` down to the name, which is all that the user knows. */
void memory_files_shorten(const memory_files *files, char *text);

void memory_files_clear(memory_files *files);

#endif
