/* Numbered words, in the form that word_next gives: the vocabulary of a model that reads words. */
#ifndef EMO_TEXT_LEXICON_H
#define EMO_TEXT_LEXICON_H

#include "base/tokens.h"
#include "text/words.h"

/* Id 0 stands for every word that is not in the lexicon. */
enum { UNKNOWN_WORD = 0 };

typedef struct lexicon lexicon;

lexicon *lexicon_new(void);
void lexicon_free(lexicon *self);
DEFINE_AUTO(lexicon)

/* One more than the largest id. */
int lexicon_size(const lexicon *self);
const char *lexicon_word(const lexicon *self, int32_t id);
int32_t lexicon_find(const lexicon *self, const char *word);

/* The word's id, which is the next free one if it is new. */
int32_t lexicon_add(lexicon *self, const char *word);

/* The ids of each text's first `max_length` words; `cut` receives the number of longer texts. With
 * `learn`, new words are added. ELLIPSIS counts as a word if the lexicon holds it. */
emo_status lexicon_encode(lexicon *self, bool learn, const char *const *texts, size_t count,
                          int max_length, token_list **tokens, size_t *cut, emo_error *error);

#endif
