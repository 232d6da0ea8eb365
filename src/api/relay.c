#include "api/relay.h"

/* Small fits report thousands of steps a second, and a binding's callback may have to wait for its
 * interpreter each time. Notes, and the start and the end of a stage, always pass. */
static const double REPORT_PERIOD = 0.05;

static bool pass_on(relay *self, const char *stage, double done, double total) {
    const emo_job *job = self->job;
    if (done > 0 && done < total && clock_seconds() < self->next_report)
        return true;
    g_autofree char *shown = g_strdup(stage);
    memory_files_shorten(&job->given, shown);
    const bool go_on = job->listener.callback(job->listener.user, shown, done, total);
    self->next_report = go_on && total > 0 ? clock_seconds() + REPORT_PERIOD : 0;
    return go_on;
}

static bool pass_on_in_turn(void *user, const char *stage, double done, double total) {
    relay *self = user;
    pthread_mutex_lock(&self->turn);
    const bool go_on = pass_on(self, stage, done, total);
    pthread_mutex_unlock(&self->turn);
    return go_on;
}

progress relay_start(relay *self, const emo_job *job) {
    *self = (relay){.job = job, .turn = PTHREAD_MUTEX_INITIALIZER};
    return (progress){job->listener.callback ? pass_on_in_turn : NULL, self};
}
