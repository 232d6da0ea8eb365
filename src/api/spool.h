/* Inputs that last only as long as this process: standard input, pipes and data in memory. */
#ifndef EMO_API_SPOOL_H
#define EMO_API_SPOOL_H

#include "api/job.h"
#include "store/folder.h"

/* A copy of `job` in which each such input is a file in `place`, where other hosts can read it. The
 * same bytes always get the same path. */
emo_status spool_inputs(const emo_job *job, const folder *place, const progress *listener,
                        emo_job **out, emo_error *error);

#endif
