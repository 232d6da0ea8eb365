/* An entry holds a stored_set, the rows' topics in canonical order, the map if one was asked for,
 * and the topics as JSON. */
#include "study/topics/topics_planned.h"

#include <string.h>

#include "store/json_file.h"
#include "store/plan.h"
#include "study/topics/topics.h"

typedef struct stored_set {
    bool discovered, by_lda, feelings_unchecked;
    char saved[FINGERPRINT_LENGTH + 1];
    size_t outliers;
    topic_quality quality;
    discovery clustering;
} stored_set;

static void key_add_rows(key_builder *key, const corpus *data, bool labels) {
    for (size_t text = 0; text < data->text_count; text++)
        key_add_text(key, data->texts[text]);
    for (size_t id = 0; id < data->topics.count; id++)
        key_add_text(key, data->topics.names[id]);
    for (size_t i = 0; i < data->rows; i++) {
        const size_t row = (size_t)data->order[i];
        const int32_t ids[] = {data->text_ids[row], data->topics.ids ? data->topics.ids[row] : 0};
        key_add_array(key, ids, COUNT_OF(ids), sizeof *ids);
        if (labels)
            key_add_array(key, data->labels.values + row * data->labels.count, data->labels.count,
                          sizeof(float));
    }
}

static emo_status key_of(const topic_search *search, content_key *out, emo_error *error) {
    const topic_inputs *inputs = search->inputs;
    const settings *options = inputs->options;
    const int64_t choices[] = {
        search->method,           (int64_t)search->seed,  search->map,
        search->erase_labels,     options->topics,        options->min_topic_size,
        options->assign_outliers, follows_thesis(options)};
    const char *const files[] = {options->stop_words, options->emotion_words, options->topic_edits};
    key_builder key = key_begin("topics " EMO_VERSION);
    key_add_integer(&key, sizeof(stored_set));
    key_add_array(&key, choices, COUNT_OF(choices), sizeof *choices);
    key_add_text(&key, inputs->saved ? inputs->saved->fingerprint : NULL);
    key_add_rows(&key, inputs->data, search->erase_labels);
    if (inputs->embeddings.values)
        key_add_bulk(&key, inputs->embeddings.values,
                     inputs->embeddings.count * inputs->embeddings.width * sizeof(float));
    emo_status status = EMO_OK;
    for (size_t i = 0; status == EMO_OK && i < COUNT_OF(files); i++) {
        key_add_integer(&key, files[i] != NULL);
        status = files[i] ? key_add_file(&key, files[i], error) : EMO_OK;
    }
    *out = key_finish(&key);
    return status;
}

static size_t map_values(const topic_search *search) {
    return search->map ? 2 * search->inputs->data->text_count : 0;
}

static emo_status find_and_settle(const topic_search *search, const content_key *key,
                                  const progress *listener, GBytes **entry, emo_error *error) {
    const corpus *data = search->inputs->data;
    AUTO(topic_set) set = NULL;
    AUTO_FREE stored_set *stored = NULL;
    AUTO_FREE int32_t *row_topics = NULL;
    TRY(topics_find(search, listener, &set, error));
    TRY_ALLOC(stored, 1, error);
    stored->discovered = set->discovered;
    stored->by_lda = set->by_lda;
    stored->feelings_unchecked = set->feelings_unchecked;
    memcpy(stored->saved, set->saved, sizeof set->saved);
    stored->outliers = set->outliers;
    stored->quality = set->quality;
    stored->clustering = set->clustering;
    TRY_ALLOC(row_topics, data->rows, error);
    for (size_t i = 0; i < data->rows; i++)
        row_topics[i] = set->row_topics[data->order[i]];
    json_auto_t *topics = topic_set_json(set);
    AUTO_FREE char *text = json_dumps(topics, JSON_COMPACT);
    if (!text)
        return FAIL_MEMORY(error, "the topics");
    const plan_part parts[] = {{stored, sizeof *stored},
                               {row_topics, data->rows * sizeof *row_topics},
                               {set->map, map_values(search) * sizeof *set->map},
                               {text, strlen(text) + 1}};
    return plan_settle(search->inputs->options->plan, key, parts, COUNT_OF(parts), entry, error);
}

/* The checksum finds damage; this is for an entry that was made to match it. */
static emo_status refuse_entry(emo_error *error) {
    return FAIL(error, EMO_BAD_INPUT,
                "the stored topics do not fit the texts; delete the run's folder " PLAN_FOLDER "/");
}

static emo_status restore_topics(const char *text, topic_set *set, emo_error *error) {
    json_auto_t *topics = json_loads(text, 0, NULL);
    if (!topics)
        return FAIL_MEMORY(error, "the topics");
    TRY_ALLOC(set->topics, json_array_size(topics), error);
    set->count = json_array_size(topics);
    for (size_t id = 0; id < set->count; id++) {
        const json_t *about = json_array_get(topics, id), *words = json_object_get(about, "words");
        topic *own = &set->topics[id];
        own->name = g_strdup(json_text_or(about, "name", ""));
        own->size = (size_t)json_integer_value(json_object_get(about, "size"));
        own->names_feelings = json_is_true(json_object_get(about, "emotion_words"));
        for (size_t i = 0; i < TOPIC_WORDS && json_is_string(json_array_get(words, i)); i++)
            own->words[own->word_count++] = g_strdup(json_string_value(json_array_get(words, i)));
    }
    return EMO_OK;
}

static emo_status restore(const topic_search *search, GBytes *entry, topic_set *set,
                          emo_error *error) {
    const corpus *data = search->inputs->data;
    size_t bytes;
    const stored_set *stored = g_bytes_get_data(entry, &bytes);
    const size_t fixed =
        sizeof *stored + data->rows * sizeof(int32_t) + map_values(search) * sizeof(float);
    if (bytes <= fixed || ((const char *)stored)[bytes - 1] != '\0')
        return refuse_entry(error);
    const int32_t *row_topics = (const int32_t *)(stored + 1);
    const float *map = (const float *)(row_topics + data->rows);
    *set = (topic_set){.discovered = stored->discovered,
                       .by_lda = stored->by_lda,
                       .feelings_unchecked = stored->feelings_unchecked,
                       .outliers = stored->outliers,
                       .quality = stored->quality,
                       .clustering = stored->clustering};
    memcpy(set->saved, stored->saved, FINGERPRINT_LENGTH);
    TRY_ALLOC(set->row_topics, data->rows, error);
    for (size_t i = 0; i < data->rows; i++)
        set->row_topics[data->order[i]] = row_topics[i];
    if (search->map) {
        TRY_ALLOC(set->map, map_values(search), error);
        memcpy(set->map, map, map_values(search) * sizeof *map);
    }
    TRY(restore_topics((const char *)stored + fixed, set, error));
    for (size_t i = 0; i < data->rows; i++)
        if (row_topics[i] < OUTLIER || row_topics[i] >= (int64_t)set->count)
            return refuse_entry(error);
    return EMO_OK;
}

emo_status topics_find_planned(const topic_search *search, const progress *listener,
                               topic_set **out, emo_error *error) {
    content_key key;
    TRY(key_of(search, &key, error));
    g_autoptr(GBytes) entry = plan_read(search->inputs->options->plan, &key);
    if (!entry)
        TRY(find_and_settle(search, &key, listener, &entry, error));
    AUTO(topic_set) set = NULL;
    TRY_ALLOC(set, 1, error);
    TRY(restore(search, entry, set, error));
    *out = TAKE(set);
    return EMO_OK;
}
