/* Telling the caller how far a job is, and learning that it should stop. */
#ifndef EMO_BASE_PROGRESS_H
#define EMO_BASE_PROGRESS_H

#include "emotopic.h"

/* Every function here takes NULL for "nobody is listening", and may be called from several
 * threads at once, so a callback that keeps state guards it. */
typedef struct progress {
    emo_progress_fn callback;
    void *user;
} progress;

/* EMO_INTERRUPTED when the caller wants to stop. Long jobs report at least once a second. */
emo_status progress_report(const progress *listener, const char *stage, double done, double total,
                           emo_error *error);

/* One line for the user: a choice made for them, or a warning. */
void progress_note(const progress *listener, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A piece of a job, which covers `size` of its `total` after the first `before`. */
typedef struct progress_part {
    const progress *whole;
    double before, size, total;
} progress_part;

/* A listener that passes the piece's progress on as the whole job's. It borrows `part`. */
progress progress_of_part(progress_part *part);

/* Seconds on a clock that never goes back. */
double clock_seconds(void);

#endif
