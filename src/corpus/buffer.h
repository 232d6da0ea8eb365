/* An array that grows with the input. Unlike GLib's, it reports a lack of memory. */
#ifndef EMO_CORPUS_BUFFER_H
#define EMO_CORPUS_BUFFER_H

#include <glib.h>
#include <string.h>

#include "base/memory.h"

typedef struct buffer {
    void *data;
    size_t size, capacity; /* in bytes */
} buffer;

emo_status buffer_grow(buffer *array, size_t extra, emo_error *error);

/* Makes room for `extra` more bytes. */
static inline emo_status buffer_reserve(buffer *array, size_t extra, emo_error *error) {
    const bool fits = array->data && array->size + extra <= array->capacity;
    return fits ? EMO_OK : buffer_grow(array, extra, error);
}

static inline emo_status buffer_append(buffer *array, const void *bytes, size_t size,
                                       emo_error *error) {
    TRY(buffer_reserve(array, size, error));
    memcpy((char *)array->data + array->size, bytes, size);
    array->size += size;
    return EMO_OK;
}

static inline emo_status buffer_extend(buffer *array, const buffer *more, emo_error *error) {
    return more->size > 0 ? buffer_append(array, more->data, more->size, error) : EMO_OK;
}

/* Of its `count` items, which are of one size, removes those whose reason is not NULL. */
void buffer_drop_items(buffer *array, size_t count, const char *const *reasons);

static inline void buffer_clear(buffer *array) {
    free(array->data);
    *array = (buffer){0};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(buffer, buffer_clear)

#endif
