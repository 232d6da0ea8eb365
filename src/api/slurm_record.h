/* What a run folder knows of its Slurm jobs: slurm/jobs.json, and the logs and the outcomes in
 * slurm/logs/. */
#ifndef EMO_API_SLURM_RECORD_H
#define EMO_API_SLURM_RECORD_H

#include <jansson.h>

#include "api/slurm_tools.h"
#include "store/key.h"

#define SLURM_FOLDER "slurm"

/* Task t of the array is shard `first` + t, where shards count from 0. */
typedef struct slurm_array {
    long id;
    int first;
} slurm_array;

/* The latest submission. It is all zeros and empty lists if there has been none. */
typedef struct slurm_record {
    const char *output;     /* the run folder, borrowed */
    char *directory, *logs; /* absolute */
    char *name;             /* of all its jobs */

    content_key study, step;
    int shards;
    GPtrArray *fits; /* the step's files, within the run folder */
    GArray *arrays;  /* slurm_array */
    long summary;    /* the job's number */
} slurm_record;

/* `output` exists. Clear `out` even if this fails. */
emo_status slurm_record_load(const char *output, slurm_record *out, emo_error *error);
emo_status slurm_record_save(const slurm_record *record, emo_error *error);
void slurm_record_clear(slurm_record *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(slurm_record, slurm_record_clear)

/* Where the summary job `id` leaves its result or its failure. Released with g_free. */
char *slurm_outcome_path(const slurm_record *record, long id);
bool slurm_record_has_outcome(const slurm_record *record);

/* The folder's jobs. Slurm is not asked if there have been none, or if the last one has ended. */
emo_status slurm_record_queue(const slurm_record *record, slurm_queue *out, emo_error *error);

/* Fails with the number of missing fits, and the last words of a shard that left some. */
emo_status slurm_record_blame(const slurm_record *record, emo_error *error);

#endif
