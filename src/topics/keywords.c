#include "topics/keywords.h"

#include <math.h>

#include "topics/vector.h"

enum { NAME_WORDS = 3, STEM_LETTERS = 4 };

/* Of the top words, each weighted by 1 over its rank. The first word alone makes 0.34, which is
 * enough: texts that share one word for a feeling are a cluster, whatever their other words. */
static const double FEELING_SHARE = 0.33;

/* Closeness alone would drop a rare word that marks a topic plainly but that the encoder does not
 * know; c-TF-IDF alone keeps common words that say nothing about the subject. */
static float refined_weight(float ctfidf, float cosine) {
    return sqrtf(ctfidf) * fmaxf(cosine, 0.01F);
}

emo_status keywords_refine(word_ranking *rankings, const membership *members,
                           const point_set *embeddings, word_embedder embed, emo_error *error) {
    const int width = embeddings->width;
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for (size_t topic = 0; topic < members->topic_count; topic++)
        for (int i = 0; i < rankings[topic].count; i++) {
            gpointer word = (gpointer)rankings[topic].words[i].word;
            if (g_hash_table_contains(rows, word))
                continue;
            g_hash_table_insert(rows, word, GUINT_TO_POINTER(distinct->len));
            g_ptr_array_add(distinct, word);
        }
    if (!distinct->len)
        return EMO_OK;

    AUTO_FREE float *vectors = NULL;
    AUTO_FREE float *centre = NULL;
    TRY_ALLOC(centre, width, error);
    TRY(embed.run(embed.user, (const char *const *)distinct->pdata, distinct->len, &vectors,
                  error));
    for (size_t row = 0; row < distinct->len; row++)
        vector_normalise(vectors + row * width, width);
    for (size_t topic = 0; topic < members->topic_count; topic++) {
        membership_sum(members, topic, embeddings, centre);
        vector_normalise(centre, width);
        word_ranking refined = {0};
        for (int i = 0; i < rankings[topic].count; i++) {
            weighted_word candidate = rankings[topic].words[i];
            const size_t row = GPOINTER_TO_UINT(g_hash_table_lookup(rows, candidate.word));
            const float cosine = vector_dot(centre, vectors + row * width, width);
            candidate.weight = refined_weight(candidate.weight, cosine);
            ranking_offer(&refined, candidate);
        }
        rankings[topic] = refined;
    }
    return EMO_OK;
}

/* "exam" and "exams", "driving" and "driver"; and "dog" and "dogs", where one ends a letter early.
 */
static bool share_stem(const char *a, const char *b) {
    int letters = 0;
    for (; *a && g_utf8_get_char(a) == g_utf8_get_char(b); letters++) {
        a = g_utf8_next_char(a);
        b = g_utf8_next_char(b);
    }
    return letters >= STEM_LETTERS || g_utf8_strlen(a, -1) + g_utf8_strlen(b, -1) <= 1;
}

char *keywords_name(const word_ranking *ranking) {
    const char *chosen[NAME_WORDS + 1] = {0};
    int count = 0;
    for (int i = 0; i < ranking->count && count < NAME_WORDS; i++) {
        bool repeats = false;
        for (int earlier = 0; earlier < count; earlier++)
            repeats |= share_stem(chosen[earlier], ranking->words[i].word);
        if (!repeats)
            chosen[count++] = ranking->words[i].word;
    }
    return count ? g_strjoinv(", ", (char **)chosen) : NULL;
}

bool keywords_name_feelings(const word_ranking *ranking, const word_set *emotion_words) {
    double feelings = 0, all = 0;
    for (int rank = 1; rank <= ranking->count; rank++) {
        all += 1.0 / rank;
        feelings += word_set_has(emotion_words, ranking->words[rank - 1].word) ? 1.0 / rank : 0;
    }
    return feelings > FEELING_SHARE * all;
}
