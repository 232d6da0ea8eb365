#include "corpus/names.h"

#include <math.h>
#include <string.h>

#include "corpus/cell.h"
#include "corpus/corpus.h"

typedef struct spelling_uses {
    char *spelling;
    size_t uses;
} spelling_uses;

struct name_pool {
    GPtrArray *names;
    GHashTable *by_key;
};

static void pooled_name_free(gpointer pointer) {
    pooled_name *name = pointer;
    for (size_t i = 0; i < name->spellings->len; i++)
        g_free(g_array_index(name->spellings, spelling_uses, i).spelling);
    g_array_unref(name->spellings);
    g_free(name->key);
    g_free(name);
}

name_pool *name_pool_new(void) {
    name_pool *pool = g_new(name_pool, 1);
    pool->names = g_ptr_array_new_with_free_func(pooled_name_free);
    pool->by_key = g_hash_table_new(g_str_hash, g_str_equal);
    return pool;
}

void name_pool_free(name_pool *pool) {
    g_hash_table_unref(pool->by_key);
    g_ptr_array_unref(pool->names);
    g_free(pool);
}

const pooled_name *name_pool_add(name_pool *pool, const char *spelling, size_t uses) {
    g_autofree char *key = cell_key(spelling);
    pooled_name *name = g_hash_table_lookup(pool->by_key, key);
    if (!name) {
        name = g_new0(pooled_name, 1);
        name->key = g_steal_pointer(&key);
        name->spellings = g_array_new(FALSE, FALSE, sizeof(spelling_uses));
        if (!cell_number(name->key, &name->number))
            name->number = NAN;
        g_ptr_array_add(pool->names, name);
        g_hash_table_insert(pool->by_key, name->key, name);
    }
    const spelling_uses entry = {g_strdup(spelling), uses};
    g_array_append_val(name->spellings, entry);
    name->uses += uses;
    return name;
}

size_t name_pool_size(const name_pool *pool) {
    return pool->names->len;
}

static int compare_names(gconstpointer left, gconstpointer right) {
    const pooled_name *a = *(pooled_name *const *)left, *b = *(pooled_name *const *)right;
    if (!isnan(a->number) != !isnan(b->number))
        return isnan(a->number) ? 1 : -1;
    if (a->number < b->number || a->number > b->number)
        return a->number < b->number ? -1 : 1;
    return strcmp(a->key, b->key);
}

/* Boyer and Moore's majority vote, with weights. */
static const char *usual_spelling(const pooled_name *name) {
    const spelling_uses *all = (const spelling_uses *)name->spellings->data;
    const char *leader = name->key;
    size_t lead = 0, uses = 0;
    for (size_t i = 0; i < name->spellings->len; i++) {
        if (strcmp(all[i].spelling, leader) == 0) {
            lead += all[i].uses;
        } else if (all[i].uses > lead) {
            leader = all[i].spelling;
            lead = all[i].uses - lead;
        } else {
            lead -= all[i].uses;
        }
    }
    for (size_t i = 0; i < name->spellings->len; i++)
        uses += strcmp(all[i].spelling, leader) == 0 ? all[i].uses : 0;
    return 2 * uses > name->uses && isnan(name->number) ? leader : name->key;
}

char **name_pool_sort(name_pool *pool) {
    g_ptr_array_sort(pool->names, compare_names);
    char **names = g_new0(char *, pool->names->len + 1);
    for (size_t i = 0; i < pool->names->len; i++) {
        pooled_name *name = pool->names->pdata[i];
        name->index = (int)i;
        names[i] = g_strdup(usual_spelling(name));
    }
    return names;
}

int label_find(char *const *names, size_t count, const char *name) {
    g_autofree char *key = cell_key(name);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *other = cell_key(names[i]);
        if (strcmp(key, other) == 0)
            return (int)i;
    }
    return -1;
}
