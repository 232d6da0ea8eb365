#include "study/topics/topics.h"

#include "study/topics/topics_embedded.h"
#include "study/topics/topics_lda.h"
#include "study/topics/topics_planned.h"

/* Names head a report's rows and columns, so no two are the same. */
static char *new_name(const word_ranking *ranking, size_t id, GHashTable *taken) {
    g_autofree char *words = keywords_name(ranking);
    char *name = !words                                ? g_strdup_printf("topic %zu", id)
                 : g_hash_table_contains(taken, words) ? g_strdup_printf("%s (%zu)", words, id)
                                                       : g_strdup(words);
    g_hash_table_add(taken, name);
    return name;
}

static emo_status describe(const topic_search *search, const progress *listener, topic_set *set,
                           emo_error *error) {
    const topic_inputs *inputs = search->inputs;
    AUTO_FREE word_ranking *rankings = NULL;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    TRY_ALLOC(rankings, set->count, error);
    if (search->method == TOPICS_SAVED)
        topic_model_rank_words(inputs->saved, rankings);
    else if (search->method == TOPICS_LDA)
        lda_topics_rank_words(set->lda, rankings);
    else
        TRY(topics_rank_words(inputs, set, listener, rankings, error));
    set->feelings_unchecked =
        set->discovered && !inputs->languages.mainly_english && !inputs->options->emotion_words;
    for (size_t id = 0; id < set->count; id++) {
        word_ranking *ranking = &rankings[id];
        topic *own = &set->topics[id];
        ranking->count = MIN(ranking->count, TOPIC_WORDS);
        for (; own->word_count < (size_t)ranking->count; own->word_count++)
            own->words[own->word_count] = g_strdup(ranking->words[own->word_count].word);
        own->names_feelings =
            set->discovered && keywords_name_feelings(ranking, inputs->emotion_words);
        own->name = !set->discovered                 ? g_strdup(inputs->data->topics.names[id])
                    : search->method == TOPICS_SAVED ? g_strdup(inputs->saved->names->pdata[id])
                                                     : new_name(ranking, id, names);
    }
    return quality_measure(inputs->bags, rankings, set->count, &set->quality, error);
}

static emo_status assign(const topic_search *search, const progress *listener, topic_set *set,
                         emo_error *error) {
    const topic_inputs *inputs = search->inputs;
    const corpus *data = inputs->data;
    set->discovered = search->method != TOPICS_GIVEN;
    set->count = data->topics.count;
    for (size_t row = 0; row < data->rows; row++)
        set->row_topics[row] = set->discovered ? OUTLIER : data->topics.ids[row];
    if (search->method == TOPICS_SAVED)
        TRY(topic_model_apply(inputs->saved, data, &inputs->embeddings,
                              inputs->options->assign_outliers, listener, set, error));
    if (search->method == TOPICS_LDA)
        TRY(topics_by_lda(search, listener, set, error));
    if (search->method == TOPICS_EMBEDDING || search->map)
        TRY(topics_lay_out(search, listener, set, error));
    return EMO_OK;
}

emo_status topics_find(const topic_search *search, const progress *listener, topic_set **out,
                       emo_error *error) {
    const size_t rows = search->inputs->data->rows;
    AUTO(topic_set) set = NULL;
    TRY_ALLOC(set, 1, error);
    TRY_ALLOC(set->row_topics, rows, error);
    TRY(assign(search, listener, set, error));
    TRY_ALLOC(set->topics, set->count, error);
    for (size_t row = 0; row < rows; row++)
        if (set->row_topics[row] == OUTLIER)
            set->outliers++;
        else
            set->topics[set->row_topics[row]].size++;
    TRY(describe(search, listener, set, error));
    *out = TAKE(set);
    return EMO_OK;
}

emo_status topics_of_corpus(const topic_request *request, const progress *listener, topic_set **out,
                            emo_error *error) {
    AUTO(topic_inputs) inputs = NULL;
    TRY(topic_inputs_new(request, listener, &inputs, error));
    const topic_search search = {.inputs = inputs,
                                 .method = inputs->method,
                                 .seed = (uint64_t)request->options->seed,
                                 .map = request->map,
                                 .erase_labels = request->erase_labels};
    return (request->options->plan ? topics_find_planned : topics_find)(&search, listener, out,
                                                                        error);
}
