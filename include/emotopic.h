/* emotopic: does a labelled corpus, or a classifier trained on it, confuse topic with emotion? */
#ifndef EMOTOPIC_H
#define EMOTOPIC_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define EMO_VERSION "0.1.0"
#define EMO_API __attribute__((visibility("default")))

typedef enum emo_status {
    EMO_OK = 0,
    EMO_FAILED,      /* the machine let us down: disk, network, device, a diverged model */
    EMO_BAD_INPUT,   /* an option, a data file or a model file is wrong */
    EMO_NO_MEMORY,   /* the job does not fit */
    EMO_INTERRUPTED, /* the progress callback asked to stop */
} emo_status;

/* Filled in by a call that fails. The message names the file, row and value, and the remedy. */
typedef struct emo_error {
    emo_status status;
    char message[1024];
} emo_error;

/* Told that `done` of `total` units of `stage` are finished. A `total` of 0 makes `stage` a
 * one-line note for the user. Calls may come from any thread, but never two at once. Returning
 * false stops the job with EMO_INTERRUPTED. */
typedef bool (*emo_progress_fn)(void *user, const char *stage, double done, double total);

/* Given `size` bytes of whole JSON lines by a command that streams. Returning false stops it. */
typedef bool (*emo_records_fn)(void *user, const char *lines, size_t size);

#ifdef __cplusplus
}
#endif

#endif
