/* Output folders. We write only into a folder that we made, that was empty, or that carries our
 * marker, and only one run at a time does, though that run may have many processes. */
#ifndef EMO_STORE_FOLDER_H
#define EMO_STORE_FOLDER_H

#include "store/shard.h"

typedef struct folder folder;

/* Creates or takes over `path` and locks it. `kind` is the command that fills it ("audit",
 * "topics", "train"); a folder of another kind is refused. Claim it before the long work. */
emo_status folder_claim(const char *path, const char *kind, folder **out, emo_error *error);

/* The same for a folder that processes on other hosts may use too. Those with a `part`, which is
 * borrowed, share it with each other; one without has it alone. */
emo_status folder_join(const char *path, const char *kind, shard *part, folder **out,
                       emo_error *error);

/* The subfolder `name`, which exists, of a folder that stays claimed meanwhile. */
folder *folder_inside(const folder *claimed, const char *name);

/* Unlocks. A folder that nothing was written to is left as it was found. */
void folder_free(folder *claimed);
DEFINE_AUTO(folder)

const char *folder_path(const folder *claimed);

/* NULL unless the folder is shared. */
shard *folder_shard(const folder *claimed);

/* The path of `name` inside it, released with g_free. */
char *folder_file(const folder *claimed, const char *name);

/* Makes the files that other hosts have just put into a folder visible on this one. */
void folder_refresh(const char *path);

/* Creates a folder and any missing parents. */
emo_status folder_make(const char *path, int mode, emo_error *error);

#endif
