/* The files for a paper, drawn from a finished run; docs/papers.md lists them. */
#ifndef EMO_REPORT_EXPORT_H
#define EMO_REPORT_EXPORT_H

#include <jansson.h>

#include "base/progress.h"
#include "store/folder.h"

typedef struct finished_run {
    const json_t *manifest, *result;
    const json_t *map; /* as map_file_read gives it */
} finished_run;

/* Replaces an earlier export in `place`, all at once. `files` receives the names of the files. */
emo_status export_write(const finished_run *run, const folder *place, const progress *listener,
                        json_t *files, emo_error *error);

#endif
