/* Reporting failures. A function that can fail returns emo_status and takes emo_error * last. */
#ifndef EMO_BASE_ERROR_H
#define EMO_BASE_ERROR_H

#include "emotopic.h"

/* Writes the status and message into `error`, which may be NULL. */
void error_set(emo_error *error, emo_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Puts "context: " before the message already in `error`. */
void error_prefix(emo_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* `return FAIL(error, EMO_BAD_INPUT, "...", ...)`. A macro, so that analysers see the status. */
#define FAIL(error, status, ...) (error_set((error), (status), __VA_ARGS__), (status))

#define FAIL_MEMORY(error, what) FAIL((error), EMO_NO_MEMORY, "not enough memory for %s", (what))

/* Passes a failure up. Pair it with AUTO_FREE or g_autoptr, so that leaving early frees all. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const emo_status try_status = (call);                                                      \
        if (try_status != EMO_OK)                                                                  \
            return try_status;                                                                     \
    } while (0)

#endif
