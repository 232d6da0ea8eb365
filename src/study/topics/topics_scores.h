/* A division into topics as the scores of a result. */
#ifndef EMO_STUDY_TOPICS_SCORES_H
#define EMO_STUDY_TOPICS_SCORES_H

#include "corpus/corpus.h"
#include "study/topics/topics_set.h"

/* Adds coherence, diversity and gold to `object`. Gold is null without such a column; it leaves out
 * the rows whose cell is empty, and takes the outliers as one topic. */
emo_status topic_scores_add(const corpus *data, const int32_t *row_topics, topic_quality quality,
                            json_t *object, emo_error *error);

#endif
