#include "topics/quality.h"

#include <math.h>

static double npmi(double both, double first, double second, double texts) {
    if (both == 0 || both == texts)
        return both == 0 ? -1 : 1;
    return log(both * texts / (first * second)) / log(texts / both);
}

/* `ranks` has a zero for each word of the bags, before and after. */
static double coherence(const word_bags *bags, const word_ranking *ranking, int words,
                        uint8_t *ranks) {
    const word_counts *matrix = bags->matrix;
    int32_t ids[TOPIC_WORDS];
    double together[TOPIC_WORDS][TOPIC_WORDS] = {0};
    for (int rank = 0; rank < words; rank++)
        if ((ids[rank] = word_bags_find(bags, ranking->words[rank].word)) >= 0)
            ranks[ids[rank]] = (uint8_t)(rank + 1);
    for (size_t text = 0; text < matrix->texts; text++) {
        int present[TOPIC_WORDS], count = 0;
        for (size_t at = matrix->starts[text]; at < matrix->starts[text + 1]; at++)
            if (ranks[matrix->ids[at]])
                present[count++] = ranks[matrix->ids[at]] - 1;
        for (int a = 0; a < count; a++)
            for (int b = 0; b < count; b++)
                together[present[a]][present[b]]++;
    }
    double sum = 0;
    for (int a = 0; a < words; a++) {
        for (int b = 0; b < a; b++)
            sum += npmi(together[a][b], together[a][a], together[b][b], (double)matrix->texts);
        if (ids[a] >= 0)
            ranks[ids[a]] = 0;
    }
    return 2 * sum / (words * (words - 1));
}

emo_status quality_measure(const word_bags *bags, const word_ranking *rankings, size_t count,
                           topic_quality *out, emo_error *error) {
    AUTO_FREE uint8_t *ranks = NULL;
    g_autoptr(GHashTable) different = g_hash_table_new(g_str_hash, g_str_equal);
    TRY_ALLOC(ranks, bags->matrix->words, error);
    double sum = 0, judged = 0, listed = 0;
    for (const word_ranking *ranking = rankings; ranking < rankings + count; ranking++) {
        const int words = MIN(ranking->count, TOPIC_WORDS);
        for (int rank = 0; rank < words; rank++)
            g_hash_table_add(different, (gpointer)ranking->words[rank].word);
        listed += words;
        judged += words > 1;
        sum += words > 1 ? coherence(bags, ranking, words, ranks) : 0;
    }
    out->coherence = judged > 0 ? 100 * sum / judged : NAN;
    out->diversity = listed > 0 ? 100.0 * g_hash_table_size(different) / listed : NAN;
    return EMO_OK;
}
