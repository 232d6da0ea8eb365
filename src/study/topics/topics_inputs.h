/* What topics are found from: a corpus's embeddings and words, and a saved model if there is one.
 */
#ifndef EMO_STUDY_TOPICS_INPUTS_H
#define EMO_STUDY_TOPICS_INPUTS_H

#include "study/classifiers/embedder.h"
#include "study/topics/topics_model.h"
#include "topics/stop_words.h"

typedef enum topic_method { TOPICS_GIVEN, TOPICS_EMBEDDING, TOPICS_LDA, TOPICS_SAVED } topic_method;

topic_method topics_method(const settings *options);

/* For TOPICS_SAVED: the model's folder, or else that of the edits. For g_free. */
char *topics_saved_folder(const settings *options);

/* Refuses topic options that contradict each other, and a saved model or edits that cannot be read,
 * so that a study can do so before it embeds. */
emo_status topics_check_options(const settings *options, emo_error *error);

typedef struct topic_request {
    const settings *options;
    const corpus *data;
    /* Of data->texts, with their encoder. If there are none, they are made where they are needed.
     * --embeddings, or a saved model of another encoder, takes their place. */
    embedder *embedder;
    point_set embeddings;
    bool map; /* needs embeddings */
    /* Cluster the embeddings after erasing the directions of data->labels from them (LEACE), so
     * that clusters cannot form on the labels alone. This is the check of every kind of discovered
     * topic, so LDA, a saved model and edits are set aside for it. */
    bool erase_labels;
} topic_request;

typedef struct topic_inputs {
    const settings *options;
    const corpus *data;
    topic_method method;
    topic_model *saved;   /* with the user's edits; for TOPICS_SAVED */
    point_set embeddings; /* `values` is NULL if nothing needs them */
    embedder *embedder;   /* the one that made them; NULL for the user's own */
    size_t cut;           /* texts that were too long for it, if they were embedded here */
    word_bags *bags;      /* without stop words */
    corpus_languages languages;
    word_set *emotion_words;

    embedder *own_embedder;
    float *own_vectors;
} topic_inputs;

/* Borrows all that the request points to. */
emo_status topic_inputs_new(const topic_request *request, const progress *listener,
                            topic_inputs **out, emo_error *error);
void topic_inputs_free(topic_inputs *inputs);
DEFINE_AUTO(topic_inputs)

/* One division of the inputs into topics. */
typedef struct topic_search {
    const topic_inputs *inputs;
    topic_method method;
    uint64_t seed;
    bool map, erase_labels;
} topic_search;

#endif
