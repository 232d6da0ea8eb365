/* Which texts each topic has. A text may be in none, or, by the user's word, in several. */
#ifndef EMO_TOPICS_MEMBERSHIP_H
#define EMO_TOPICS_MEMBERSHIP_H

#include <stdint.h>

#include "base/memory.h"
#include "topics/topics.h"

/* Topic t has texts[starts[t]] up to texts[starts[t + 1]]: rising, and each once. */
typedef struct membership {
    size_t topic_count;
    size_t *starts;
    int32_t *texts;
} membership;

/* Text texts[i], or text i if `texts` is NULL, is in topic topics[i] unless that is OUTLIER. */
emo_status membership_new(const int32_t *topics, const int32_t *texts, size_t count,
                          size_t topic_count, membership **out, emo_error *error);

void membership_free(membership *members);
DEFINE_AUTO(membership)

/* Sets `sum` to that of the topic's embeddings. Its direction is the topic's embedding. */
void membership_sum(const membership *members, size_t topic, const point_set *embeddings,
                    float *sum);

#endif
