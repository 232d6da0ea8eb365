/* Naming a stored thing by all that it depends on: a SHA-256 over typed fields. Each field is
 * framed by its type and length, so that no two lists of fields run together. */
#ifndef EMO_STORE_KEY_H
#define EMO_STORE_KEY_H

#include <stdint.h>

#include "store/file.h"

typedef struct content_key {
    char hex[65];
} content_key;

typedef struct key_builder {
    GChecksum *sum;
} key_builder;

/* `purpose` names the kind of thing and its format: "fit 1". Every begin needs its finish. */
key_builder key_begin(const char *purpose);
/* NULL differs from "". Another key is added as its `hex`. */
void key_add_text(key_builder *key, const char *text);
void key_add_integer(key_builder *key, int64_t value);
void key_add_real(key_builder *key, double value);
/* `count` items of `size` bytes, which hold no padding. NULL differs from an empty array. */
void key_add_array(key_builder *key, const void *items, size_t count, size_t size);
/* Like an array of bytes, but for hundreds of megabytes: it runs at the speed of memory, and
 * notices changes and damage, not forgery. */
void key_add_bulk(key_builder *key, const void *data, size_t bytes);
/* A file's contents, in that way. */
emo_status key_add_file(key_builder *key, const char *path, emo_error *error);
content_key key_finish(key_builder *key);

#endif
