/* What the `topics` study leaves in its folder, and what it says. */
#ifndef EMO_STUDY_TOPICS_OUTPUT_H
#define EMO_STUDY_TOPICS_OUTPUT_H

#include "study/topics/topics_inputs.h"

/* Refuses, before the long work, a folder in which the user's input or edits would be lost. */
emo_status topics_check_folder(const folder *place, const settings *options, emo_error *error);

/* Writes the tables, the model and the result, and removes those of an earlier run that this one
 * has none for. `written` receives the files' names, joined. */
emo_status topics_save(const folder *place, const topic_inputs *inputs, const topic_set *set,
                       const json_t *result, GString *written, emo_error *error);

void topics_summarise(const json_t *result, GString *summary);

#endif
