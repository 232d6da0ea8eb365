#include "base/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "base/error.h"

static bool tell(const progress *listener, const char *stage, double done, double total) {
    /* A callback may pass the news on to another listener, and must not wait for its own lock. */
    static _Thread_local bool telling;
    if (!listener || !listener->callback)
        return true;
    if (telling)
        return listener->callback(listener->user, stage, done, total);
    bool go_on = true;
    telling = true;
#pragma omp critical(emo_progress)
    go_on = listener->callback(listener->user, stage, done, total);
    telling = false;
    return go_on;
}

emo_status progress_report(const progress *listener, const char *stage, double done, double total,
                           emo_error *error) {
    if (total > 0 && !tell(listener, stage, done, total))
        return FAIL(error, EMO_INTERRUPTED, "interrupted");
    return EMO_OK;
}

void progress_note(const progress *listener, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    tell(listener, line, 0, 0);
}

static bool tell_whole(void *user, const char *stage, double done, double total) {
    const progress_part *part = user;
    if (total <= 0)
        return tell(part->whole, stage, 0, 0);
    return tell(part->whole, stage, part->before + part->size * (done / total), part->total);
}

progress progress_of_part(progress_part *part) {
    return (progress){tell_whole, part};
}

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
