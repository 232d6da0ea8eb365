/* Setting a corpus's topics beside those of other corpora (Wegge, Topic Bias in Emotion
 * Classification, Tables 7 and 9). */
#ifndef EMO_STUDY_TOPICS_MATCH_H
#define EMO_STUDY_TOPICS_MATCH_H

#include <jansson.h>

#include "study/classifiers/embedder.h"

enum { TOPICS_RESULT_FORMAT = 1 };

/* The results in `folders`, which `topics` wrote and which are joined by commas; none for NULL. A
 * new array, in which each result also has its "folder". */
emo_status topic_results_load(const char *folders, json_t **out, emo_error *error);

/* A result as a row of Table 7. A new object: {corpus, topics, mean_size, size_deviation, names,
 * rows, outliers}. */
json_t *topic_overview_json(const json_t *result, const char *corpus_name);

/* Adds to `matches`, for each topic of `own`, the topic of `other` whose words are nearest to its
 * own: {topic, name, words, corpus, other_topic, other_name, other_words, similarity, matched}. */
emo_status topics_match(const json_t *own, const json_t *other, embedder *encoder,
                        const progress *listener, json_t *matches, emo_error *error);

#endif
