/* The inside of the public job handle. */
#ifndef EMO_API_JOB_H
#define EMO_API_JOB_H

#include "api/options.h"

struct emo_job {
    const command *command;
    GHashTable *values; /* those that were set, by the option's name */
    progress listener;
    emo_records_fn records;
    void *records_user;
};

/* Fails if a required option is not set. The strings in `out` belong to the job. */
emo_status job_settings(const emo_job *job, settings *out, emo_error *error);

#endif
