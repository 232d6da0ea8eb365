/* The words that an LDA model knows, and texts in its terms. */
#ifndef EMO_TOPICS_LDA_WORDS_H
#define EMO_TOPICS_LDA_WORDS_H

#include "topics/ctfidf.h"
#include "topics/lda.h"

typedef struct lda_words {
    size_t count;
    char **spellings; /* each for g_free */
    float *rarities;  /* inverse document frequencies if texts are read as tf-idf; else NULL */
} lda_words;

/* With room for `count` spellings. */
emo_status lda_words_new(size_t count, bool tfidf, lda_words **out, emo_error *error);
void lda_words_free(lda_words *words);
DEFINE_AUTO(lda_words)

/* The bags' words, less those in over 90% of the texts. For counts, also less those of one text,
 * which tie it to no other. */
emo_status lda_words_choose(const word_bags *bags, bool tfidf, lda_words **out, emo_error *error);

/* Counts, or tf-idf as scikit-learn's: a smoothed idf, and each text scaled to length 1. */
emo_status lda_words_count(const lda_words *words, const word_bags *bags, word_counts **out,
                           emo_error *error);

/* The topic's most probable words. */
word_ranking lda_words_rank(const lda_words *words, const lda_model *model, int topic);

#endif
