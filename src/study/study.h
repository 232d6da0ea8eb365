/* The shape of a study: what one command does, from settings to a result. */
#ifndef EMO_STUDY_STUDY_H
#define EMO_STUDY_STUDY_H

#include <glib.h>
#include <jansson.h>

#include "base/progress.h"
#include "study/settings.h"

/* The caller makes and frees these; the study fills them in. */
typedef struct study_output {
    json_t *result;   /* an object, empty at the start */
    GString *summary; /* plain lines for a terminal; the command strips control codes */

    /* Where a study that streams sends whole lines of JSON, each ending in a line feed, as soon as
     * it has them. Never NULL. It returns false when nobody reads them any more. */
    emo_records_fn records;
    void *user;
} study_output;

/* api/commands.c lists one for each command. */
typedef emo_status study_fn(const settings *options, const progress *listener, study_output *output,
                            emo_error *error);

#endif
