#include "topics/lda_words.h"

#include <math.h>

#include "topics/vector.h"

emo_status lda_words_new(size_t count, bool tfidf, lda_words **out, emo_error *error) {
    AUTO(lda_words) words = NULL;
    TRY_ALLOC(words, 1, error);
    TRY_ALLOC(words->spellings, count, error);
    if (tfidf)
        TRY_ALLOC(words->rarities, count, error);
    *out = TAKE(words);
    return EMO_OK;
}

void lda_words_free(lda_words *words) {
    if (!words)
        return;
    for (size_t i = 0; i < words->count; i++)
        g_free(words->spellings[i]);
    free(words->spellings);
    free(words->rarities);
    free(words);
}

emo_status lda_words_choose(const word_bags *bags, bool tfidf, lda_words **out, emo_error *error) {
    const size_t texts = bags->matrix->texts, fewest = tfidf ? 1 : 2;
    TRY(lda_words_new(bags->matrix->words, tfidf, out, error));
    lda_words *words = *out;
    for (const bag_word *word = bags->words; word < bags->words + bags->matrix->words; word++) {
        if (word->texts < fewest || 10 * word->texts > 9 * texts)
            continue;
        if (tfidf)
            words->rarities[words->count] = 1 + logf((float)(texts + 1) / (float)(word->texts + 1));
        words->spellings[words->count++] = g_strdup(word->spelling);
    }
    return EMO_OK;
}

emo_status lda_words_count(const lda_words *words, const word_bags *bags, word_counts **out,
                           emo_error *error) {
    const word_counts *all = bags->matrix;
    AUTO_FREE int32_t *places = NULL; /* for each word of the bags: its place in `words`, from 1 */
    TRY_ALLOC(places, all->words, error);
    for (size_t i = 0; i < words->count; i++) {
        const int32_t id = word_bags_find(bags, words->spellings[i]);
        if (id >= 0)
            places[id] = (int32_t)i + 1;
    }
    TRY(word_counts_new(all->texts, all->starts[all->texts], out, error));
    word_counts *kept = *out;
    kept->words = words->count;
    for (size_t text = 0, used = 0; text < all->texts; text++) {
        for (size_t at = all->starts[text]; at < all->starts[text + 1]; at++) {
            const int32_t id = places[all->ids[at]] - 1;
            if (id < 0)
                continue;
            kept->ids[used] = id;
            kept->counts[used++] = all->counts[at] * (words->rarities ? words->rarities[id] : 1);
        }
        kept->starts[text + 1] = used;
        if (words->rarities)
            vector_normalise(kept->counts + kept->starts[text], (int)(used - kept->starts[text]));
    }
    return EMO_OK;
}

word_ranking lda_words_rank(const lda_words *words, const lda_model *model, int topic) {
    word_ranking ranking = {0};
    for (size_t word = 0; word < words->count; word++)
        ranking_offer(&ranking, (weighted_word){words->spellings[word],
                                                model->weights[word * model->topics + topic]});
    /* In a small corpus the list runs on into words that hold little but the prior. */
    const float prior = model->method == LDA_COLLAPSED ? LDA_WORD_PRIOR : 1 / (float)model->topics;
    while (ranking.count > 1 && ranking.words[ranking.count - 1].weight < prior + 0.25F)
        ranking.count--;
    return ranking;
}
