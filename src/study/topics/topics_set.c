#include "study/topics/topics_set.h"

#include <string.h>

#include "store/json_value.h"

typedef struct ranked_topic {
    size_t rows;
    int32_t id;
} ranked_topic;

static int compare_ranked(const void *first, const void *second) {
    const ranked_topic *a = first, *b = second;
    return a->rows != b->rows ? (a->rows < b->rows) - (a->rows > b->rows) : a->id - b->id;
}

emo_status topic_set_number_by_size(topic_set *set, size_t rows, int32_t *new_ids,
                                    emo_error *error) {
    AUTO_FREE ranked_topic *ranked = NULL;
    AUTO_FREE int32_t *ranks = NULL;
    TRY_ALLOC(ranked, set->count, error);
    TRY_ALLOC(ranks, set->count, error);
    for (size_t id = 0; id < set->count; id++)
        ranked[id].id = (int32_t)id;
    for (size_t row = 0; row < rows; row++)
        if (set->row_topics[row] != OUTLIER)
            ranked[set->row_topics[row]].rows++;
    qsort(ranked, set->count, sizeof *ranked, compare_ranked);
    size_t used = 0;
    for (size_t rank = 0; rank < set->count; rank++)
        ranks[ranked[rank].id] = ranked[rank].rows ? (int32_t)used++ : OUTLIER;
    if (new_ids)
        memcpy(new_ids, ranks, set->count * sizeof *ranks);
    set->count = used;
    for (size_t row = 0; row < rows; row++)
        if (set->row_topics[row] != OUTLIER)
            set->row_topics[row] = ranks[set->row_topics[row]];
    return EMO_OK;
}

void lda_topics_free(lda_topics *lda) {
    if (!lda)
        return;
    lda_words_free(lda->words);
    lda_model_free(lda->model);
    free(lda->ids);
    free(lda);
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
    lda_topics_free(set->lda);
    json_decref(set->lda_search);
    free(set);
}

json_t *topic_set_json(const topic_set *set) {
    json_t *list = json_array();
    for (size_t id = 0; id < set->count; id++) {
        const topic *own = &set->topics[id];
        json_t *words = json_strings(own->words, own->word_count);
        json_array_append_new(list, json_pack("{sI ss sI so sb}", "id", (json_int_t)id, "name",
                                              own->name, "size", (json_int_t)own->size, "words",
                                              words, "emotion_words", own->names_feelings));
    }
    return list;
}

json_t *topic_set_origin_json(const topic_set *set) {
    const char *kind = !set->discovered ? NULL : set->by_lda ? "lda" : "embedding";
    const double recall = set->clustering.recall;
    json_t *sample =
        set->clustering.sample ? json_integer((json_int_t)set->clustering.sample) : json_null();
    return json_pack("{ss ss? ss? so so}", "topic_source", set->discovered ? "discovered" : "given",
                     "topic_model", kind, "saved_topics", set->saved[0] ? set->saved : NULL,
                     "topic_sample", sample, "neighbour_recall",
                     recall > 0 && recall < 1 ? json_real(100 * recall) : json_null());
}
