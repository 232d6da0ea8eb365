/* The small file in which a user renames, merges and drops a saved model's topics. */
#ifndef EMO_STUDY_TOPICS_EDITS_H
#define EMO_STUDY_TOPICS_EDITS_H

#include "study/topics/topics_model.h"

#define TOPIC_EDITS_FILE "topic-edits.txt"

/* Writes the file, as yet without edits, for the model that is saved in the folder. */
emo_status topic_edits_write(const folder *place, emo_error *error);

/* Whether the folder at `path` has such a file, and it is not as we wrote it. */
bool topic_edits_were_made(const char *path);

/* Changes the model's names and ids. Refuses a file that was written for another model. */
emo_status topic_edits_apply(const char *path, topic_model *saved, emo_error *error);

#endif
