/* The `topics` study: a corpus's topics, how good they are, and how they relate to others. */
#include <math.h>

#include "stats/clusters.h"
#include "store/json_value.h"
#include "study/manifest.h"
#include "study/topics/topics.h"
#include "study/topics/topics_match.h"
#include "study/topics/topics_output.h"
#include "study/topics/topics_scores.h"

static json_t *clustering_json(const topic_set *set) {
    const discovery *found = &set->clustering;
    if (!set->discovered || set->by_lda || set->saved[0])
        return json_null();
    return json_pack("{si si sI}", "min_topic_size", found->rule.min_size, "min_samples",
                     found->min_samples, "split_above", (json_int_t)found->rule.split_above);
}

static json_t *lda_json(const topic_set *set) {
    if (!set->lda)
        return json_null();
    return json_pack("{ss sI si sO}", "features", set->lda->words->rarities ? "tf-idf" : "counts",
                     "words", (json_int_t)set->lda->words->count, "topics",
                     set->lda->model ? set->lda->model->topics : 0, "search", set->lda_search);
}

static void free_set(gpointer set) {
    topic_set_free(set);
}

/* The agreement of each pair of seeds, the user's and those after it. */
static emo_status add_stability(topic_search search, const topic_set *first,
                                const progress *listener, json_t *object, emo_error *error) {
    const int seeds = search.inputs->options->stability;
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(free_set);
    json_auto_t *counts = json_pack("[I]", (json_int_t)first->count);
    double sum = 0, low = INFINITY, high = -INFINITY;
    search.map = false;
    for (int run = 1; run < seeds; run++) {
        topic_set *fresh = NULL;
        search.seed++;
        TRY(topics_find(&search, listener, &fresh, error));
        g_ptr_array_add(others, fresh);
        json_array_append_new(counts, json_integer((json_int_t)fresh->count));
        for (int earlier = 0; earlier < run; earlier++) {
            const topic_set *other = earlier ? others->pdata[earlier - 1] : first;
            cluster_scores scores;
            TRY(clusters_compare(other->row_topics, fresh->row_topics, search.inputs->data->rows,
                                 &scores, error));
            sum += scores.adjusted_rand;
            low = fmin(low, scores.adjusted_rand);
            high = fmax(high, scores.adjusted_rand);
        }
    }
    json_object_set_new(object, "stability",
                        json_pack("{si so so so sO}", "seeds", seeds, "adjusted_rand",
                                  json_float(2 * sum / (seeds * (seeds - 1))), "low",
                                  json_float(low), "high", json_float(high), "topics", counts));
    return EMO_OK;
}

/* Runs one search, and adds all that is said about its topics to `object`. */
static emo_status find_and_score(const topic_search *search, const progress *listener,
                                 json_t *object, topic_set **out, emo_error *error) {
    const corpus *data = search->inputs->data;
    TRY(topics_find(search, listener, out, error));
    const topic_set *set = *out;
    json_object_update_new(object, topic_set_origin_json(set));
    json_object_update_new(object, json_pack("{so so sI sf so sn}", "clustering",
                                             clustering_json(set), "lda", lda_json(set), "outliers",
                                             (json_int_t)set->outliers, "outlier_share",
                                             100.0 * (double)set->outliers / (double)data->rows,
                                             "topics", topic_set_json(set), "stability"));
    TRY(topic_scores_add(data, set->row_topics, set->quality, object, error));
    return search->inputs->options->stability ? add_stability(*search, set, listener, object, error)
                                              : EMO_OK;
}

static emo_status add_comparison(topic_search search, const progress *listener, json_t *result,
                                 emo_error *error) {
    const settings *options = search.inputs->options;
    const bool found = search.method == TOPICS_LDA || search.method == TOPICS_EMBEDDING;
    const bool wanted = found && (options->compare || follows_thesis(options));
    json_t *comparison = wanted ? json_object() : json_null();
    json_object_set_new(result, "comparison", comparison);
    AUTO(topic_set) set = NULL;
    search.method = search.method == TOPICS_LDA ? TOPICS_EMBEDDING : TOPICS_LDA;
    search.map = false;
    return wanted ? find_and_score(&search, listener, comparison, &set, error) : EMO_OK;
}

