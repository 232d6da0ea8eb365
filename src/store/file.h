/* Files that appear whole or not at all, and reading files with errors that name them. */
#ifndef EMO_STORE_FILE_H
#define EMO_STORE_FILE_H

#include <glib.h>

#include "base/memory.h"

/* Where files wait for staging_commit. Messages name them by where they are to go. */
#define STAGING_FOLDER ".emotopic-staged"

typedef enum file_use {
    FILE_DURABLE, /* a result: on the disk before it takes the place of an older one */
    FILE_QUICK,   /* cheap to make again, so a power cut may damage it */
    FILE_PRIVATE, /* like FILE_QUICK, and readable by its owner alone */
} file_use;

/* Written under a temporary name beside `path`, which stays as it was until the commit. A device
 * or a pipe is written to directly. */
typedef struct atomic_file atomic_file;

emo_status atomic_file_open(const char *path, file_use use, atomic_file **out, emo_error *error);
/* A failure is kept for the commit to report. */
void atomic_file_write(atomic_file *file, const void *data, size_t bytes);
emo_status atomic_file_commit(atomic_file *file, emo_error *error);
/* Discards whatever was not committed. */
void atomic_file_free(atomic_file *file);
DEFINE_AUTO(atomic_file)

/* The three steps in one. */
emo_status file_write(const char *path, file_use use, const void *data, size_t bytes,
                      emo_error *error);

/* Fails now, before long work, if writing `path` would fail later for its place. */
emo_status file_check_writable(const char *path, emo_error *error);

/* Whether `name` is one of the temporary files that a killed writer leaves behind. */
bool file_is_temporary(const char *name);

/* A regular file, read-only. Declare `g_autoptr(GMappedFile) map = NULL;`. */
emo_status file_map(const char *path, GMappedFile **out, emo_error *error);

/* Passes a regular file to `take` in pieces of a fixed size, without holding all of it. */
emo_status file_scan(const char *path, void (*take)(void *context, const void *piece, size_t bytes),
                     void *context, emo_error *error);

bool file_exists(const char *path);
bool file_exists_in(const char *folder, const char *name);

/* Whether both paths exist and lead to one file, by whatever links. */
bool file_same(const char *path, const char *other);

/* "cannot ACTION PATH: reason; remedy", for the errno value `code`. Sets and returns EMO_BAD_INPUT
 * if the path is at fault, EMO_FAILED if the machine is. */
#define FAIL_FILE(error, action, path, code)                                                       \
    (file_error_set((error), (action), (path), (code)) ? EMO_BAD_INPUT : EMO_FAILED)
bool file_error_set(emo_error *error, const char *action, const char *path, int code);

#endif
