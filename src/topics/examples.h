/* Giving new texts the topics of the nearest texts whose topics are known. */
#ifndef EMO_TOPICS_EXAMPLES_H
#define EMO_TOPICS_EXAMPLES_H

#include <stdint.h>

#include "base/memory.h"
#include "base/progress.h"
#include "topics/topics.h"

typedef struct topic_examples {
    size_t count;
    int width;
    float *vectors;  /* [count, width], of length 1 */
    int32_t *topics; /* outliers are among them, and mark the space between the topics */
} topic_examples;

emo_status topic_examples_new(size_t count, int width, topic_examples **out, emo_error *error);
void topic_examples_free(topic_examples *examples);
DEFINE_AUTO(topic_examples)

/* Keeps all of a small corpus, and of a large one the same share of each topic. */
emo_status topic_examples_sample(const point_set *embeddings, const int32_t *topics,
                                 size_t topic_count, topic_examples **out, emo_error *error);

/* Sets topics[i] for each i among `wanted`, by a vote of its nearest examples. Unless
 * `outliers_vote`, every text gets a topic if there is one. */
emo_status topic_examples_vote(const topic_examples *examples, const point_set *embeddings,
                               const int32_t *wanted, size_t wanted_count, bool outliers_vote,
                               const progress *listener, int32_t *topics, emo_error *error);

#endif
