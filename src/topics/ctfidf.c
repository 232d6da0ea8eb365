#include "topics/ctfidf.h"

#include <math.h>
#include <string.h>

void ranking_offer(word_ranking *ranking, weighted_word candidate) {
    int slot = ranking->count;
    for (; slot > 0; slot--) {
        const weighted_word above = ranking->words[slot - 1];
        if (above.weight > candidate.weight ||
            (above.weight == candidate.weight && strcmp(above.word, candidate.word) < 0))
            break;
        if (slot < CANDIDATES)
            ranking->words[slot] = above;
    }
    if (slot < CANDIDATES)
        ranking->words[slot] = candidate;
    ranking->count += ranking->count < CANDIDATES;
}

/* Two standard deviations above what a topic with `share` of the texts would have by chance. This
 * keeps out the words that stand in every text, such as those of a questionnaire's prompt. */
static bool is_marked(size_t in_topic, size_t in_corpus, double share) {
    const double expected = (double)in_corpus * share;
    return (double)in_topic - expected >= 2 * sqrt(expected * (1 - share));
}

/* `in_topic` has a zero for each word, before and after. */
static void rank_topic(const word_bags *bags, const membership *members, size_t topic,
                       size_t *in_topic, bool marked_only, word_ranking *ranking) {
    const word_counts *list = bags->matrix;
    const int32_t *first = members->texts + members->starts[topic];
    const int32_t *end = members->texts + members->starts[topic + 1];
    const double share = (double)(end - first) / (double)list->texts;
    const double mean_length = (double)list->starts[list->texts] / (double)members->topic_count;
    for (const int32_t *text = first; text < end; text++)
        for (size_t i = list->starts[*text]; i < list->starts[*text + 1]; i++)
            in_topic[list->ids[i]]++;
    for (const int32_t *text = first; text < end; text++)
        for (size_t i = list->starts[*text]; i < list->starts[*text + 1]; i++) {
            const bag_word *word = &bags->words[list->ids[i]];
            const size_t here = in_topic[list->ids[i]];
            if (here && (!marked_only || is_marked(here, word->texts, share))) {
                const double weight = (double)here * log1p(mean_length / (double)word->texts);
                ranking_offer(ranking, (weighted_word){word->spelling, (float)weight});
            }
            in_topic[list->ids[i]] = 0;
        }
}

emo_status ctfidf_rank(const word_bags *bags, const membership *members, word_ranking *rankings,
                       emo_error *error) {
    AUTO_FREE size_t *in_topic = NULL;
    TRY_ALLOC(in_topic, bags->matrix->words, error);
    for (size_t topic = 0; topic < members->topic_count; topic++) {
        rank_topic(bags, members, topic, in_topic, true, &rankings[topic]);
        if (!rankings[topic].count)
            rank_topic(bags, members, topic, in_topic, false, &rankings[topic]);
    }
    return EMO_OK;
}
