/* Running a command in the role that --on and --shard give it: alone, as a shard, as the summary
 * of shards, or as the one that hands them to Slurm. docs/clusters.md describes the roles. */
#ifndef EMO_API_CLUSTER_H
#define EMO_API_CLUSTER_H

#include "api/job.h"

/* `options` are the job's. `error` is not NULL. */
emo_status cluster_run(const emo_job *job, settings options, const progress *listener,
                       study_output *output, emo_error *error);

#endif
