/* Gathering the spellings of labels, topics or groups into one sorted list of names. */
#ifndef EMO_CORPUS_NAMES_H
#define EMO_CORPUS_NAMES_H

#include <glib.h>

typedef struct name_pool name_pool;

/* One name. Its `index` is set by name_pool_sort. */
typedef struct pooled_name {
    int index;
    size_t uses;
    double number; /* NaN if it is not one */
    char *key;
    GArray *spellings;
} pooled_name;

/* About what a name costs, in allocations that GLib does not let fail. */
enum { POOLED_NAME_BYTES = 400 };

name_pool *name_pool_new(void);
void name_pool_free(name_pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(name_pool, name_pool_free)

const pooled_name *name_pool_add(name_pool *pool, const char *spelling, size_t uses);
size_t name_pool_size(const name_pool *pool);

/* Numbers first and by value, then the rest by key. Each name takes the spelling that most of its
 * uses have, or else lower case. Release the list with g_strfreev. */
char **name_pool_sort(name_pool *pool);

#endif
