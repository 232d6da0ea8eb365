#include "topics/discover.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "topics/adjust.h"
#include "topics/examples.h"
#include "topics/umap.h"
#include "topics/vector.h"

enum { LEAST_TIMES_SAMPLE = 5 };
/* On real corpora the two explain amounts within a quarter of each other. */
static const double CLEARLY_BETTER = 1.5;

/* Far below HDBSCAN's default, the least cluster size: UMAP has smoothed the density already, and
 * smoothing it again only makes outliers. */
static int choose_min_samples(size_t texts, topic_wish wish) {
    const int own = texts < 2000 ? 3 : 5;
    return wish.min_size && wish.min_size < own ? wish.min_size : own;
}

static emo_status cluster(const fuzzy_graph *graph, topic_wish wish, uint64_t seed,
                          const progress *listener, int32_t *topics, discovery *found,
                          emo_error *error) {
    const size_t count = graph->count;
    const umap_shape shape = UMAP_FOR_CLUSTERS;
    AUTO_FREE float *positions = NULL;
    AUTO(hierarchy) tree = NULL;
    TRY_ALLOC(positions, count * shape.width, error);
    TRY(umap_layout(graph, shape, seed, listener, positions, error));
    const point_set reduced = {count, shape.width, positions};
    found->min_samples = choose_min_samples(count, wish);
    TRY(hierarchy_new(&reduced, found->min_samples, listener, &tree, error));
    TRY(choose_rule(tree, count, wish, &found->rule, error));
    return hierarchy_clusters(tree, found->rule, topics, &found->count, error);
}

/* The part of the examples' sum of squares that lies between the topics. Outliers add nothing. */
static emo_status explained(const topic_examples *sample, const int32_t *topics, size_t count,
                            double *out, emo_error *error) {
    const int width = sample->width;
    AUTO_FREE float *sums = NULL; /* of all examples, then of each topic's */
    AUTO_FREE size_t *sizes = NULL;
    TRY_ALLOC(sums, (count + 1) * width, error);
    TRY_ALLOC(sizes, count + 1, error);
    for (size_t i = 0; i < sample->count; i++) {
        const size_t own = (size_t)topics[i] + 1;
        vector_add(sums, sample->vectors + i * width, width);
        if (topics[i] != OUTLIER)
            vector_add(sums + own * width, sample->vectors + i * width, width);
        sizes[own]++;
    }
    *out = 0;
    for (size_t own = 1; own <= count; own++)
        for (int i = 0; sizes[own] && i < width; i++)
            *out += (double)sizes[own] * pow(sums[own * width + i] / (double)sizes[own] -
                                                 sums[i] / (double)sample->count,
                                             2);
    return EMO_OK;
}

/* The texts that `order` lists first, with the topics that they have. */
static emo_status take_sample(const point_set *all, const int32_t *topics, const int32_t *order,
                              size_t count, topic_examples **out, emo_error *error) {
    TRY(topic_examples_new(count, all->width, out, error));
    for (size_t i = 0; i < count; i++) {
        float *vector = (*out)->vectors + i * all->width;
        memcpy(vector, point_at(all, (size_t)order[i]), all->width * sizeof *vector);
        vector_normalise(vector, all->width);
        (*out)->topics[i] = topics[order[i]];
    }
    return EMO_OK;
}

/* The texts of each topic with fewer than `least` become outliers. */
static emo_status drop_small(size_t least, int32_t *topics, size_t text_count, size_t *count,
                             emo_error *error) {
    AUTO_FREE size_t *sizes = NULL; /* the outliers first */
    AUTO_FREE int32_t *numbers = NULL;
    TRY_ALLOC(sizes, *count + 1, error);
    TRY_ALLOC(numbers, *count + 1, error);
    for (size_t text = 0; text < text_count; text++)
        sizes[topics[text] + 1]++;
    int32_t kept = 0;
    for (size_t own = 0; own <= *count; own++)
        numbers[own] = own && sizes[own] >= least ? kept++ : OUTLIER;
    for (size_t text = 0; text < text_count; text++)
        topics[text] = numbers[topics[text] + 1];
    *count = (size_t)kept;
    return EMO_OK;
}

/* A least size that the user gave counts the texts of the whole. */
static topic_wish wish_for_sample(const discovery_request *request) {
    const double share = (double)request->sample / (double)request->embeddings.count;
    return (topic_wish){request->wish.topics, (int)ceil(request->wish.min_size * share)};
}

/* Topics may also be wanted so small that the sample would not show them. */
static bool is_worth_a_sample(const discovery_request *request) {
    return request->sample && request->embeddings.count > LEAST_TIMES_SAMPLE * request->sample &&
           (!request->wish.min_size || wish_for_sample(request).min_size >= LEAST_TOPIC_SIZE);
}

/* Among very many texts a text's neighbours can be all but copies of it. The layout then falls into
 * thousands of specks, and its large clusters are few or arbitrary. In a sample the same number of
 * neighbours reaches across a subject. If its topics are clearly better, the other texts get them
 * as they would a saved model's. */
static emo_status try_sample(const discovery_request *request, const progress *listener,
                             int32_t *topics, discovery *found, emo_error *error) {
    const point_set *all = &request->embeddings;
    const size_t count = request->sample;
    AUTO_FREE int32_t *order = NULL;
    AUTO(topic_examples) sample = NULL;
    AUTO(fuzzy_graph) graph = NULL;
    TRY_ALLOC(order, all->count, error);
    for (size_t text = 0; text < all->count; text++)
        order[text] = (int32_t)text;
    rng random = rng_derive(request->seed, "topic sample", 0);
    rng_shuffle(&random, order, all->count);
    TRY(take_sample(all, topics, order, count, &sample, error));

    discovery coarse = *found;
    double by_whole, by_sample;
    TRY(explained(sample, sample->topics, found->count, &by_whole, error));
    TRY(fuzzy_graph_new(&(point_set){count, all->width, sample->vectors}, listener, &graph, error));
    TRY(cluster(graph, wish_for_sample(request), request->seed, listener, sample->topics, &coarse,
                error));
    TRY(explained(sample, sample->topics, coarse.count, &by_sample, error));
    if (by_sample <= CLEARLY_BETTER * by_whole ||
        coarse.count < MIN(found->count, (size_t)request->wish.topics))
        return EMO_OK;
    *found = coarse;
    found->sample = count;
    for (size_t i = 0; i < count; i++)
        topics[order[i]] = sample->topics[i];
    TRY(topic_examples_vote(sample, all, order + count, all->count - count, true, listener, topics,
                            error));
    return drop_small((size_t)request->wish.min_size, topics, all->count, &found->count, error);
}

emo_status topics_discover(const discovery_request *request, const progress *listener,
                           int32_t *topics, discovery *found, emo_error *error) {
    *found = (discovery){.recall = request->graph->recall};
    TRY(cluster(request->graph, request->wish, request->seed, listener, topics, found, error));
    if (is_worth_a_sample(request))
        TRY(try_sample(request, listener, topics, found, error));
    return topics_adjust(request, topics, &found->count, error);
}
