/* Masks only those of a topic's top words that hardly occur in other topics. Where topic and label
 * are tied, the rest are often the label's own words ("angry", "ashamed"), which a classifier
 * needs.
 */
#include "study/fixes/method_mask.h"

/* Of a word's occurrences in rows that have a topic. */
static const double LEAST_SHARE = 0.8;

static emo_status prepare(const method_request *request, const partition *hidden,
                          const progress *listener, method_setup *setup, emo_error *error) {
    g_autoptr(GPtrArray) topical = mask_topic_words(request, hidden);
    g_autoptr(GHashTable) everywhere = count_words_in(request, setup, partition_rows(hidden));
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (size_t id = 0; id < hidden->classes; id++) {
        g_autoptr(GHashTable) here = count_words_in(request, setup, partition_class(hidden, id));
        for (guint i = 0; i < topical->len; i++) {
            const double count = (double)count_of(here, topical->pdata[i]);
            if (count > 0 && count >= LEAST_SHARE * (double)count_of(everywhere, topical->pdata[i]))
                g_ptr_array_add(words, topical->pdata[i]);
        }
    }
    return mask_material(request, words, listener, setup, error);
}

const method METHOD_MASK_SPECIFIC = {
    .name = "mask-specific",
    .title = "masking topic-specific words",
    .description = "Those of the topics' top words that hardly occur in other topics are replaced "
                   "by \"...\" in training and in testing.",
    .prepare = prepare};
