#include "study/topics.h"

#include <math.h>
#include <string.h>

#include "topics/leace.h"
#include "topics/twins.h"
#include "topics/umap.h"

/* A point's concept is the mean of its rows' labels. */
static emo_status erase_labels(const corpus *data, distinct_points *points, emo_error *error) {
    const size_t labels = data->labels.count;
    AUTO_FREE float *means = NULL;
    AUTO_FREE size_t *copies = NULL;
    AUTO_FREE float *erased = NULL;
    TRY_ALLOC(means, points->count * labels, error);
    TRY_ALLOC(copies, points->count, error);
    TRY_ALLOC(erased, points->count * points->width, error);
    for (size_t i = 0; i < data->rows; i++) {
        const size_t row = data->order[i], point = points->of_text[data->text_ids[row]];
        const float seen = (float)++copies[point];
        float *mean = means + point * labels;
        for (size_t label = 0; label < labels; label++)
            mean[label] += (data->labels.values[row * labels + label] - mean[label]) / seen;
    }
    const point_set before = distinct_points_view(points);
    TRY(leace_erase(&before, &(point_set){points->count, (int)labels, means}, erased, error));
    free(points->values);
    points->values = TAKE(erased);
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

static emo_status number_by_size(topic_set *set, size_t rows, emo_error *error) {
    AUTO_FREE ranked_topic *ranked = NULL;
    AUTO_FREE int32_t *ranks = NULL;
    TRY_ALLOC(ranked, set->count, error);
    TRY_ALLOC(ranks, set->count, error);
    for (size_t row = 0; row < rows; row++) {
        const int32_t id = set->row_topics[row];
        if (id != OUTLIER)
            ranked[id] = (ranked_topic){ranked[id].rows + 1, id};
    }
    qsort(ranked, set->count, sizeof *ranked, compare_ranked);
    for (size_t rank = 0; rank < set->count; rank++)
        ranks[ranked[rank].id] = (int32_t)rank;
    for (size_t row = 0; row < rows; row++)
        if (set->row_topics[row] != OUTLIER)
            set->row_topics[row] = ranks[set->row_topics[row]];
    return EMO_OK;
}

static emo_status discover(const topic_request *request, const distinct_points *points,
                           const fuzzy_graph *graph, const progress *listener, topic_set *set,
                           emo_error *error) {
    const settings *options = request->options;
    const corpus *data = request->data;
    const discovery_request wanted = {.embeddings = distinct_points_view(points),
                                      .graph = graph,
                                      .wish = {options->topics, options->min_topic_size},
                                      .assign_outliers = options->assign_outliers,
                                      .seed = (uint64_t)options->seed};
    AUTO_FREE int32_t *point_topics = NULL;
    TRY_ALLOC(point_topics, points->count, error);
    TRY(topics_discover(&wanted, listener, point_topics, &set->clustering, error));
    set->count = set->clustering.count;
    if (set->count < (size_t)options->topics && !request->erase_labels)
        progress_note(listener,
                      "Found %zu topics, not %d: the texts form no more clusters of %d or more. "
                      "A smaller --min-topic-size may give more.",
                      set->count, options->topics,
                      options->min_topic_size ? options->min_topic_size : LEAST_TOPIC_SIZE);
    for (size_t row = 0; row < data->rows; row++)
        set->row_topics[row] = point_topics[points->of_text[data->text_ids[row]]];
    return number_by_size(set, data->rows, error);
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
static emo_status draw_map(const topic_request *request, const distinct_points *points,
                           const fuzzy_graph *graph, const progress *listener, topic_set *set,
                           emo_error *error) {
    const uint64_t seed = (uint64_t)request->options->seed;
    AUTO_FREE float *places = NULL;
    TRY_ALLOC(places, 2 * points->count, error);
    TRY_ALLOC(set->map, 2 * request->data->text_count, error);
    if (graph)
        TRY(umap_layout(graph, UMAP_FOR_MAP, seed, listener, places, error));
    fit_to_unit_square(places, points->count);
    for (size_t text = 0; text < request->data->text_count; text++)
        memcpy(set->map + 2 * text, places + 2 * (size_t)points->of_text[text], 2 * sizeof *places);
    return EMO_OK;
}

/* The steps that work on the graph of neighbours: finding topics, and drawing the map. */
static emo_status lay_out(const topic_request *request, const progress *listener, topic_set *set,
                          emo_error *error) {
    AUTO(distinct_points) points = NULL;
    AUTO(fuzzy_graph) graph = NULL;
    TRY(distinct_points_new(&request->embeddings, &points, error));
    const bool clusters = set->discovered && points->count >= FEWEST_TEXTS;
    if (clusters && request->erase_labels)
        TRY(erase_labels(request->data, points, error));
    const point_set view = distinct_points_view(points);
    if (clusters || (request->map && points->count > 1))
        TRY(fuzzy_graph_new(&view, listener, &graph, error));
    if (clusters)
        TRY(discover(request, points, graph, listener, set, error));
    return request->map ? draw_map(request, points, graph, listener, set, error) : EMO_OK;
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

/* Names head a report's rows and columns, so no two are the same. */
static char *new_name(const word_ranking *ranking, size_t id, GHashTable *taken) {
    g_autofree char *words = keywords_name(ranking);
    char *name = !words                                ? g_strdup_printf("topic %zu", id)
                 : g_hash_table_contains(taken, words) ? g_strdup_printf("%s (%zu)", words, id)
                                                       : g_strdup(words);
    g_hash_table_add(taken, name);
    return name;
}

static emo_status describe(const topic_request *request, const word_set *stop_words,
                           const word_set *emotion_words, const progress *listener, topic_set *set,
                           emo_error *error) {
    const corpus *data = request->data;
    AUTO(membership) members = NULL;
    AUTO(topic_words) words = NULL;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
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
        own->name =
            set->discovered ? new_name(ranking, id, names) : g_strdup(data->topics.names[id]);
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
