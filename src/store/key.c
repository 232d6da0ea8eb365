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

/* Each step is one-to-one in both the lane and the word, so no single changed word goes unseen. */
void key_add_bulk(key_builder *key, const void *data, size_t bytes) {
    enum { LANES = 8 };
    uint64_t lanes[LANES] = {1, 2, 3, 4, 5, 6, 7, 8};
    const size_t whole = bytes / sizeof lanes * sizeof lanes;
    for (size_t at = 0; at < whole; at += sizeof lanes) {
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANES; lane++) {
            uint64_t word;
            memcpy(&word, (const char *)data + at + lane * sizeof word, sizeof word);
            word = (lanes[lane] ^ word) * 0x9E3779B97F4A7C15U;
            word = (word ^ word >> 32) * 0xBF58476D1CE4E5B9U;
            lanes[lane] = word ^ word >> 29;
        }
    }
    key_add_integer(key, (int64_t)bytes);
    key_add_array(key, lanes, LANES, sizeof *lanes);
    if (bytes > whole)
        key_add_array(key, (const char *)data + whole, bytes - whole, 1);
}

static void add_piece(void *key, const void *piece, size_t bytes) {
    key_add_bulk(key, piece, bytes);
}

emo_status key_add_file(key_builder *key, const char *path, emo_error *error) {
    return file_scan(path, add_piece, key, error);
}

content_key key_finish(key_builder *key) {
    content_key result;
    g_strlcpy(result.hex, g_checksum_get_string(key->sum), sizeof result.hex);
    g_checksum_free(g_steal_pointer(&key->sum));
    return result;
}
