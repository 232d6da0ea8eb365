/* Replacing several files of a folder as one step. They are written into a hidden subfolder, and
 * one rename of that decides the matter; moving them out can then be finished by anybody. Unlike
 * swapping the folder itself, this works on NFS, on mount points and in the current folder. */
#ifndef EMO_STORE_STAGING_H
#define EMO_STORE_STAGING_H

#include "store/folder.h"

/* Makes the empty subfolder. Its path is released with g_free. */
emo_status staging_begin(const folder *target, char **path, emo_error *error);

/* Has the commit remove the folder's file `name`, unless a new one was staged already. */
emo_status staging_retire(const char *staging_path, const char *name, emo_error *error);

emo_status staging_commit(const folder *target, emo_error *error);

/* Removes whatever was staged and not committed. */
void staging_discard(const folder *target);

/* Completes a commit that a kill cut short, if there is one. Readers call it first. */
emo_status staging_finish(const char *folder_path, emo_error *error);

#endif
