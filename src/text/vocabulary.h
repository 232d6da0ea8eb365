/* A table from byte strings to ids. Unlike GHashTable it looks up part of a text without a copy,
 * and takes 250,000 entries without as many allocations. */
#ifndef EMO_TEXT_VOCABULARY_H
#define EMO_TEXT_VOCABULARY_H

#include <stdint.h>

#include "text/unicode.h"

enum { NO_TOKEN = -1 };

typedef struct vocabulary {
    struct vocabulary_slot *slots;
    size_t capacity; /* a power of two */
    size_t count;
    GString *keys;       /* the long ones */
    size_t longest[256]; /* bytes in the longest key, by its first byte */
} vocabulary;

vocabulary *vocabulary_new(void);
void vocabulary_free(vocabulary *self);

/* A key that is there already gets the new id. An empty key is ignored. */
void vocabulary_add(vocabulary *self, span key, int32_t id);

/* The id, or NO_TOKEN. */
int32_t vocabulary_find(const vocabulary *self, span key);
int32_t vocabulary_find_string(const vocabulary *self, const char *key);

/* Starts to fetch the memory that finding `key`, which is not empty, will read. */
void vocabulary_expect(const vocabulary *self, span key);

/* Sets keys[id] for each id below `count` that has a key. */
void vocabulary_list(const vocabulary *self, span *keys, size_t count);

/* The start of `text`, which is not empty, that a key could cover. */
static inline span vocabulary_reach(const vocabulary *self, span text) {
    return (span){text.start,
                  text.start + MIN(span_length(text), self->longest[(guchar)*text.start])};
}

#endif
