/* From a topic's c-TF-IDF candidates to the words, and the name, that a reader gets. */
#ifndef EMO_TOPICS_KEYWORDS_H
#define EMO_TOPICS_KEYWORDS_H

#include "topics/ctfidf.h"

enum { TOPIC_WORDS = 10 };

/* `run` sets `vectors` to one embedding for each word, like those of the texts, for free(). */
typedef struct word_embedder {
    emo_status (*run)(void *user, const char *const *words, size_t count, float **vectors,
                      emo_error *error);
    void *user;
} word_embedder;

/* Weighs each candidate by its closeness to the topic's embedding, and ranks them again. */
emo_status keywords_refine(word_ranking *rankings, const membership *members,
                           const point_set *embeddings, word_embedder embed, emo_error *error);

/* The top three words that are not forms of one word; NULL if there is no word. For g_free. */
char *keywords_name(const word_ranking *ranking);

/* Whether the top words are largely emotion words: the topic then is a feeling, not a subject. */
bool keywords_name_feelings(const word_ranking *ranking, const word_set *emotion_words);

#endif
