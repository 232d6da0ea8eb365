/* Output folders. We write only into a folder that we made, that was empty, or that carries our
 * marker, and only one run at a time does. */
#ifndef EMO_STORE_FOLDER_H
#define EMO_STORE_FOLDER_H

#include "store/file.h"

typedef struct folder folder;

/* Creates or takes over `path` and locks it. `kind` is the command that fills it ("audit",
 * "topics", "train"); a folder of another kind is refused. Claim it before the long work. */
emo_status folder_claim(const char *path, const char *kind, folder **out, emo_error *error);

/* Unlocks. A folder that nothing was written to is left as it was found. */
void folder_free(folder *claimed);
DEFINE_AUTO(folder)

const char *folder_path(const folder *claimed);

/* The path of `name` inside it, released with g_free. */
char *folder_file(const folder *claimed, const char *name);

/* Creates a folder and any missing parents. */
emo_status folder_make(const char *path, int mode, emo_error *error);

#endif
