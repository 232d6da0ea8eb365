/* Choosing HDBSCAN's settings for a corpus, which the thesis did by hand (section 3.2.1). */
#ifndef EMO_TOPICS_CHOOSE_H
#define EMO_TOPICS_CHOOSE_H

#include "topics/hdbscan.h"

/* What the user asked for; 0 leaves it to us. */
typedef struct topic_wish {
    int topics, min_size;
} topic_wish;

enum { LEAST_TOPIC_SIZE = 5 };

/* The rule whose clusters best meet the wish. It gives the wished number of clusters if any rule
 * does; else as few more as can be; else as many as can be. */
emo_status choose_rule(const hierarchy *tree, size_t point_count, topic_wish wish,
                       cluster_rule *chosen, emo_error *error);

#endif
