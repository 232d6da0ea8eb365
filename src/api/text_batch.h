/* A caller's array of texts, as the readers would give it: checked, trimmed, distinct, and in an
 * order that follows from their content. */
#ifndef EMO_API_TEXT_BATCH_H
#define EMO_API_TEXT_BATCH_H

#include <glib.h>
#include <stdint.h>

#include "base/error.h"

typedef struct batch_row {
    size_t index; /* in the caller's array */
    size_t text;  /* in `texts` */
    uint64_t hash;
    const char *bytes;
} batch_row;

typedef struct text_batch {
    const char **texts;
    size_t count;
    batch_row *rows; /* those that have a text, in the order of `texts` */
    size_t row_count;
    GStringChunk *trimmed; /* other texts stay the caller's */
} text_batch;

/* NULL and blank texts are left out. */
emo_status text_batch_read(const char *const *texts, size_t count, text_batch *out,
                           emo_error *error);

void text_batch_clear(text_batch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(text_batch, text_batch_clear)

#endif
