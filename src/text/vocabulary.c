#include "text/vocabulary.h"

#include <string.h>

typedef struct vocabulary_slot {
    uint32_t hash;
    uint32_t offset; /* in `keys` */
    uint32_t length; /* 0 in a free slot */
    int32_t id;
} slot;

/* FNV-1a, with the high bits folded in since the low ones choose the slot. */
static uint32_t hash_of(span key) {
    uint64_t hash = 0xCBF29CE484222325U;
    for (const char *at = key.start; at < key.end; at++)
        hash = (hash ^ (guchar)*at) * 0x100000001B3U;
    return (uint32_t)(hash ^ (hash >> 32));
}

/* The slot that holds `key`, or the free one where it belongs. */
static slot *slot_for(const vocabulary *self, span key, uint32_t hash) {
    const size_t length = span_length(key);
    for (size_t i = hash;; i++) {
        slot *at = &self->slots[i & (self->capacity - 1)];
        if (at->length == 0 || (at->hash == hash && at->length == length &&
                                memcmp(self->keys->str + at->offset, key.start, length) == 0))
            return at;
    }
}

static void grow(vocabulary *self) {
    g_autofree slot *old = self->slots;
    const size_t old_capacity = self->capacity;
    self->capacity *= 2;
    self->slots = g_new0(slot, self->capacity);
    for (size_t i = 0; i < old_capacity; i++) {
        const char *key = self->keys->str + old[i].offset;
        if (old[i].length > 0)
            *slot_for(self, (span){key, key + old[i].length}, old[i].hash) = old[i];
    }
}

vocabulary *vocabulary_new(void) {
    vocabulary *self = g_new0(vocabulary, 1);
    self->capacity = 16;
    self->slots = g_new0(slot, self->capacity);
    self->keys = g_string_new(NULL);
    return self;
}

void vocabulary_free(vocabulary *self) {
    if (!self)
        return;
    g_free(self->slots);
    g_string_free(self->keys, TRUE);
    g_free(self);
}

void vocabulary_add(vocabulary *self, span key, int32_t id) {
    const size_t length = span_length(key);
    if (length == 0)
        return;
    if (2 * self->count >= self->capacity)
        grow(self);
    const uint32_t hash = hash_of(key);
    slot *at = slot_for(self, key, hash);
    self->count += at->length == 0;
    *at = (slot){hash, (uint32_t)self->keys->len, (uint32_t)length, id};
    span_append(self->keys, key);
    size_t *longest = &self->longest[(guchar)*key.start];
    *longest = MAX(*longest, length);
}

int32_t vocabulary_find(const vocabulary *self, span key) {
    if (key.start == key.end || span_length(key) > self->longest[(guchar)*key.start])
        return NO_TOKEN;
    const slot *at = slot_for(self, key, hash_of(key));
    return at->length > 0 ? at->id : NO_TOKEN;
}

int32_t vocabulary_find_string(const vocabulary *self, const char *key) {
    return key ? vocabulary_find(self, (span){key, key + strlen(key)}) : NO_TOKEN;
}

void vocabulary_list(const vocabulary *self, span *keys, size_t count) {
    for (const slot *at = self->slots; at < self->slots + self->capacity; at++) {
        const char *key = self->keys->str + at->offset;
        if (at->length > 0 && (size_t)at->id < count)
            keys[at->id] = (span){key, key + at->length};
    }
}
