/* Word masking (Wegge, Topic Bias in Emotion Classification, 3.3): the top words of every topic
 * become "..." in all texts, for training and for testing. */
#include "study/method.h"
#include "text/mask.h"

static GPtrArray *words_of_topics(const audit_subject *subject) {
    const topic_set *set = subject->topics.set;
    GPtrArray *words = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t id = 0; id < set->count; id++) {
        const topic *own = &set->topics[id];
        for (size_t i = 0; topics_to_hide(subject)->sizes[id] && i < own->word_count; i++)
            if (g_hash_table_add(seen, own->words[i]))
                g_ptr_array_add(words, own->words[i]);
    }
    return words;
}

static void record(const corpus *source, const GPtrArray *words, const masked_texts *masked,
                   json_t *facts) {
    json_t *list = json_array();
    for (guint i = 0; i < words->len; i++)
        json_array_append_new(list, json_string(words->pdata[i]));
    json_int_t rows = 0;
    for (size_t row = 0; row < source->rows; row++)
        rows += !g_str_equal(masked->texts[source->text_ids[row]], corpus_text(source, row));
    json_object_set_new(facts, "masked_words", list);
    json_object_set_new(facts, "masked_rows", json_integer(rows));
}

static emo_status prepare(const audit_subject *subject, const progress *listener,
                          method_setup *setup, emo_error *error) {
    const corpus *source = subject->source;
    g_autoptr(GPtrArray) words = words_of_topics(subject);
    AUTO(masked_texts) masked = NULL;
    TRY(mask_words(source->texts, source->text_count, (const char *const *)words->pdata, words->len,
                   &masked, error));
    record(source, words, masked, setup->facts);
    TRY(classifier_read(setup->material.model, (const char *const *)masked->texts, masked->count,
                        NULL, listener, &setup->own_inputs, error));
    setup->material.inputs = setup->own_inputs;
    return EMO_OK;
}

const method METHOD_MASK = {
    "mask", "masking topic words",
    "The topics' top words are replaced by \"...\" in training and in testing.", prepare};
