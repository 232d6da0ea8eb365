#include "study/topics/topics_match.h"

#include <math.h>

#include "store/json_file.h"
#include "study/manifest.h"
#include "topics/keywords.h"
#include "topics/vector.h"

/* Two topics match if each is the other's nearest, with at least this cosine. */
static const float LEAST_SIMILARITY = 0.5F;

emo_status topic_results_load(const char *folders, json_t **out, emo_error *error) {
    const bool whole = folders && g_file_test(folders, G_FILE_TEST_IS_DIR);
    g_auto(GStrv) paths = g_strsplit(folders ? folders : "", ",", whole ? 1 : -1);
    *out = json_array();
    for (char **path = paths; *path; path++) {
        json_auto_t *result = NULL;
        TRY(json_file_load_optional(*path, RUN_RESULT_FILE, &result, error));
        if (!json_array_size(json_object_get(result, "topics")))
            return FAIL(error, EMO_BAD_INPUT,
                        "--match: %s has no result.json with topics; write one with `emotopic "
                        "topics DATA -o %s`",
                        *path, *path);
        TRY(json_check_format(result, TOPICS_RESULT_FORMAT, *path, error));
        g_autofree char *name = g_utf8_make_valid(*path, -1);
        json_object_set_new(result, "folder", json_string(name));
        json_array_append(*out, result);
    }
    return EMO_OK;
}

json_t *topic_overview_json(const json_t *result, const char *corpus_name) {
    const json_t *topics = json_object_get(result, "topics");
    const size_t count = json_array_size(topics);
    json_t *names = json_array();
    double sum = 0, squares = 0;
    for (size_t id = 0; id < count; id++) {
        const json_t *own = json_array_get(topics, id);
        const double size = json_number_value(json_object_get(own, "size"));
        sum += size;
        squares += size * size;
        json_array_append(names, json_object_get(own, "name"));
    }
    const double mean = sum / (double)count;
    return json_pack("{ss sI so so so sI sI}", "corpus", corpus_name, "topics", (json_int_t)count,
                     "mean_size", json_float(mean), "size_deviation",
                     json_float(sqrt(fabs(squares / (double)count - mean * mean))), "names", names,
                     "rows", json_integer_value(json_object_get(result, "rows")), "outliers",
                     json_integer_value(json_object_get(result, "outliers")));
}

/* Words, unlike texts or their embeddings, are what every kind of topic has. */
static emo_status embed_topics(const json_t *topics, embedder *encoder, const progress *listener,
                               float **vectors, emo_error *error) {
    const int width = embedder_about(encoder)->width;
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func(g_free);
    for (size_t id = 0; id < json_array_size(topics); id++)
        g_ptr_array_add(lists, json_join(json_object_get(json_array_get(topics, id), "words"),
                                         TOPIC_WORDS, ", "));
    const embed_request request = {(const char *const *)lists->pdata, lists->len,
                                   .stage = "Embedding topics"};
    TRY(embedder_run(encoder, request, listener, vectors, NULL, error));
    for (size_t id = 0; id < lists->len; id++) {
        float *vector = *vectors + id * width;
        for (int i = 0; i < width && !*(char *)lists->pdata[id]; i++)
            vector[i] = 0; /* a topic without words is like no other */
        vector_normalise(vector, width);
    }
    return EMO_OK;
}

static size_t nearest(const point_set *among, const float *vector) {
    size_t best = 0;
    for (size_t i = 1; i < among->count; i++)
        if (vector_dot(point_at(among, i), vector, among->width) >
            vector_dot(point_at(among, best), vector, among->width))
            best = i;
    return best;
}

emo_status topics_match(const json_t *own, const json_t *other, embedder *encoder,
                        const progress *listener, json_t *matches, emo_error *error) {
    const json_t *our_topics = json_object_get(own, "topics");
    const json_t *their_topics = json_object_get(other, "topics");
    const int width = embedder_about(encoder)->width;
    AUTO_FREE float *our_vectors = NULL;
    AUTO_FREE float *their_vectors = NULL;
    if (!json_array_size(our_topics))
        return EMO_OK;
    TRY(embed_topics(our_topics, encoder, listener, &our_vectors, error));
    TRY(embed_topics(their_topics, encoder, listener, &their_vectors, error));
    const point_set ours = {json_array_size(our_topics), width, our_vectors};
    const point_set theirs = {json_array_size(their_topics), width, their_vectors};
    for (size_t id = 0; id < ours.count; id++) {
        const size_t partner = nearest(&theirs, point_at(&ours, id));
        const float cosine = vector_dot(point_at(&ours, id), point_at(&theirs, partner), width);
        const bool mutual = nearest(&ours, point_at(&theirs, partner)) == id;
        const json_t *a = json_array_get(our_topics, id),
                     *b = json_array_get(their_topics, partner);
        json_array_append_new(
            matches,
            json_pack("{sI ss sO ss sI ss sO? so sb}", "topic", (json_int_t)id, "name",
                      json_text_or(a, "name", ""), "words", json_object_get(a, "words"), "corpus",
                      json_text_or(other, "folder", ""), "other_topic", (json_int_t)partner,
                      "other_name", json_text_or(b, "name", ""), "other_words",
                      json_object_get(b, "words"), "similarity", json_float(100 * cosine),
                      "matched", mutual && cosine >= LEAST_SIMILARITY));
    }
    return EMO_OK;
}
