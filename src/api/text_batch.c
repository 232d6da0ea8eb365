#include "api/text_batch.h"

#include <string.h>

#include "corpus/bounds.h"
#include "corpus/canonical.h"
#include "corpus/cell.h"

static emo_status add_row(text_batch *batch, const char *text, size_t index, emo_error *error) {
    size_t size = strlen(text);
    if (size > MAX_TEXT_BYTES)
        return FAIL(error, EMO_BAD_INPUT,
                    "text %zu has %zu bytes; the limit is %d MiB, so cut it shorter", index + 1,
                    size, MAX_TEXT_BYTES >> 20);
    if (!g_utf8_validate_len(text, size, NULL))
        return FAIL(error, EMO_BAD_INPUT, "text %zu is not UTF-8; convert it", index + 1);
    cell_trim(&text, &size);
    if (size == 0)
        return EMO_OK;
    if (text[size])
        text = g_string_chunk_insert_len(batch->trimmed, text, (gssize)size);
    batch->rows[batch->row_count++] = (batch_row){index, 0, canonical_hash(text, size), text};
    return EMO_OK;
}

static int compare_rows(const void *left, const void *right) {
    const batch_row *a = left, *b = right;
    return a->hash == b->hash ? strcmp(a->bytes, b->bytes) : a->hash < b->hash ? -1 : 1;
}

emo_status text_batch_read(const char *const *texts, size_t count, text_batch *out,
                           emo_error *error) {
    out->trimmed = g_string_chunk_new(1 << 12);
    TRY_ALLOC(out->rows, count, error);
    TRY_ALLOC(out->texts, count, error);
    for (size_t index = 0; index < count; index++)
        if (texts[index])
            TRY(add_row(out, texts[index], index, error));
    qsort(out->rows, out->row_count, sizeof *out->rows, compare_rows);
    for (batch_row *row = out->rows; row < out->rows + out->row_count; row++) {
        if (row == out->rows || compare_rows(row - 1, row) != 0)
            out->texts[out->count++] = row->bytes;
        row->text = out->count - 1;
    }
    return EMO_OK;
}

void text_batch_clear(text_batch *batch) {
    g_clear_pointer(&batch->trimmed, g_string_chunk_free);
    free(batch->rows);
    free(batch->texts);
}
