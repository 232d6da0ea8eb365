/* Hiding topic words from a classifier (Wegge, Topic Bias in Emotion Classification, 3.3). */
#ifndef EMO_TEXT_MASK_H
#define EMO_TEXT_MASK_H

#include "base/memory.h"

typedef struct masked_texts {
    size_t count;
    char **texts;
    size_t changed;       /* texts that lost at least one word */
    size_t *replacements; /* for each of the given words, how often it was replaced */
} masked_texts;

/* Copies the texts with "..." for each of `words` that stands there as a whole word, in any case.
 * The words are in the form that word_next gives; one given twice is counted at its first place. */
emo_status mask_words(const char *const *texts, size_t count, const char *const *words,
                      size_t word_count, masked_texts **masked, emo_error *error);

void masked_texts_free(masked_texts *masked);
DEFINE_AUTO(masked_texts)

#endif
