/* Giving texts the topics of a saved model. */
#include <string.h>

#include "corpus/canonical.h"
#include "study/topics/topics_model.h"

/* The bags are made afresh, since this corpus's stop words may be words of the model. */
static emo_status apply_lda(const lda_topics *lda, const corpus *data, int32_t *topics,
                            emo_error *error) {
    AUTO(word_bags) bags = NULL;
    AUTO(word_counts) matrix = NULL;
    TRY(word_bags_new(data->texts, data->text_count, &bags, error));
    TRY(lda_words_count(lda->words, bags, &matrix, error));
    TRY(lda_assign(lda->model, matrix, topics, error));
    for (size_t text = 0; text < data->text_count; text++)
        topics[text] = topics[text] == OUTLIER ? OUTLIER : lda->ids[topics[text]];
    return EMO_OK;
}

static int compare_known(const void *first, const void *second) {
    const known_text *a = first, *b = second;
    return (a->hash > b->hash) - (a->hash < b->hash);
}

static emo_status apply_examples(const topic_model *saved, const corpus *data,
                                 const point_set *embeddings, bool assign_outliers,
                                 const progress *listener, int32_t *topics, emo_error *error) {
    if (embeddings->width != saved->examples->width)
        return FAIL(error, EMO_BAD_INPUT,
                    "the saved topics were found in embeddings of %d numbers, and these have %d; "
                    "embed both with one model",
                    saved->examples->width, embeddings->width);
    AUTO_FREE int32_t *wanted = NULL;
    TRY_ALLOC(wanted, data->text_count, error);
    size_t count = 0;
    for (size_t text = 0; text < data->text_count; text++) {
        const known_text key = {.hash =
                                    canonical_hash(data->texts[text], strlen(data->texts[text]))};
        const known_text *known =
            bsearch(&key, saved->known, saved->known_count, sizeof key, compare_known);
        topics[text] = known ? (int32_t)known->topic : OUTLIER;
        if (!known || (assign_outliers && topics[text] == OUTLIER))
            wanted[count++] = (int32_t)text;
    }
    return topic_examples_vote(saved->examples, embeddings, wanted, count, !assign_outliers,
                               listener, topics, error);
}

emo_status topic_model_apply(const topic_model *saved, const corpus *data,
                             const point_set *embeddings, bool assign_outliers,
                             const progress *listener, topic_set *set, emo_error *error) {
    AUTO_FREE int32_t *topics = NULL;
    if (saved->lda && assign_outliers)
        return FAIL(error, EMO_BAD_INPUT,
                    "the saved topics are LDA's, which has no nearest topic for a text without a "
                    "word that it knows: leave out --assign-outliers");
    TRY_ALLOC(topics, data->text_count, error);
    TRY(saved->lda
            ? apply_lda(saved->lda, data, topics, error)
            : apply_examples(saved, data, embeddings, assign_outliers, listener, topics, error));
    for (size_t row = 0; row < data->rows; row++) {
        const int32_t stored = topics[data->text_ids[row]];
        set->row_topics[row] = stored == OUTLIER ? OUTLIER : saved->ids[stored];
    }
    set->count = saved->names->len;
    set->by_lda = saved->lda != NULL;
    g_strlcpy(set->saved, saved->fingerprint, sizeof set->saved);
    return EMO_OK;
}

static bool has_word(const word_ranking *ranking, const char *word) {
    for (int i = 0; i < ranking->count; i++)
        if (g_str_equal(ranking->words[i].word, word))
            return true;
    return false;
}

void topic_model_rank_words(const topic_model *saved, word_ranking *rankings) {
    for (size_t id = 0; id < json_array_size(saved->topics); id++) {
        const json_t *stored = json_array_get(saved->topics, id);
        const json_t *words = json_object_get(stored, "words");
        const float size = (float)json_number_value(json_object_get(stored, "size"));
        for (size_t rank = 0; saved->ids[id] != OUTLIER && rank < json_array_size(words); rank++) {
            word_ranking *ranking = &rankings[saved->ids[id]];
            const char *word = json_string_value(json_array_get(words, rank));
            if (word && !has_word(ranking, word))
                ranking_offer(ranking, (weighted_word){word, size / (float)(rank + 1)});
        }
    }
}
