/* Tokenized texts, as tokenizers write them and models read them. */
#ifndef EMO_BASE_TOKENS_H
#define EMO_BASE_TOKENS_H

#include <stdint.h>

#include "base/memory.h"

/* Text t is ids[starts[t]] up to ids[starts[t + 1]], special tokens included. */
typedef struct token_list {
    size_t texts;
    size_t *starts;
    int32_t *ids;
} token_list;

static inline int token_list_length(const token_list *list, size_t text) {
    return (int)(list->starts[text + 1] - list->starts[text]);
}

static inline void token_list_free(token_list *list) {
    if (!list)
        return;
    free(list->starts);
    free(list->ids);
    free(list);
}
DEFINE_AUTO(token_list)

#endif
