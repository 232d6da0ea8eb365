/* Replacing several files of a folder as one step. They are written into a hidden subfolder, and
 * one rename of that decides the matter; moving them out can then be finished by anybody. Unlike
 * swapping the folder itself, this works on NFS, on mount points and in the current folder. */
#ifndef EMO_STORE_STAGING_H
#define EMO_STORE_STAGING_H

#include "store/folder.h"

typedef struct staging staging;

/* `target` is borrowed. If it is itself a staging's folder, that staging's commit decides. */
emo_status staging_begin(const folder *target, staging **out, emo_error *error);

/* Where the new files go. It is empty at first. */
const folder *staging_folder(const staging *draft);

/* Has the commit remove the target's file `name`, unless a new one is staged, before or after. */
emo_status staging_retire(const staging *draft, const char *name, emo_error *error);

emo_status staging_commit(const staging *draft, emo_error *error);

/* Removes whatever was staged and not committed. */
void staging_free(staging *draft);
DEFINE_AUTO(staging)

/* Completes a commit that a kill cut short, if there is one. Readers call it first. */
emo_status staging_finish(const char *folder_path, emo_error *error);

#endif
