#include "store/key.h"

#include <string.h>

static void add_field(key_builder *key, char type, const void *items, size_t count, size_t size) {
    const uint64_t frame[2] = {(uint64_t)size << 8 | (uint64_t)(items ? type : 0), count};
    g_checksum_update(key->sum, (const guchar *)frame, sizeof frame);
    if (items)
        g_checksum_update(key->sum, items, (gssize)(count * size));
}

key_builder key_begin(const char *purpose) {
    key_builder key = {g_checksum_new(G_CHECKSUM_SHA256)};
    key_add_text(&key, purpose);
    return key;
}

void key_add_text(key_builder *key, const char *text) {
    add_field(key, 't', text, text ? strlen(text) : 0, 1);
}

void key_add_integer(key_builder *key, int64_t value) {
    add_field(key, 'i', &value, 1, sizeof value);
}

void key_add_real(key_builder *key, double value) {
    add_field(key, 'r', &value, 1, sizeof value);
}

void key_add_array(key_builder *key, const void *items, size_t count, size_t size) {
    add_field(key, 'a', items, count, size);
}

content_key key_finish(key_builder *key) {
    content_key result;
    g_strlcpy(result.hex, g_checksum_get_string(key->sum), sizeof result.hex);
    g_checksum_free(g_steal_pointer(&key->sum));
    return result;
}
