/* Handing one step of a study to Slurm. */
#ifndef EMO_API_SLURM_SUBMIT_H
#define EMO_API_SLURM_SUBMIT_H

#include "api/job.h"
#include "api/slurm_record.h"
#include "store/shard.h"

/* All of it is borrowed. */
typedef struct submission {
    const emo_job *job; /* with inputs that the nodes can read */
    const settings *options;
    const char *program;
    char *const *resources; /* for sbatch */
    const shard *part;      /* which has stopped at the step */
    long summary;           /* the number of this job, if it is the last step's summary; else 0 */
    const progress *listener;
} submission;

/* Submits the shards that have missing fits and are not in the queue, and a summary after them. */
emo_status slurm_submit_step(const submission *request, emo_error *error);

/* Fails if `queue` holds jobs of a study other than that of `job`, which may be NULL for none. */
emo_status slurm_refuse_others(const slurm_record *record, const slurm_queue *queue,
                               const emo_job *job, emo_error *error);

#endif
