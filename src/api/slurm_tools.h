/* Slurm's commands, which are found on PATH and run without a shell. */
#ifndef EMO_API_SLURM_TOOLS_H
#define EMO_API_SLURM_TOOLS_H

#include <glib.h>

#include "base/error.h"
#include "study/settings.h"

/* The user's options for sbatch, as its arguments. Fails if there is no sbatch to take them. */
emo_status slurm_resources(const settings *options, GStrv *out, emo_error *error);

/* Both lists end with NULL, and `own` ends with the script and its arguments. */
emo_status slurm_submit(char *const *resources, const char *const *own, long *id, emo_error *error);

emo_status slurm_cancel(long id, emo_error *error);

/* The most tasks that one array may have; they count from 0. */
emo_status slurm_array_limit(size_t *out, emo_error *error);

/* The jobs of one name that wait or run. */
typedef struct slurm_queue {
    GHashTable *jobs; /* "ID" of each job or array, and "ID_TASK" of each task; NULL if none */
    char *reason;     /* why they wait, if none of them runs; or NULL */
} slurm_queue;

emo_status slurm_queue_read(const char *name, slurm_queue *out, emo_error *error);
void slurm_queue_clear(slurm_queue *queue);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(slurm_queue, slurm_queue_clear)

enum { ANY_TASK = -1 };
bool slurm_queue_has(const slurm_queue *queue, long id, long task);

#endif
