#include "study/topics.h"

#include <math.h>
#include <string.h>

#include "topics/leace.h"
#include "topics/umap.h"

/* Erasure works on distinct texts: a text's concept is the mean of its rows' labels. */
static emo_status erase_labels(const topic_request *request, float **out, emo_error *error) {
    const corpus *data = request->data;
    const size_t labels = data->labels.count;
    AUTO_FREE float *means = NULL;
    AUTO_FREE size_t *copies = NULL;
    AUTO_FREE float *erased = NULL;
    TRY_ALLOC(means, data->text_count * labels, error);
    TRY_ALLOC(copies, data->text_count, error);
    TRY_ALLOC(erased, data->text_count * request->embeddings.width, error);
    for (size_t i = 0; i < data->rows; i++) {
        const size_t row = data->order[i], text = data->text_ids[row];
        const float seen = (float)++copies[text];
        float *mean = means + text * labels;
        for (size_t label = 0; label < labels; label++)
            mean[label] += (data->labels.values[row * labels + label] - mean[label]) / seen;
    }
    const point_set concepts = {data->text_count, (int)labels, means};
    TRY(leace_erase(&request->embeddings, &concepts, erased, error));
    *out = TAKE(erased);
    return EMO_OK;
}

typedef struct ranked_topic {
    size_t rows;
    int32_t id;
} ranked_topic;

static int compare_ranked(const void *first, const void *second) {
    const ranked_topic *a = first, *b = second;
    return a->rows != b->rows ? (a->rows < b->rows) - (a->rows > b->rows) : a->id - b->id;
}

/* Gives every row its text's topic, with the topics numbered from the largest down. */
static emo_status spread_to_rows(const corpus *data, const int32_t *text_topics, topic_set *set,
                                 emo_error *error) {
    AUTO_FREE ranked_topic *ranked = NULL;
    AUTO_FREE int32_t *ranks = NULL;
    TRY_ALLOC(ranked, set->count, error);
    TRY_ALLOC(ranks, set->count, error);
    for (size_t row = 0; row < data->rows; row++) {
        const int32_t id = text_topics[data->text_ids[row]];
        if (id != OUTLIER)
            ranked[id] = (ranked_topic){ranked[id].rows + 1, id};
    }
    qsort(ranked, set->count, sizeof *ranked, compare_ranked);
    for (size_t rank = 0; rank < set->count; rank++)
        ranks[ranked[rank].id] = (int32_t)rank;
    for (size_t row = 0; row < data->rows; row++) {
        const int32_t id = text_topics[data->text_ids[row]];
        set->row_topics[row] = id == OUTLIER ? OUTLIER : ranks[id];
    }
    return EMO_OK;
}

