/* The words that mark each topic, by class-based tf-idf (Grootendorst 2022, section 3.3). */
#ifndef EMO_TOPICS_CTFIDF_H
#define EMO_TOPICS_CTFIDF_H

#include "text/words.h"
#include "topics/membership.h"

enum { CANDIDATES = 30 };

typedef struct weighted_word {
    const char *word;
    float weight;
} weighted_word;

/* By falling weight, then by spelling. */
typedef struct word_ranking {
    int count;
    weighted_word words[CANDIDATES];
} word_ranking;

typedef struct topic_words {
    size_t topic_count;
    word_ranking *rankings;
    GStringChunk *spellings; /* holds each word once, so equal words are equal pointers */
} topic_words;

/* A word counts once in a text, and only for a topic that has clearly more than its share of it,
 * unless the topic has no such word. */
emo_status ctfidf_rank(const char *const *texts, size_t text_count, const membership *members,
                       const word_set *stop_words, topic_words **out, emo_error *error);

void topic_words_free(topic_words *words);
DEFINE_AUTO(topic_words)

/* Puts the word in its place, unless CANDIDATES better ones are there. */
void ranking_offer(word_ranking *ranking, weighted_word candidate);

#endif
