/* The folder of a study that writes a result and a report. */
#ifndef EMO_API_RUN_FOLDER_H
#define EMO_API_RUN_FOLDER_H

#include <jansson.h>

#include "store/lease.h"
#include "store/staging.h"
#include "study/settings.h"

typedef struct run_folder {
    folder *place;
    char *result_path, *report_path;
    staging *draft; /* once the result is staged */
    lease *turn;    /* likewise, where shards share the folder */
    char *staged_report_path;
} run_folder;

/* Claims the options' output for the command `kind`. Clear `out` even if this fails. */
emo_status run_folder_claim(const settings *options, const char *kind, run_folder *out,
                            emo_error *error);
void run_folder_clear(run_folder *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(run_folder, run_folder_clear)

/* Fails if a file of the run would take the place of `input`. */
emo_status run_folder_spare(const run_folder *run, const char *input, emo_error *error);

/* Stages the result and the manifest; the caller adds its own files to `draft`, and commits. Call
 * it before anything else is written: it stops a shard, whose part ends with the fits. */
emo_status run_folder_stage(run_folder *run, const settings *options, json_t *result,
                            emo_error *error);

/* A new array of the indices (guint) of those `files` that the run folder `path` lacks. */
GArray *run_folder_missing(const char *path, const GPtrArray *files);

#endif
