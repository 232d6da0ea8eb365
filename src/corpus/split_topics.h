/* Splits in which no topic, group or text is in two parts. */
#ifndef EMO_CORPUS_SPLIT_TOPICS_H
#define EMO_CORPUS_SPLIT_TOPICS_H

#include "corpus/split.h"

typedef struct topic_split {
    const corpus *data;
    const int32_t *row_topics; /* for each row; those at -1 can only be in part 0 */
    size_t topics;
    const double *shares; /* [parts], which add up to 1 */
    size_t parts;
    const bool *tested; /* NULL, or [topics]: those that make up the last part */
} topic_split;

/* Sets `topic_parts`, with -1 for a topic without rows, and `row_parts`. A unit with rows in topics
 * of several parts stays in one of them, and its other rows get the part -1. */
emo_status split_by_topic(const topic_split *request, uint64_t seed, int32_t *topic_parts,
                          int32_t *row_parts, emo_error *error);

#endif
