#include "study/topics/topics_lda.h"

#include <math.h>

#include "study/topics/topics_scores.h"

/* The thesis's corpora have 8 to 13 topics, and an audit's cost grows with their number. */
enum { FEWEST_TRIED = 6, MOST_TRIED = 20, STEP = 2 };

typedef struct trial {
    lda_model *model;
    int32_t *row_topics;
    double merit;
} trial;

static void trial_clear(trial *self) {
    lda_model_free(self->model);
    free(self->row_topics);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(trial, trial_clear)

/* The texts of a topic that has too few become outliers. */
static emo_status assign_rows(const topic_inputs *inputs, const word_counts *matrix, trial *self,
                              emo_error *error) {
    const corpus *data = inputs->data;
    AUTO_FREE int32_t *text_topics = NULL;
    AUTO_FREE int *sizes = NULL; /* the outliers first */
    TRY_ALLOC(text_topics, data->text_count, error);
    TRY_ALLOC(sizes, self->model->topics + 1, error);
    TRY_ALLOC(self->row_topics, data->rows, error);
    TRY(lda_assign(self->model, matrix, text_topics, error));
    for (size_t text = 0; text < data->text_count; text++)
        sizes[text_topics[text] + 1]++;
    for (size_t row = 0; row < data->rows; row++) {
        const int32_t id = text_topics[data->text_ids[row]];
        self->row_topics[row] = sizes[id + 1] >= inputs->options->min_topic_size ? id : OUTLIER;
    }
    return EMO_OK;
}

/* Coherence alone would reward topics that repeat each other's best words; so it is moved to run
 * from 0 and multiplied by the diversity. Gold groups are only reported. */
static emo_status judge(const topic_inputs *inputs, trial *self, topic_set *set, emo_error *error) {
    const int count = self->model->topics;
    AUTO_FREE word_ranking *rankings = NULL;
    TRY_ALLOC(rankings, count, error);
    for (int id = 0; id < count; id++)
        rankings[id] = lda_words_rank(set->lda->words, self->model, id);
    topic_quality quality;
    TRY(quality_measure(inputs->bags, rankings, (size_t)count, &quality, error));
    self->merit = fmax((100 + quality.coherence) * quality.diversity, 0);
    json_t *entry = json_pack("{si}", "topics", count);
    json_array_append_new(set->lda_search, entry);
    return topic_scores_add(inputs->data, self->row_topics, quality, entry, error);
}

static emo_status try_count(const topic_search *search, const word_counts *matrix, int count,
                            const progress *listener, trial *best, topic_set *set,
                            emo_error *error) {
    g_auto(trial) fresh = {0};
    const lda_method method = set->lda->words->rarities ? LDA_VARIATIONAL : LDA_COLLAPSED;
    TRY(lda_model_new(method, count, matrix->words, &fresh.model, error));
    TRY(lda_fit(matrix, search->seed, listener, fresh.model, error));
    TRY(assign_rows(search->inputs, matrix, &fresh, error));
    TRY(judge(search->inputs, &fresh, set, error));
    if (!best->model || fresh.merit > best->merit) {
        trial_clear(best);
        *best = (trial){TAKE(fresh.model), TAKE(fresh.row_topics), fresh.merit};
    }
    return EMO_OK;
}

emo_status topics_by_lda(const topic_search *search, const progress *listener, topic_set *set,
                         emo_error *error) {
    const topic_inputs *inputs = search->inputs;
    const corpus *data = inputs->data;
    const int wished = inputs->options->topics;
    AUTO(word_counts) matrix = NULL;
    g_auto(trial) best = {0};
    set->by_lda = true;
    set->lda_search = json_array();
    TRY_ALLOC(set->lda, 1, error);
    TRY(lda_words_choose(inputs->bags, follows_thesis(inputs->options), &set->lda->words, error));
    if (set->lda->words->count < 2 || data->text_count < FEWEST_TEXTS)
        return EMO_OK;
    TRY(lda_words_count(set->lda->words, inputs->bags, &matrix, error));

    const size_t least_size = (size_t)MAX(inputs->options->min_topic_size, LEAST_TOPIC_SIZE);
    const int most = wished ? wished : (int)CLAMP(data->text_count / least_size, 2, MOST_TRIED);
    for (int count = wished ? wished : MIN(FEWEST_TRIED, most); count <= most; count += STEP)
        TRY(try_count(search, matrix, count, listener, &best, set, error));

    set->lda->model = TAKE(best.model);
    set->count = (size_t)set->lda->model->topics;
    free(set->row_topics);
    set->row_topics = TAKE(best.row_topics);
    TRY_ALLOC(set->lda->ids, set->count, error);
    TRY(topic_set_number_by_size(set, data->rows, set->lda->ids, error));
    if (set->count < (size_t)wished)
        progress_note(listener, "Kept %zu of LDA's %d topics: the others lead in too few texts",
                      set->count, wished);
    return EMO_OK;
}

void lda_topics_rank_words(const lda_topics *lda, word_ranking *rankings) {
    for (int own = 0; lda->model && own < lda->model->topics; own++)
        if (lda->ids[own] != OUTLIER)
            rankings[lda->ids[own]] = lda_words_rank(lda->words, lda->model, own);
}
