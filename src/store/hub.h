/* Repositories on the Hugging Face hub, kept in the cache that huggingface_hub uses. */
#ifndef EMO_STORE_HUB_H
#define EMO_STORE_HUB_H

#include "base/memory.h"
#include "base/progress.h"

/* One commit of one repository. */
typedef struct hub_repo hub_repo;

/* `name` is OWNER/MODEL or a short name, then perhaps @REVISION. A revision that is cached is not
 * looked up again. The repository must have `first_file`, which is fetched. */
emo_status hub_open(const char *name, const char *first_file, const progress *listener,
                    hub_repo **out, emo_error *error);
void hub_repo_free(hub_repo *repo);
DEFINE_AUTO(hub_repo)

/* Puts `file` into the snapshot if the repository has it; its absence is no failure. The network
 * is used only when the cache knows neither the file nor that there is none. */
emo_status hub_fetch(hub_repo *repo, const char *file, emo_error *error);

/* From now on, a hub that does not answer at once is done without, with a note. */
void hub_make_optional(hub_repo *repo);

/* The folder that holds the commit's files. */
const char *hub_snapshot(const hub_repo *repo);

/* OWNER/MODEL@COMMIT, released with g_free. */
char *hub_lasting_name(const hub_repo *repo);

/* Whether `path` is relative, and stays within its folder. */
bool hub_path_is_plain(const char *path);

#endif
