/* The inside of the public job handle. */
#ifndef EMO_API_JOB_H
#define EMO_API_JOB_H

#include "api/memory_files.h"
#include "api/options.h"

struct emo_job {
    const command *command;
    GHashTable *values; /* those that were set, by the option's name */
    memory_files given;
    progress listener;
    emo_records_fn records;
    void *records_user;
    struct task_model *loaded; /* stands for predict's MODEL; or NULL */
};

/* The same command and options, without callbacks or files in memory. */
emo_status job_copy(const emo_job *job, emo_job **out, emo_error *error);

emo_status job_check_required(const emo_job *job, emo_error *error);

/* The strings in `out` belong to the job. */
emo_status job_settings(const emo_job *job, settings *out, emo_error *error);

/* The number of threads is the calling thread's own setting, so it is put back at the end of the
 * scope: `g_auto(thread_scope) threads = threads_enter(&options);`. Fills in options->threads. */
typedef struct thread_scope {
    int callers;
} thread_scope;

thread_scope threads_enter(settings *options);
void threads_leave(thread_scope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(thread_scope, threads_leave)

#endif