static emo_status discover(const topic_request *request, const point_set *points,
                           const fuzzy_graph *graph, const progress *listener, topic_set *set,
                           emo_error *error) {
    const settings *options = request->options;
    const discovery_request wanted = {.embeddings = *points,
                                      .graph = graph,
                                      .wish = {options->topics, options->min_topic_size},
                                      .assign_outliers = options->assign_outliers,
                                      .seed = (uint64_t)options->seed};
    AUTO_FREE int32_t *text_topics = NULL;
    TRY_ALLOC(text_topics, points->count, error);
    TRY(topics_discover(&wanted, listener, text_topics, &set->clustering, error));
    set->count = set->clustering.count;
    if (set->count < (size_t)options->topics && !request->erase_labels)
        progress_note(listener, "found %zu topics, not %d: try a smaller --min-topic-size",
                      set->count, options->topics);
    return spread_to_rows(request->data, text_topics, set, error);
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

/* The steps that work on the graph of neighbours: finding topics, and drawing the map. */
static emo_status lay_out(const topic_request *request, const progress *listener, topic_set *set,
                          emo_error *error) {
    const size_t texts = request->data->text_count;
    const bool clusters = set->discovered && texts >= FEWEST_TEXTS;
    point_set points = request->embeddings;
    AUTO_FREE float *erased = NULL;
    AUTO(fuzzy_graph) graph = NULL;
    if (clusters && request->erase_labels) {
        TRY(erase_labels(request, &erased, error));
        points.values = erased;
    }
    if (clusters || (request->map && texts > 1))
        TRY(fuzzy_graph_new(&points, listener, &graph, error));
    if (clusters)
        TRY(discover(request, &points, graph, listener, set, error));
    if (!request->map)
        return EMO_OK;
    TRY_ALLOC(set->map, 2 * texts, error);
    if (graph)
        TRY(umap_layout(graph, UMAP_FOR_MAP, (uint64_t)request->options->seed, listener, set->map,
                        error));
    fit_to_unit_square(set->map, texts);
    return EMO_OK;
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

static emo_status describe(const topic_request *request, const word_set *stop_words,
                           const word_set *emotion_words, const progress *listener, topic_set *set,
                           emo_error *error) {
    const corpus *data = request->data;
    AUTO(membership) members = NULL;
    AUTO(topic_words) words = NULL;
    word_source source = {request->embedder, listener};
    TRY(membership_new(set->row_topics, data->text_ids, data->rows, set->count, &members, error));
    TRY(ctfidf_rank(data->texts, data->text_count, members, stop_words, &words, error));
    TRY(keywords_refine(words, members, &request->embeddings, (word_embedder){embed_words, &source},
                        error));
    for (size_t id = 0; id < set->count; id++) {
        const word_ranking *ranking = &words->rankings[id];
        topic *own = &set->topics[id];
        for (; own->word_count < (size_t)ranking->count; own->word_count++)
            own->words[own->word_count] = g_strdup(ranking->words[own->word_count].word);
        own->names_feelings = set->discovered && keywords_name_feelings(ranking, emotion_words);
        own->name = set->discovered ? keywords_name(ranking) : g_strdup(data->topics.names[id]);
        if (!own->name)
            own->name = g_strdup_printf("topic %zu", id);
    }
    return EMO_OK;
}

emo_status topics_check_options(const settings *options, emo_error *error) {
    if (options->reading.topic &&
        (options->topics || options->min_topic_size || options->assign_outliers))
        return FAIL(error, EMO_BAD_INPUT,
                    "--topic takes your own topics, while --topics, --min-topic-size and "
                    "--assign-outliers steer those that we find: leave out one or the other");
    return EMO_OK;
}

emo_status topics_of_corpus(const topic_request *request, const progress *listener, topic_set **out,
                            emo_error *error) {
    const corpus *data = request->data;
    AUTO(topic_set) set = NULL;
    AUTO(word_set) stop_words = NULL;
    AUTO(word_set) emotion_words = NULL;
    TRY(topics_check_options(request->options, error));
    TRY(stop_words_load(request->options->stop_words, &stop_words, error));
    TRY(emotion_words_load(request->options->emotion_words, &emotion_words, error));
    TRY_ALLOC(set, 1, error);
    TRY_ALLOC(set->row_topics, data->rows, error);
    set->discovered = !data->topics.ids;
    set->count = data->topics.count;
    for (size_t row = 0; row < data->rows; row++)
        set->row_topics[row] = set->discovered ? OUTLIER : data->topics.ids[row];
    TRY(lay_out(request, listener, set, error));

    TRY_ALLOC(set->topics, set->count, error);
    for (size_t row = 0; row < data->rows; row++)
        if (set->row_topics[row] == OUTLIER)
            set->outliers++;
        else
            set->topics[set->row_topics[row]].size++;
    TRY(describe(request, stop_words, emotion_words, listener, set, error));
    *out = TAKE(set);
    return EMO_OK;
}

void topic_set_free(topic_set *set) {
    if (!set)
        return;
    for (size_t id = 0; set->topics && id < set->count; id++) {
        g_free(set->topics[id].name);
        for (size_t i = 0; i < set->topics[id].word_count; i++)
            g_free(set->topics[id].words[i]);
    }
    free(set->topics);
    free(set->row_topics);
    free(set->map);
    free(set);
}

json_t *topic_set_json(const topic_set *set) {
    json_t *list = json_array();
    for (size_t id = 0; id < set->count; id++) {
        const topic *own = &set->topics[id];
        json_t *words = json_array();
        for (size_t i = 0; i < own->word_count; i++)
            json_array_append_new(words, json_string(own->words[i]));
        json_array_append_new(list, json_pack("{sI ss sI so sb}", "id", (json_int_t)id, "name",
                                              own->name, "size", (json_int_t)own->size, "words",
                                              words, "emotion_words", own->names_feelings));
    }
    return list;
}
