/* Texts as bags of words. */
#ifndef EMO_TOPICS_BAGS_H
#define EMO_TOPICS_BAGS_H

#include <stdint.h>

#include "text/words.h"

/* A sparse matrix. Text t has the entries from starts[t] up to starts[t + 1]: one for each of its
 * distinct words, in the order in which they first appear in it. */
typedef struct word_counts {
    size_t texts, words;
    size_t *starts;
    int32_t *ids;
    float *counts;
} word_counts;

/* With room for `entries`, and no words yet. */
emo_status word_counts_new(size_t texts, size_t entries, word_counts **out, emo_error *error);
void word_counts_free(word_counts *matrix);
DEFINE_AUTO(word_counts)

typedef struct bag_word {
    const char *spelling;
    size_t texts; /* that have it; 0 once it is dropped */
} bag_word;

/* Words are numbered as they first appear. */
typedef struct word_bags {
    word_counts *matrix;
    bag_word *words;
    GHashTable *ids;
    GStringChunk *spellings;
} word_bags;

emo_status word_bags_new(const char *const *texts, size_t count, word_bags **out, emo_error *error);
void word_bags_free(word_bags *bags);
DEFINE_AUTO(word_bags)

/* The word's number, or -1 if no text had it. */
int32_t word_bags_find(const word_bags *bags, const char *spelling);

/* Takes the stop words out of every text, with numbers and single letters. */
void word_bags_drop(word_bags *bags, const word_set *stop_words);

#endif
