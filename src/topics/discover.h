/* Embeddings to topics: UMAP to 5 dimensions, then HDBSCAN (Wegge, Topic Bias in Emotion
 * Classification, section 3.2). */
#ifndef EMO_TOPICS_DISCOVER_H
#define EMO_TOPICS_DISCOVER_H

#include "topics/choose.h"
#include "topics/graph.h"

/* Two topics of the least size. Fewer texts have no topics. */
enum { FEWEST_TEXTS = 2 * LEAST_TOPIC_SIZE };
/* The size of the corpora that choose.h's rule was shaped on. */
enum { COARSE_SAMPLE = 10000 };

typedef struct discovery_request {
    point_set embeddings; /* of at least FEWEST_TEXTS distinct texts */
    const fuzzy_graph *graph;
    topic_wish wish;
    bool assign_outliers; /* each to the topic whose embedding is nearest */
    uint64_t seed;
    size_t sample; /* so many of a far larger set are clustered too; 0: none */
} discovery_request;

typedef struct discovery {
    size_t count; /* of topics; may be 0, or fewer than wished */
    int min_samples;
    cluster_rule rule;
    size_t sample; /* the texts that those settings are for, unless they are all; else 0 */
    double recall; /* of the graph's neighbours */
} discovery;

/* Fills `topics`, one for each text. */
emo_status topics_discover(const discovery_request *request, const progress *listener,
                           int32_t *topics, discovery *found, emo_error *error);

#endif
