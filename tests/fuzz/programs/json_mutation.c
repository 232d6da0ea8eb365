#include "json_mutation.h"

#include <jansson.h>

#include "base/memory.h"

static const char *const ODD_VALUES[] = {
    "null", "true",        "false",       "0",          "-1",   "1",      "2",
    "3",    "0.5",         "65536",       "2147483647", "1e30", "-1e300", "4294967296",
    "\"\"", "\"\\u0000\"", "\"\\u00e9\"", "[]",         "{}",   "[[]]",   "9223372036854775807"};

typedef struct place {
    json_t *parent, *value;
    const char *key; /* NULL in an array */
    size_t index;
} place;

static void list_places(json_t *parent, GArray *places) {
    place at = {.parent = parent};
    json_array_foreach(parent, at.index, at.value) {
        g_array_append_val(places, at);
        list_places(at.value, places);
    }
    json_object_foreach(parent, at.key, at.value) {
        g_array_append_val(places, at);
        list_places(at.value, places);
    }
}

static const place *any_place(const GArray *places, rng *draws) {
    return &g_array_index(places, place, rng_below(draws, places->len));
}

static json_t *new_value(const json_t *old, const GArray *places, rng *draws) {
    const size_t way = rng_below(draws, 4);
    if (way == 0)
        return json_deep_copy(any_place(places, draws)->value);
    if (way == 1 && json_is_integer(old))
        return json_integer(json_integer_value(old) ^ (json_int_t)1 << rng_below(draws, 7));
    return json_loads(ODD_VALUES[rng_below(draws, COUNT_OF(ODD_VALUES))],
                      JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

/* Removes, repeats or replaces a value. */
static void change(const place *at, const GArray *places, rng *draws) {
    const size_t way = rng_below(draws, 5);
    if (way == 0 && at->key)
        json_object_del(at->parent, at->key);
    else if (way == 0)
        json_array_remove(at->parent, at->index);
    else if (at->key)
        json_object_set_new(at->parent, at->key, new_value(at->value, places, draws));
    else if (way == 1)
        json_array_insert_new(at->parent, at->index, json_deep_copy(at->value));
    else
        json_array_set_new(at->parent, at->index, new_value(at->value, places, draws));
}

bool json_mutate(GString *text, rng *draws) {
    json_auto_t *document = json_loadb(text->str, text->len, 0, NULL);
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(place));
    list_places(document, places);
    if (places->len == 0)
        return false;
    change(any_place(places, draws), places, draws);
    AUTO_FREE char *changed = json_dumps(document, JSON_COMPACT);
    g_string_assign(text, changed);
    return true;
}
