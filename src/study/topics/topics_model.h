/* Topics saved in a folder, to be given to other texts. */
#ifndef EMO_STUDY_TOPICS_MODEL_H
#define EMO_STUDY_TOPICS_MODEL_H

#include "corpus/corpus.h"
#include "store/folder.h"
#include "study/classifiers/embedder.h"
#include "study/topics/topics_set.h"
#include "topics/examples.h"

#define TOPIC_MODEL_FILE "topic-model.json"
#define TOPIC_TENSORS_FILE "topic-model.safetensors"

/* A text that the topics were found in. It keeps its topic, which no vote could promise. */
typedef struct known_text {
    uint64_t hash;
    int64_t topic;
} known_text;

typedef struct topic_model {
    json_t *manifest;                  /* which the next three point into */
    const json_t *topics;              /* as topic_set_json gave them */
    const char *encoder, *encoder_key; /* NULL for LDA, and for the user's own embeddings */
    char fingerprint[FINGERPRINT_LENGTH + 1];

    /* The topics as they are used, which edits change. */
    GPtrArray *names;
    int32_t *ids; /* for each stored topic, its index in `names`, or OUTLIER */

    lda_topics *lda; /* or else the rest */
    topic_examples *examples;
    known_text *known; /* by rising hash */
    size_t known_count;
} topic_model;

/* `set` has at least one topic, found in `data` by LDA or in `embeddings`. `encoder` may be NULL.
 */
emo_status topic_model_save(const folder *place, const topic_set *set, const corpus *data,
                            const point_set *embeddings, const embedder *encoder, emo_error *error);

emo_status topic_model_load(const char *path, topic_model **out, emo_error *error);
void topic_model_free(topic_model *saved);
DEFINE_AUTO(topic_model)

/* Sets the count and the rows' topics. A text's topic does not depend on the other texts. */
emo_status topic_model_apply(const topic_model *saved, const corpus *data,
                             const point_set *embeddings, bool assign_outliers,
                             const progress *listener, topic_set *set, emo_error *error);

/* Fills one empty ranking for each name. Merged topics share theirs by size. */
void topic_model_rank_words(const topic_model *saved, word_ranking *rankings);

#endif
