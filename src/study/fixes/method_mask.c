/* Word masking (Wegge, Topic Bias in Emotion Classification, 3.3): the top words of every topic
 * become "..." in all texts, for training and for testing. */
#include "study/fixes/method_mask.h"

#include "store/json_value.h"
#include "text/mask.h"
#include "text/words.h"

static int words_per_topic(const settings *options) {
    return options->mask_words ? options->mask_words : TOPIC_WORDS;
}

GPtrArray *mask_topic_words(const method_request *request, const partition *hidden) {
    const size_t most = (size_t)words_per_topic(request->options);
    GPtrArray *words = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t id = 0; id < hidden->classes; id++) {
        const topic *own = &request->topics->topics[id];
        const size_t count = partition_class(hidden, id).count ? MIN(own->word_count, most) : 0;
        for (size_t i = 0; i < count; i++)
            if (g_hash_table_add(seen, own->words[i]))
                g_ptr_array_add(words, own->words[i]);
    }
    return words;
}

GHashTable *count_words_in(const method_request *request, const method_setup *setup,
                           row_list rows) {
    GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) word = g_string_new(NULL);
    for (size_t i = 0; i < rows.count; i++) {
        word_scan scan = {.text = request->texts[setup->material.input_of[rows.rows[i]]]};
        while (word_next(&scan, word))
            g_hash_table_insert(counts, g_strdup(word->str),
                                GSIZE_TO_POINTER(count_of(counts, word->str) + 1));
    }
    return counts;
}

/* Embedding takes longer than all of a method's fits, so texts that are unchanged, or that no fit
 * reads, keep their vectors. */
static emo_status embed_changed(const method_request *request, const masked_texts *masked,
                                const progress *listener, method_setup *setup, emo_error *error) {
    const classifier *frozen = setup->material.model;
    const size_t width = (size_t)frozen->config.features;
    AUTO_FREE const char **texts = NULL;
    AUTO_FREE size_t *places = NULL;
    AUTO(classifier_inputs) fresh = NULL;
    TRY_ALLOC(texts, masked->changed, error);
    TRY_ALLOC(places, masked->changed, error);
    size_t count = 0;
    for (size_t text = 0; text < masked->count; text++)
        if ((!request->needed || request->needed[text]) &&
            !g_str_equal(masked->texts[text], request->texts[text])) {
            places[count] = text;
            texts[count++] = masked->texts[text];
        }
    if (count)
        TRY(classifier_read(frozen, texts, count, NULL, listener, &fresh, error));
    TRY(classifier_read_features(frozen, setup->material.inputs->features, masked->count,
                                 &setup->own_inputs, error));
    for (size_t i = 0; i < count; i++)
        memcpy(setup->own_inputs->features + places[i] * width, fresh->features + i * width,
               width * sizeof(float));
    return EMO_OK;
}

static void record(const method_request *request, const GPtrArray *words,
                   const masked_texts *masked, method_setup *setup) {
    json_t *list = json_strings((char **)words->pdata, words->len), *counts = json_array();
    for (guint i = 0; i < words->len; i++)
        json_array_append_new(counts, json_integer((json_int_t)masked->replacements[i]));
    json_int_t rows = 0;
    for (size_t row = 0; row < setup->material.rows; row++) {
        const int32_t text = setup->material.input_of[row];
        rows += !g_str_equal(masked->texts[text], request->texts[text]);
    }
    json_object_update_new(setup->facts, json_pack("{so so sI}", "masked_words", list,
                                                   "masked_counts", counts, "masked_rows", rows));
}

emo_status mask_material(const method_request *request, const GPtrArray *words,
                         const progress *listener, method_setup *setup, emo_error *error) {
    AUTO(masked_texts) masked = NULL;
    TRY(mask_words(request->texts, setup->material.inputs->count, (const char *const *)words->pdata,
                   words->len, &masked, error));
    json_object_set_new(setup->facts, "words_per_topic",
                        json_integer(words_per_topic(request->options)));
    record(request, words, masked, setup);
    if (setup->material.inputs->features)
        TRY(embed_changed(request, masked, listener, setup, error));
    else
        TRY(classifier_read(setup->material.model, (const char *const *)masked->texts,
                            masked->count, NULL, listener, &setup->own_inputs, error));
    setup->material.inputs = setup->own_inputs;
    return EMO_OK;
}

static emo_status prepare(const method_request *request, const partition *hidden,
                          const progress *listener, method_setup *setup, emo_error *error) {
    g_autoptr(GPtrArray) words = mask_topic_words(request, hidden);
    return mask_material(request, words, listener, setup, error);
}

const method METHOD_MASK = {
    .name = "mask",
    .title = "masking topic words",
    .description = "The topics' top words are replaced by \"...\" in training and in testing.",
    .prepare = prepare};
