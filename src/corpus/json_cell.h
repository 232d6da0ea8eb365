/* JSON values as the text of cells. */
#ifndef EMO_CORPUS_JSON_CELL_H
#define EMO_CORPUS_JSON_CELL_H

#include <jansson.h>
#include <string.h>

/* A string as it is, any other value as JSON. Release it with free. NULL when memory is short. */
static inline char *json_cell(const json_t *value) {
    if (json_is_string(value))
        return strdup(json_string_value(value));
    return json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
}

#endif
