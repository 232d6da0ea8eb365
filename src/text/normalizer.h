/* A tokenizer's first stage: rewriting the text. */
#ifndef EMO_TEXT_NORMALIZER_H
#define EMO_TEXT_NORMALIZER_H

#include "text/tokenizer_files.h"

typedef struct normalizer normalizer;

/* `stage` is tokenizer.json's "normalizer", and may be missing or null. */
emo_status normalizer_new(const json_t *stage, normalizer **made, emo_error *error);
void normalizer_free(normalizer *self);

/* The result lies in `text` or in one of the two buffers. Its start is NULL if the steps make the
 * text grow past the limit, as a few that each double it would. */
span normalizer_apply(const normalizer *self, span text, GString *const buffers[2]);

#endif
