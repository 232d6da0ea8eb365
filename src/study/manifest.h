/* What a run was made from, kept beside its result as manifest.json; docs/papers.md lists the
 * fields. `settings.manifest` gathers them as the run opens its data and models. It is NULL for a
 * run that keeps no result, and the functions that add to it then do nothing. */
#ifndef EMO_STUDY_MANIFEST_H
#define EMO_STUDY_MANIFEST_H

#include <jansson.h>

#include "corpus/corpus.h"
#include "store/folder.h"
#include "store/key.h"
#include "study/settings.h"

struct model_folder;

#define RUN_RESULT_FILE "result.json"
#define RUN_MANIFEST_FILE "manifest.json"
enum { RUN_MANIFEST_FORMAT = 1 };

/* `path` itself, or the result in it if it is a folder. For g_free. */
char *run_result_path(const char *path);

/* A new string: the last part of a path that exists, since the rest may name the user; anything
 * else as it is. */
json_t *manifest_name(const char *text);

/* Sets `sha256` in `entry`, as sha256sum gives it; to null unless `path` is a regular file. */
emo_status manifest_hash_file(json_t *entry, const char *path, emo_error *error);

/* `options` are those that the corpus was read with, `data` too. `name` is NULL for the file's own.
 */
emo_status manifest_add_corpus(const settings *options, const corpus *data, const char *name,
                               emo_error *error);

/* An input that is no corpus. */
emo_status manifest_add_file(const settings *options, const char *path, const char *name,
                             emo_error *error);

/* `use` is "embeddings", "fine-tuning" or "classifier"; `key` is model_folder_key's. */
void manifest_add_model(const settings *options, const char *use, const struct model_folder *stored,
                        const content_key *key);

/* Writes the result, and the manifest with the result's hash. */
emo_status manifest_save(const settings *options, const folder *place, const json_t *result,
                         emo_error *error);

/* Reads both back, and fails unless they are of one run. Release both even then. */
emo_status manifest_load(const char *folder_name, json_t **manifest, json_t **result,
                         emo_error *error);

#endif
