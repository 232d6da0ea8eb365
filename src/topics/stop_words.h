/* The words of a corpus that describe no topic, in whatever language it is written. */
#ifndef EMO_TOPICS_STOP_WORDS_H
#define EMO_TOPICS_STOP_WORDS_H

#include "text/languages.h"
#include "topics/bags.h"

typedef struct corpus_languages {
    bool used[LANGUAGE_COUNT]; /* in a tenth of the texts or more */
    bool unlisted;             /* the lists of those leave most function words out */
    bool mainly_english;       /* or too little running text to tell */
} corpus_languages;

/* From bags that still have all their words. */
emo_status languages_detect(const word_bags *bags, corpus_languages *out, emo_error *error);

/* Adds the lists of the languages used; for an unlisted one, the corpus's words that behave like
 * function words. */
emo_status stop_words_add(const word_bags *bags, const corpus_languages *languages,
                          word_set *stop_words, emo_error *error);

#endif
