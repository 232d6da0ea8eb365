#include "text/vocabulary.h"

#include <string.h>

#include "base/memory.h"
#include "corpus/text_hash.h"

/* Most keys fit in their slot, so that a search reads memory in one place. */
typedef struct vocabulary_slot {
    uint64_t mark;   /* a short key's bytes; else 32 bits of its hash, above its offset in `keys` */
    uint32_t length; /* 0 in a free slot */
    int32_t id;
} slot;

static bool is_short(size_t length) {
    return length <= sizeof(uint64_t);
}

/* Without the offset. A short key is read in pieces that may overlap. */
static inline uint64_t mark_of(span key) {
    const size_t length = span_length(key);
    const guchar *bytes = (const guchar *)key.start;
    uint32_t first, last;
    if (!is_short(length))
        return canonical_hash(key.start, length) << 32;
    if (length < sizeof first)
        return bytes[0] | bytes[length / 2] << 8 * (length / 2) |
               bytes[length - 1] << 8 * (length - 1);
    memcpy(&first, key.start, sizeof first);
    memcpy(&last, key.end - sizeof last, sizeof last);
    return first | (uint64_t)last << 8 * (length - sizeof last);
}

static uint64_t mark_in(const slot *at) {
    return is_short(at->length) ? at->mark : at->mark >> 32 << 32;
}

static span key_in(const vocabulary *self, const slot *at) {
    const char *start =
        is_short(at->length) ? (const char *)&at->mark : self->keys->str + (uint32_t)at->mark;
    return (span){start, start + at->length};
}

static size_t first_place(const vocabulary *self, uint64_t mark) {
    return ((mark ^ mark >> 29) * 0x9FB21C651E98DF25U) >> 32 & (self->capacity - 1);
}

/* The slot that holds `key`, or the free one where it belongs. */
static inline slot *slot_for(const vocabulary *self, span key, uint64_t mark) {
    const size_t length = span_length(key);
    for (size_t i = first_place(self, mark);; i++) {
        slot *at = &self->slots[i & (self->capacity - 1)];
        if (at->length == 0 ||
            (at->length == length && mark_in(at) == mark &&
             (is_short(length) || memcmp(key_in(self, at).start, key.start, length) == 0)))
            return at;
    }
}

static void grow(vocabulary *self) {
    g_autofree slot *old = self->slots;
    const size_t old_capacity = self->capacity;
    self->capacity *= 2;
    self->slots = dense_array(g_new0(slot, self->capacity));
    for (const slot *at = old; at < old + old_capacity; at++)
        if (at->length > 0)
            *slot_for(self, key_in(self, at), mark_in(at)) = *at;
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
    const uint64_t mark = mark_of(key);
    slot *at = slot_for(self, key, mark);
    self->count += at->length == 0;
    *at = (slot){mark, (uint32_t)length, id};
    if (!is_short(length)) {
        at->mark |= self->keys->len;
        span_append(self->keys, key);
    }
    size_t *longest = &self->longest[(guchar)*key.start];
    *longest = MAX(*longest, length);
}

int32_t vocabulary_find(const vocabulary *self, span key) {
    if (key.start == key.end || span_length(key) > self->longest[(guchar)*key.start])
        return NO_TOKEN;
    const slot *at = slot_for(self, key, mark_of(key));
    return at->length > 0 ? at->id : NO_TOKEN;
}

void vocabulary_expect(const vocabulary *self, span key) {
    __builtin_prefetch(&self->slots[first_place(self, mark_of(key))]);
}

int32_t vocabulary_find_string(const vocabulary *self, const char *key) {
    return key ? vocabulary_find(self, (span){key, key + strlen(key)}) : NO_TOKEN;
}

void vocabulary_list(const vocabulary *self, span *keys, size_t count) {
    for (const slot *at = self->slots; at < self->slots + self->capacity; at++)
        if (at->length > 0 && (size_t)at->id < count)
            keys[at->id] = key_in(self, at);
}
