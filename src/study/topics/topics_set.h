/* A corpus's rows divided into topics. */
#ifndef EMO_STUDY_TOPICS_SET_H
#define EMO_STUDY_TOPICS_SET_H

#include <jansson.h>

#include "topics/discover.h"
#include "topics/lda_words.h"
#include "topics/quality.h"

typedef struct topic {
    char *name;  /* the user's, or our top words: "exam, passed, university" */
    size_t size; /* in rows; 0 only for a saved model's topic that these texts lack */
    size_t word_count;
    char *words[TOPIC_WORDS]; /* best first, in the form that word_next gives */
    bool names_feelings;      /* a discovered topic whose top words are emotion words */
} topic;

typedef struct lda_topics {
    lda_words *words;
    lda_model *model;
    int32_t
        *ids; /* for each of the model's topics, its id in the set, or OUTLIER if it is unused */
} lda_topics;

void lda_topics_free(lda_topics *lda);

enum { FINGERPRINT_LENGTH = 16 };

/* Topics that are found are numbered from the largest down; the user's keep the corpus's ids, and
 * a saved model's its order. */
typedef struct topic_set {
    bool discovered; /* now or by a saved model, rather than given in a column */
    bool by_lda;
    bool feelings_unchecked; /* the emotion words are English, and the texts are not */
    char
        saved[FINGERPRINT_LENGTH + 1]; /* the fingerprint of the saved model; "" if none was used */
    size_t count;
    topic *topics;
    int32_t *row_topics; /* for each row of the corpus; OUTLIER for none */
    size_t outliers;     /* in rows */
    topic_quality quality;
    float *map;           /* x and y from 0 to 1 for each distinct text; NULL unless asked for */
    discovery clustering; /* HDBSCAN's settings, as given or chosen; zero if it did not run */
    lda_topics *lda;      /* NULL unless LDA was fitted */
    json_t *lda_search;   /* with it: the scores of each number of topics that was tried */
} topic_set;

void topic_set_free(topic_set *set);
DEFINE_AUTO(topic_set)

/* Renumbers `row_topics` from the largest topic down, and takes empty topics out of `count`.
 * `new_ids`, unless NULL, receives what each old id became. */
emo_status topic_set_number_by_size(topic_set *set, size_t rows, int32_t *new_ids,
                                    emo_error *error);

/* A new array of {id, name, size, words, emotion_words}. */
json_t *topic_set_json(const topic_set *set);

/* A new object: {topic_source, topic_model, saved_topics, topic_sample, neighbour_recall}. */
json_t *topic_set_origin_json(const topic_set *set);

#endif
