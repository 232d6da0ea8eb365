/* Hashes of texts. Saved models hold them, and they decide the canonical order. */
#ifndef EMO_CORPUS_TEXT_HASH_H
#define EMO_CORPUS_TEXT_HASH_H

#include <glib.h>
#include <stdint.h>

uint64_t canonical_hash(const char *text, size_t size);

/* Of the text in lower case and without white space. `room` is scratch. */
uint64_t wording_hash(const char *text, GString *room);

typedef struct hashed_text {
    const char *text;
    uint64_t hash, wording;
} hashed_text;

/* Both of them. */
hashed_text hash_text(const char *text, size_t size, GString *room);

#endif
