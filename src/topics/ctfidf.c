#include "topics/ctfidf.h"

#include <math.h>
#include <string.h>

#include "base/tokens.h"

enum { IGNORED = -1 };

/* A longer run of letters is a key or an address, which tells a reader nothing. */
enum { LONGEST_WORD_BYTES = 100 };

typedef struct entry {
    const char *word;
    size_t last_text; /* from 1 */
    size_t in_corpus, in_topic;
} entry;

typedef struct vocabulary {
    GHashTable *ids; /* from a spelling to its index in `entries`, or IGNORED */
    GArray *entries;
    GStringChunk *spellings;
    const word_set *stop_words;
} vocabulary;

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

static int32_t word_id(const vocabulary *known, const GString *word) {
    gpointer found = NULL;
    if (word->len > LONGEST_WORD_BYTES)
        return IGNORED;
    if (g_hash_table_lookup_extended(known->ids, word->str, NULL, &found))
        return GPOINTER_TO_INT(found);
    char *spelling = g_string_chunk_insert(known->spellings, word->str);
    int32_t id = IGNORED;
    if (word_is_substantial(spelling) && !word_set_has(known->stop_words, spelling)) {
        const entry fresh = {.word = spelling};
        id = (int32_t)known->entries->len;
        g_array_append_val(known->entries, fresh);
    }
    g_hash_table_insert(known->ids, spelling, GINT_TO_POINTER(id));
    return id;
}

/* Lists each text's distinct words, and counts the texts that have each word. */
static emo_status index_texts(const char *const *texts, size_t count, const vocabulary *known,
                              token_list **out, emo_error *error) {
    AUTO(token_list) list = NULL;
    g_autoptr(GString) word = g_string_new(NULL);
    /* No word takes under two bytes of a text, its separator included. */
    size_t most_words = 0, used = 0;
    for (size_t text = 0; text < count; text++)
        most_words += strlen(texts[text]) / 2 + 1;
    TRY_ALLOC(list, 1, error);
    list->texts = count;
    TRY_ALLOC(list->starts, count + 1, error);
    TRY_ALLOC(list->ids, most_words, error);
    for (size_t text = 0; text < count; text++) {
        for (word_scan scan = {.text = texts[text]}; word_next(&scan, word);) {
            const int32_t id = word_id(known, word);
            entry *seen = id == IGNORED ? NULL : &g_array_index(known->entries, entry, id);
            if (!seen || seen->last_text == text + 1)
                continue;
            seen->last_text = text + 1;
            seen->in_corpus++;
            list->ids[used++] = id;
        }
        list->starts[text + 1] = used;
    }
    *out = TAKE(list);
    return EMO_OK;
}

/* Two standard deviations above what a topic with `share` of the texts would have by chance. This
 * keeps out the words that stand in every text, such as those of a questionnaire's prompt. */
static bool is_marked(const entry *word, double share) {
    const double expected = (double)word->in_corpus * share;
    return (double)word->in_topic - expected >= 2 * sqrt(expected * (1 - share));
}

static void rank_topic(const token_list *list, const membership *members, size_t topic,
                       entry *entries, bool marked_only, word_ranking *ranking) {
    const int32_t *first = members->texts + members->starts[topic];
    const int32_t *end = members->texts + members->starts[topic + 1];
    const double share = (double)(end - first) / (double)list->texts;
    const double mean_length = (double)list->starts[list->texts] / (double)members->topic_count;
    for (const int32_t *text = first; text < end; text++)
        for (size_t i = list->starts[*text]; i < list->starts[*text + 1]; i++)
            entries[list->ids[i]].in_topic++;
    for (const int32_t *text = first; text < end; text++)
        for (size_t i = list->starts[*text]; i < list->starts[*text + 1]; i++) {
            entry *word = &entries[list->ids[i]];
            if (word->in_topic && (!marked_only || is_marked(word, share))) {
                const double rarity = log1p(mean_length / (double)word->in_corpus);
                const double weight = (double)word->in_topic * rarity;
                ranking_offer(ranking, (weighted_word){word->word, (float)weight});
            }
            word->in_topic = 0;
        }
}

emo_status ctfidf_rank(const char *const *texts, size_t text_count, const membership *members,
                       const word_set *stop_words, topic_words **out, emo_error *error) {
    AUTO(topic_words) words = NULL;
    AUTO(token_list) list = NULL;
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(entry));
    TRY_ALLOC(words, 1, error);
    words->topic_count = members->topic_count;
    words->spellings = g_string_chunk_new(1 << 16);
    TRY_ALLOC(words->rankings, members->topic_count, error);
    const vocabulary known = {ids, entries, words->spellings, stop_words};
    TRY(index_texts(texts, text_count, &known, &list, error));
    for (size_t topic = 0; topic < members->topic_count; topic++) {
        word_ranking *ranking = &words->rankings[topic];
        rank_topic(list, members, topic, (entry *)entries->data, true, ranking);
        if (!ranking->count)
            rank_topic(list, members, topic, (entry *)entries->data, false, ranking);
    }
    *out = TAKE(words);
    return EMO_OK;
}

void topic_words_free(topic_words *words) {
    if (!words)
        return;
    free(words->rankings);
    g_string_chunk_free(words->spellings);
    free(words);
}
