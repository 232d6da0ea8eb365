/* The start of a run's manifest, drawn from the table of options. */
#ifndef EMO_API_RUN_MANIFEST_H
#define EMO_API_RUN_MANIFEST_H

#include "api/commands.h"

/* For `settings.manifest`; NULL if the run keeps no result. Release it even if this fails. */
emo_status run_manifest_new(const command *chosen, const settings *options, json_t **out,
                            emo_error *error);

#endif
