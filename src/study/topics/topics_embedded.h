/* The steps of finding topics that work on embeddings. */
#ifndef EMO_STUDY_TOPICS_EMBEDDED_H
#define EMO_STUDY_TOPICS_EMBEDDED_H

#include "study/topics/topics_inputs.h"

/* From one graph of neighbours: the clusters for TOPICS_EMBEDDING, and the map if it is wanted. */
emo_status topics_lay_out(const topic_search *search, const progress *listener, topic_set *set,
                          emo_error *error);

/* Each topic's words by c-TF-IDF; weighed by their own embeddings too, if we have the encoder. */
emo_status topics_rank_words(const topic_inputs *inputs, const topic_set *set,
                             const progress *listener, word_ranking *rankings, emo_error *error);

#endif
