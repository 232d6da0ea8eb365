/* What masking shares with its variants. */
#ifndef EMO_STUDY_METHOD_MASK_H
#define EMO_STUDY_METHOD_MASK_H

#include "study/fixes/method.h"

/* The top words of the topics to hide, each once. The words are borrowed. */
GPtrArray *mask_topic_words(const method_request *request, const partition *hidden);

/* How often each word stands in these rows of the setup's material. */
GHashTable *count_words_in(const method_request *request, const method_setup *setup, row_list rows);

static inline size_t count_of(GHashTable *counts, const char *word) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(counts, word));
}

/* Makes the setup read texts without these words, and lists them among its facts. */
emo_status mask_material(const method_request *request, const GPtrArray *words,
                         const progress *listener, method_setup *setup, emo_error *error);

#endif
