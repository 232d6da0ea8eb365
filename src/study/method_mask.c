/* Word masking (Wegge, Topic Bias in Emotion Classification, 3.3): the top words of every topic
 * become "..." in all texts, for training and for testing. */
#include "study/method_mask.h"

#include "text/mask.h"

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

static void record(const method_request *request, const GPtrArray *words,
                   const masked_texts *masked, method_setup *setup) {
    json_t *list = json_array(), *counts = json_array();
    for (guint i = 0; i < words->len; i++) {
        json_array_append_new(list, json_string(words->pdata[i]));
        json_array_append_new(counts, json_integer((json_int_t)masked->replacements[i]));
    }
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
    TRY(classifier_read(setup->material.model, (const char *const *)masked->texts, masked->count,
                        NULL, listener, &setup->own_inputs, error));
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
