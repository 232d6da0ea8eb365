/* Tokens such as [SEP] and <mask> that are found in the text before it is cut into words. */
#ifndef EMO_TEXT_ADDED_TOKENS_H
#define EMO_TEXT_ADDED_TOKENS_H

#include "text/vocabulary.h"

typedef struct added_token {
    int32_t id;
    bool single_word; /* not found inside a longer word */
    bool strip_left;  /* swallows the white space on that side */
    bool strip_right;
} added_token;

typedef struct added_tokens added_tokens;

added_tokens *added_tokens_new(void);
void added_tokens_free(added_tokens *self);
void added_tokens_add(added_tokens *self, span content, added_token token);

/* Takes off `text` all up to the end of its first added token, the longest of those that start
 * there, and returns that token's id. `before` is the text that preceded it. With no such token,
 * takes all and returns NO_TOKEN. */
int32_t added_tokens_take(const added_tokens *self, span *text, span *before);

#endif
