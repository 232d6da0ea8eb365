/* A corpus's topics by LDA, with a search for their number (Wegge, Topic Bias in Emotion
 * Classification, section 3.2.1). */
#ifndef EMO_STUDY_TOPICS_LDA_H
#define EMO_STUDY_TOPICS_LDA_H

#include "study/topics/topics_inputs.h"

/* Sets the count, the rows' topics, the model and the record of the search. */
emo_status topics_by_lda(const topic_search *search, const progress *listener, topic_set *set,
                         emo_error *error);

/* One ranking for each topic of the set. */
void lda_topics_rank_words(const lda_topics *lda, word_ranking *rankings);

#endif
