/* The batch scripts that repeat a job on a cluster's nodes. */
#ifndef EMO_API_SLURM_SCRIPT_H
#define EMO_API_SLURM_SCRIPT_H

#include "api/job.h"
#include "store/key.h"

/* Holds the key of the step that a script was written for. */
#define STEP_VARIABLE "EMOTOPIC_STEP"

/* The `emotopic` command that goes with this library, released with g_free. */
emo_status slurm_find_command(char **out, emo_error *error);

/* Changes with every option of `job` that can change its result. */
content_key slurm_study_key(const emo_job *job);

/* An array task's script, whose argument is the number of the array's first shard. With 0 `shards`,
 * the summary's. Released with g_free. */
char *slurm_script(const emo_job *job, const char *program, const content_key *step, int shards);

#endif
