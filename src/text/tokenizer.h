/* Texts to token ids, equal to those of Hugging Face's tokenizers: WordPiece, byte-level BPE and
 * Unigram. A loaded tokenizer never changes, so threads may share it. */
#ifndef EMO_TEXT_TOKENIZER_H
#define EMO_TEXT_TOKENIZER_H

#include "text/lexicon.h"

typedef struct tokenizer tokenizer;

/* Reads a model folder's tokenizer.json; failing that its vocab.txt, or its vocab.json and
 * merges.txt. tokenizer_config.json, special_tokens_map.json and added_tokens.json are optional. */
emo_status tokenizer_load(const char *folder, tokenizer **loaded, emo_error *error);

void tokenizer_free(tokenizer *self);
DEFINE_AUTO(tokenizer)

/* One more than the largest id; a model's embedding table must have at least as many rows. */
size_t tokenizer_vocabulary_size(const tokenizer *self);

/* Adds the first `most` pieces that are whole words. Vocabularies start with the common ones. */
emo_status tokenizer_add_words(const tokenizer *self, int most, lexicon *words, emo_error *error);

/* Tokenizes UTF-8 texts on all threads. Each keeps at most `max_length` ids, special tokens
 * included, and loses its end if it has more; `cut`, unless NULL, receives the number of those. */
emo_status tokenizer_encode(const tokenizer *self, const char *const *texts, size_t count,
                            int max_length, token_list **tokens, size_t *cut, emo_error *error);

#endif
