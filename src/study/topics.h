/* Giving a corpus its topics, found by us or named by the user, and the `topics` study. */
#ifndef EMO_STUDY_TOPICS_H
#define EMO_STUDY_TOPICS_H

#include "corpus/corpus.h"
#include "study/embedder.h"
#include "study/study.h"
#include "topics/discover.h"
#include "topics/keywords.h"

typedef struct topic {
    char *name;  /* the user's, or our top words: "exam, passed, university" */
    size_t size; /* in rows */
    size_t word_count;
    char *words[TOPIC_WORDS]; /* best first, in the form that word_next gives */
    bool names_feelings;      /* a discovered topic whose top words are emotion words */
} topic;

/* Discovered topics are numbered from the largest down; the user's keep the corpus's ids. */
typedef struct topic_set {
    bool discovered;
    size_t count;
    topic *topics;
    int32_t *row_topics;  /* for each row of the corpus; OUTLIER for none */
    size_t outliers;      /* in rows */
    float *map;           /* x and y from 0 to 1 for each distinct text; NULL unless asked for */
    discovery clustering; /* HDBSCAN's settings, as given or chosen; zero if it did not run */
} topic_set;

typedef struct topic_request {
    const settings *options;
    const corpus *data;
    embedder *embedder;   /* for candidate words */
    point_set embeddings; /* of data->texts */
    bool map;
    /* Erase the directions of data->labels from the embeddings first (LEACE), so that clusters
     * cannot form on the labels alone. Only for discovered topics. */
    bool erase_labels;
} topic_request;

/* Refuses topic options that contradict each other, so that a study can do so before it embeds. */
emo_status topics_check_options(const settings *options, emo_error *error);

/* The user's topics if the corpus has a topic column, else discovered ones. With too few texts or
 * no clusters the set is valid and has no topics: the caller says what that means for its job. */
emo_status topics_of_corpus(const topic_request *request, const progress *listener, topic_set **out,
                            emo_error *error);

void topic_set_free(topic_set *set);
DEFINE_AUTO(topic_set)

/* A new array of {id, name, size, words, emotion_words}. */
json_t *topic_set_json(const topic_set *set);

study_fn study_topics;

#endif
