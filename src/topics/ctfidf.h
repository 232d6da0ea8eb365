/* The words that mark each topic, by class-based tf-idf (Grootendorst 2022, section 3.3). */
#ifndef EMO_TOPICS_CTFIDF_H
#define EMO_TOPICS_CTFIDF_H

#include "topics/bags.h"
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

/* Fills `rankings`, one empty one for each topic, with spellings that belong to the bags. A word
 * counts once in a text, and only for a topic that has clearly more than its share of it, unless
 * the topic has no such word. */
emo_status ctfidf_rank(const word_bags *bags, const membership *members, word_ranking *rankings,
                       emo_error *error);

/* Puts the word in its place, unless CANDIDATES better ones are there. */
void ranking_offer(word_ranking *ranking, weighted_word candidate);

#endif
