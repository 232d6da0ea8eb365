/* Following a study on Slurm to its end. */
#ifndef EMO_API_SLURM_WATCH_H
#define EMO_API_SLURM_WATCH_H

#include "study/study.h"

/* Reports the progress in the run folder `path`, and ends as its last summary job does. Stopping
 * this leaves the jobs alone. */
emo_status slurm_watch(const char *path, const progress *listener, study_output *output,
                       emo_error *error);

/* Says what is in the queue, for a caller that does not wait. */
emo_status slurm_describe(const char *path, study_output *output, emo_error *error);

/* For the summary job `id`: leaves its `output`, or its `failure` unless that is NULL. */
emo_status slurm_leave_outcome(const char *path, long id, const study_output *output,
                               const emo_error *failure, emo_error *error);

#endif
