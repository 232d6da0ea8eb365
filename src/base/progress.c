#include "base/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "base/error.h"

static bool tell(const progress *listener, const char *stage, double done, double total) {
    return !listener || !listener->callback ||
           listener->callback(listener->user, stage, done, total);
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
