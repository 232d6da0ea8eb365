/* Giving a corpus its topics, found by us or named by the user, and the `topics` study. */
#ifndef EMO_STUDY_TOPICS_H
#define EMO_STUDY_TOPICS_H

#include "study/study.h"
#include "study/topics/topics_inputs.h"

/* The user's topics if the corpus has a topic column, else those that the options ask for. With too
 * few texts or no clusters the set is valid and has no topics: the caller says what that means for
 * its job. */
emo_status topics_of_corpus(const topic_request *request, const progress *listener, topic_set **out,
                            emo_error *error);

/* The same from inputs that serve several searches. */
emo_status topics_find(const topic_search *search, const progress *listener, topic_set **out,
                       emo_error *error);

study_fn study_topics;

#endif
