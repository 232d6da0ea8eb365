#include "study/topics/topics_embedded.h"

#include <math.h>
#include <string.h>

#include "topics/leace.h"
#include "topics/twins.h"
#include "topics/umap.h"

/* Of approximate neighbours. Less is worth a note. */
static const double LEAST_RECALL = 0.95;

/* A point's concept is the mean of its rows' labels. */
static emo_status erase_labels(const corpus *data, distinct_points *points, emo_error *error) {
    const size_t labels = data->labels.count;
    AUTO_FREE float *means = NULL;
    AUTO_FREE size_t *copies = NULL;
    TRY_ALLOC(means, points->count * labels, error);
    TRY_ALLOC(copies, points->count, error);
    for (size_t i = 0; i < data->rows; i++) {
        const size_t row = data->order[i], point = points->of_text[data->text_ids[row]];
        const float seen = (float)++copies[point];
        float *mean = means + point * labels;
        for (size_t label = 0; label < labels; label++)
            mean[label] += (data->labels.values[row * labels + label] - mean[label]) / seen;
    }
    const point_set before = distinct_points_view(points);
    return leace_erase(&before, &(point_set){points->count, (int)labels, means}, points->values,
                       error);
}

static emo_status discover(const topic_search *search, const distinct_points *points,
                           const fuzzy_graph *graph, const progress *listener, topic_set *set,
                           emo_error *error) {
    const settings *options = search->inputs->options;
    const corpus *data = search->inputs->data;
    const discovery_request wanted = {.embeddings = distinct_points_view(points),
                                      .graph = graph,
                                      .wish = {options->topics, options->min_topic_size},
                                      .assign_outliers = options->assign_outliers,
                                      .seed = search->seed,
                                      .sample = COARSE_SAMPLE};
    AUTO_FREE int32_t *point_topics = NULL;
    TRY_ALLOC(point_topics, points->count, error);
    TRY(topics_discover(&wanted, listener, point_topics, &set->clustering, error));
    set->count = set->clustering.count;
    if (set->count < (size_t)options->topics && !search->erase_labels)
        progress_note(listener,
                      "Found %zu topics, not %d: the texts form no more clusters of %d or more. "
                      "A smaller --min-topic-size may give more.",
                      set->count, options->topics,
                      options->min_topic_size ? options->min_topic_size : LEAST_TOPIC_SIZE);
    if (set->clustering.sample && !search->erase_labels)
        progress_note(listener,
                      "The %zu texts together form poor clusters, so the topics are those of a "
                      "random %zu, and the other texts take their neighbours'.",
                      points->count, set->clustering.sample);
    if (graph->recall < LEAST_RECALL && !search->erase_labels)
        progress_note(listener,
                      "The embeddings have so little structure that the search found only %.0f%% "
                      "of their nearest neighbours, and the topics may be less sharp",
                      100 * graph->recall);
    for (size_t row = 0; row < data->rows; row++)
        set->row_topics[row] = point_topics[points->of_text[data->text_ids[row]]];
    return topic_set_number_by_size(set, data->rows, NULL, error);
}

/* Both axes get one scale, so that distances keep their meaning. */
static void fit_to_unit_square(float *map, size_t count) {
    float low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < 2 * count; i++) {
        low[i % 2] = fminf(low[i % 2], map[i]);
        high[i % 2] = fmaxf(high[i % 2], map[i]);
    }
    const float extent = fmaxf(fmaxf(high[0] - low[0], high[1] - low[1]), 1e-6F);
    for (size_t i = 0; i < 2 * count; i++)
        map[i] = CLAMP(0.5F + (map[i] - (low[i % 2] + high[i % 2]) / 2) / extent, 0, 1);
}

/* A single point has no graph. */
static emo_status draw_map(const topic_search *search, const distinct_points *points,
                           const fuzzy_graph *graph, const progress *listener, topic_set *set,
                           emo_error *error) {
    const uint64_t seed = search->seed;
    AUTO_FREE float *places = NULL;
    TRY_ALLOC(places, 2 * points->count, error);
    TRY_ALLOC(set->map, 2 * search->inputs->data->text_count, error);
    if (graph)
        TRY(umap_layout(graph, UMAP_FOR_MAP, seed, listener, places, error));
    fit_to_unit_square(places, points->count);
    for (size_t text = 0; text < search->inputs->data->text_count; text++)
        memcpy(set->map + 2 * text, places + 2 * (size_t)points->of_text[text], 2 * sizeof *places);
    return EMO_OK;
}

emo_status topics_lay_out(const topic_search *search, const progress *listener, topic_set *set,
                          emo_error *error) {
    AUTO(distinct_points) points = NULL;
    AUTO(fuzzy_graph) graph = NULL;
    TRY(distinct_points_new(&search->inputs->embeddings, &points, error));
    const bool clusters = search->method == TOPICS_EMBEDDING && points->count >= FEWEST_TEXTS;
    if (clusters && search->erase_labels)
        TRY(erase_labels(search->inputs->data, points, error));
    const point_set view = distinct_points_view(points);
    if (clusters || (search->map && points->count > 1))
        TRY(fuzzy_graph_new(&view, listener, &graph, error));
    if (clusters)
        TRY(discover(search, points, graph, listener, set, error));
    return search->map ? draw_map(search, points, graph, listener, set, error) : EMO_OK;
}

typedef struct word_source {
    embedder *encoder;
    const progress *listener;
} word_source;

static emo_status embed_words(void *user, const char *const *words, size_t count, float **vectors,
                              emo_error *error) {
    const word_source *source = user;
    const embed_request request = {
        .texts = words, .count = count, .stage = "Embedding topic words"};
    return embedder_run(source->encoder, request, source->listener, vectors, NULL, error);
}

emo_status topics_rank_words(const topic_inputs *inputs, const topic_set *set,
                             const progress *listener, word_ranking *rankings, emo_error *error) {
    const corpus *data = inputs->data;
    AUTO(membership) members = NULL;
    TRY(membership_new(set->row_topics, data->text_ids, data->rows, set->count, &members, error));
    TRY(ctfidf_rank(inputs->bags, members, rankings, error));
    if (!inputs->embedder)
        return EMO_OK;
    word_source source = {inputs->embedder, listener};
    return keywords_refine(rankings, members, &inputs->embeddings,
                           (word_embedder){embed_words, &source}, error);
}
