/* A temporary current folder for each test, and ways to fill and look at it. */
#ifndef EMO_TESTS_SCRATCH_H
#define EMO_TESTS_SCRATCH_H

#include "base/progress.h"
#include "store/json_file.h"
#include "support/check.h"

#define TINY_ENCODER SOURCE_DIR "/tests/data/tiny-encoder"

/* cmocka fixtures. The user's caches are in the folder too, and the hub is switched off. */
int scratch_enter(void **state);
int scratch_leave(void **state);
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

/* These create missing folders. */
void put_bytes(const char *path, const void *data, size_t bytes);
void put_text(const char *path, const char *text);
void copy_folder(const char *from, const char *to);
void take_away(const char *path);

/* Sets members of the object in a file; `members` is JSON with ' for ". */
void patch_json(const char *path, const char *members);
/* Inverts the byte that lies `from_end` bytes before the end. */
void flip_byte(const char *path, long from_end);

void assert_holds(const char *path, const char *text);
int count_entries(const char *path);

/* Makes writes past `bytes` fail, as on a full disk; 0 lifts the limit. */
void limit_file_size(size_t bytes);

/* Keeps the notes, and stops the job once `stop_at` (unless 0) of a stage is done. */
typedef struct recorder {
    double stop_at, done, total;
    char notes[2048];
} recorder;

bool record_progress(void *user, const char *stage, double done, double total);

#endif
