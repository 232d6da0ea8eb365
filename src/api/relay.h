/* Passing the progress of one call on to the caller's callback. */
#ifndef EMO_API_RELAY_H
#define EMO_API_RELAY_H

#include <pthread.h>

#include "api/job.h"

typedef struct relay {
    const emo_job *job;
    pthread_mutex_t turn; /* the call's own, so that a slow callback holds up no other job */
    double next_report;
} relay;

/* A listener for the job's callback, which it calls from one thread at a time. It borrows `self`.
 */
progress relay_start(relay *self, const emo_job *job);

#endif