static emo_status add_others(const topic_inputs *inputs, const json_t *others,
                             const progress *listener, json_t *result, emo_error *error) {
    const settings *options = inputs->options;
    json_t *overview = json_pack("[o]", topic_overview_json(result, "."));
    json_t *matches = options->match ? json_array() : json_null();
    json_object_update_new(result, json_pack("{so so}", "overview", overview, "matches", matches));
    AUTO(embedder) opened = NULL;
    if (options->match && !inputs->embedder)
        TRY(embedder_open(options->encoder, options, listener, &opened, error));
    for (size_t i = 0; i < json_array_size(others); i++) {
        const json_t *other = json_array_get(others, i);
        json_array_append_new(
            overview,
            topic_overview_json(other, json_string_value(json_object_get(other, "folder"))));
        TRY(topics_match(result, other, opened ? opened : inputs->embedder, listener, matches,
                         error));
    }
    return EMO_OK;
}

static json_t *inputs_json(const topic_inputs *inputs) {
    const corpus *data = inputs->data;
    json_t *languages = json_array();
    for (int each = 0; each < LANGUAGE_COUNT; each++)
        if (inputs->languages.used[each])
            json_array_append_new(languages, json_string(LANGUAGES[each].name));
    if (inputs->languages.unlisted)
        json_array_append_new(languages, json_string("other"));
    return json_pack("{si ss sI sI sI sI si so so}", "format", TOPICS_RESULT_FORMAT, "version",
                     EMO_VERSION, "rows", (json_int_t)data->rows, "distinct_texts",
                     (json_int_t)data->text_count, "dropped", (json_int_t)data->dropped_count,
                     "truncated", (json_int_t)inputs->cut, "seed", inputs->options->seed, "encoder",
                     inputs->embedder ? embedder_json(inputs->embedder) : json_null(), "languages",
                     languages);
}

static emo_status check_corpus(const settings *options, const corpus *data, emo_error *error) {
    const topic_method method = topics_method(options);
    if ((method == TOPICS_EMBEDDING || method == TOPICS_LDA) && data->text_count < FEWEST_TEXTS)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: finding topics takes at least %d different texts, and works best from a "
                    "few hundred; it has %zu. Add texts, or name your own topics with --topic COL",
                    options->data, FEWEST_TEXTS, data->text_count);
    if (data->columns.gold && data->gold.count < 2)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: --gold needs at least two different topics, and column %s has %zu",
                    options->data, data->columns.gold, data->gold.count);
    return EMO_OK;
}

emo_status study_topics(const settings *options, const progress *listener, study_output *output,
                        emo_error *error) {
    json_auto_t *others = NULL;
    AUTO(corpus) data = NULL;
    AUTO(folder) place = NULL;
    AUTO(topic_inputs) inputs = NULL;
    AUTO(topic_set) set = NULL;
    TRY(topics_check_options(options, error));
    TRY(topic_results_load(options->match, &others, error));
    TRY(corpus_read(options->data, &options->reading, CORPUS_TEXTS, listener, &data, error));
    TRY(manifest_add_corpus(options, data, NULL, error));
    TRY(check_corpus(options, data, error));
    TRY(folder_claim(options->output, "topics", &place, error));
    TRY(topics_check_folder(place, options, error));

    const topic_request request = {.options = options, .data = data};
    TRY(topic_inputs_new(&request, listener, &inputs, error));
    const topic_search search = {.inputs = inputs,
                                 .method = inputs->method,
                                 .seed = (uint64_t)options->seed,
                                 .map = inputs->embeddings.values != NULL};
    json_object_update_new(output->result, inputs_json(inputs));
    TRY(find_and_score(&search, listener, output->result, &set, error));
    TRY(add_comparison(search, listener, output->result, error));
    TRY(add_others(inputs, others, listener, output->result, error));

    g_autoptr(GString) written = g_string_new(NULL);
    TRY(topics_save(place, inputs, set, output->result, written, error));
    topics_summarise(output->result, output->summary);
    g_string_append_printf(output->summary, "\nWrote to %s: %s\n", options->output, written->str);
    return EMO_OK;
}
