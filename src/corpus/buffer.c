#include "corpus/buffer.h"

emo_status buffer_grow(buffer *array, size_t extra, emo_error *error) {
    const size_t capacity = array->size + array->size / 2 + extra + 1;
    void *grown = dense_array(array_resize(array->data, capacity, 1));
    if (!grown)
        return FAIL_MEMORY(error, "the data file");
    array->data = grown;
    array->capacity = capacity;
    return EMO_OK;
}

void buffer_drop_items(buffer *array, size_t count, const char *const *reasons) {
    const size_t size = array->size / count;
    char *items = array->data;
    array->size = 0;
    for (size_t i = 0; i < count && size > 0; i++) {
        if (reasons[i])
            continue;
        memmove(items + array->size, items + i * size, size);
        array->size += size;
    }
}
