/* Words as a reader sees them, for topic words, masking and word models. Encoders use tokenizer.h
 * instead. */
#ifndef EMO_TEXT_WORDS_H
#define EMO_TEXT_WORDS_H

#include <glib.h>

#include "base/memory.h"

/* The one punctuation mark that the CNN of Hofmann et al. 2020 took for a word. */
#define ELLIPSIS "…"

/* A word is a run of letters, marks and digits, which an apostrophe between letters does not end;
 * a closing "'s" is no part of it. Chinese and Japanese are written without spaces: there each
 * pair of neighbouring Han characters is a word, as is a lone one, and a run of one kana script.
 *
 *     word_scan scan = {.text = text};
 *     while (word_next(&scan, word))
 *         use(word->str);
 */
typedef struct word_scan {
    const char *text; /* UTF-8 */
    size_t start;     /* the word just found is text[start] up to text[end] */
    size_t end;
    size_t next;   /* where the search goes on */
    bool ellipses; /* ELLIPSIS is a word too */
} word_scan;

/* Finds the next word and puts it in `word`, lower-cased, composed (NFC) and with plain
 * apostrophes. False at the end of the text. */
bool word_next(word_scan *scan, GString *word);

/* Whether all of these bytes, which may be anything, are one word. If so, it is put in `word`. */
bool word_alone(const char *start, size_t bytes, GString *word);

/* False for a number, and for a single letter of an alphabet. */
bool word_is_substantial(const char *word);

/* A set of words in the form that word_next gives. Threads may share one for reading. */
typedef struct word_set word_set;

word_set *word_set_new(void);
void word_set_free(word_set *set);
DEFINE_AUTO(word_set)

/* Adds every word of `text`. */
void word_set_add(word_set *set, const char *text);
bool word_set_has(const word_set *set, const char *word);

/* Adds the words of a UTF-8 file, where a line that starts with # is a comment. */
emo_status word_set_add_file(word_set *set, const char *path, emo_error *error);

/* Words that name feelings: "angry", "feared", "happiness". Our English list, or unless `path` is
 * NULL the words of that file. */
emo_status emotion_words_load(const char *path, word_set **words, emo_error *error);

#endif
