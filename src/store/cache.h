/* Results that can be made again, kept in the user's cache folder. Any number of runs may share
 * it. Nothing here fails: what is missing, damaged or cannot be written is simply not cached. */
#ifndef EMO_STORE_CACHE_H
#define EMO_STORE_CACHE_H

#include "store/key.h"

/* XDG_CACHE_HOME/NAME, or ~/.cache/NAME; released with g_free. */
char *user_cache_path(const char *name);

typedef struct cache {
    const char *path;
    uint64_t limit; /* in bytes; the entries used longest ago make room */
} cache;

/* An entry is `bytes` of data and one number that goes with them. If this returns false, `data`
 * holds nothing of use. */
bool cache_read(const cache *place, const content_key *key, void *data, size_t bytes,
                uint64_t *number);
void cache_write(const cache *place, const content_key *key, const void *data, size_t bytes,
                 uint64_t number);

#endif
