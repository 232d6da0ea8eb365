/* JSON files. Declare values as `json_auto_t *value = NULL;`. */
#ifndef EMO_STORE_JSON_FILE_H
#define EMO_STORE_JSON_FILE_H

#include "store/file.h"
#include "store/json_value.h"

/* An object or an array. Python's `Infinity` and `NaN` are not JSON, and are refused. */
emo_status json_file_load(const char *path, json_t **out, emo_error *error);

/* FOLDER/NAME, or NULL in `out` if there is no such file. */
emo_status json_file_load_optional(const char *folder, const char *name, json_t **out,
                                   emo_error *error);

/* Indented, in insertion order, with reals that read back exactly. */
emo_status json_file_save(const char *path, file_use use, const json_t *value, emo_error *error);

/* Checks that the object read from `path` has the integer "format" that this version writes. */
emo_status json_check_format(const json_t *object, int format, const char *path, emo_error *error);

#endif
