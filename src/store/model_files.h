/* The files of a model folder, and getting them from the hub. */
#ifndef EMO_STORE_MODEL_FILES_H
#define EMO_STORE_MODEL_FILES_H

#include "base/progress.h"
#include "store/family.h"

#define CONFIG_FILE "config.json"
#define WEIGHTS_FILE "model.safetensors"
#define MANIFEST_FILE "emotopic.json"
#define WORDS_FILE "words.json"
#define TOKENIZER_CONFIG_FILE "tokenizer_config.json"
#define MODULES_FILE "modules.json"
#define SENTENCE_OPTIONS_FILE "config_sentence_transformers.json"

enum { MANIFEST_FORMAT = 1 };

/* Both lists end with NULL. Of the first list, a folder needs only one file. */
extern const char *const SENTENCE_CONFIG_FILES[];
extern const char *const TOKENIZER_FILES[];

/* The folder that `name` stands for, downloaded if need be, and a name that will always lead to
 * the same files: an absolute path, or OWNER/MODEL@COMMIT. Both are released with g_free. */
emo_status model_files_locate(const char *name, const progress *listener, char **path,
                              char **lasting_name, emo_error *error);

/* Adds the names of the files that the folder's tokenizer is made from. */
void model_files_tokenizer(const char *path, GPtrArray *names);

/* Adds the names of the files that hold the folder's weights, each to be released with g_free. */
emo_status model_files_weights(const char *path, GPtrArray *names, emo_error *error);

/* Loads and reads the folder's config.json. */
emo_status model_files_config(const char *path, json_t **config, const model_family **family,
                              encoder_config *encoder, emo_error *error);

/* The config.json of an entry of modules.json, released with g_free; NULL if it leads outside. */
char *model_files_module_config(const json_t *entry);

#endif
