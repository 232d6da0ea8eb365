/* A `topics` result in words. */
#include <string.h>

#include "store/json_file.h"
#include "study/topics/topics_output.h"

enum { LISTED_TOPICS = 40, LISTED_WORDS = 6, PAIRED_WORDS = 4 };

static long long integer(const json_t *object, const char *name) {
    return json_integer_value(json_object_get(object, name));
}

static void add_points(GString *summary, const char *before, const json_t *object,
                       const char *name) {
    const json_t *value = json_object_get(object, name);
    char digits[G_ASCII_DTOSTR_BUF_SIZE] = "unknown";
    if (json_is_number(value))
        g_ascii_formatd(digits, sizeof digits, "%.1f", json_number_value(value));
    g_string_append_printf(summary, "%s %s", before, digits);
}

static void add_words(GString *summary, const json_t *object, const char *name, size_t most) {
    g_autofree char *words = json_join(json_object_get(object, name), most, ", ");
    g_string_append(summary, words);
}

static void list_topics(const json_t *topics, bool with_names, GString *summary) {
    bool any_feelings = false;
    g_string_append(summary, "\ntopic    rows  words\n");
    for (size_t id = 0; id < MIN(json_array_size(topics), LISTED_TOPICS); id++) {
        const json_t *own = json_array_get(topics, id);
        const bool feelings = json_is_true(json_object_get(own, "emotion_words"));
        any_feelings |= feelings;
        g_string_append_printf(summary, "%5zu %7lld%c ", id, integer(own, "size"),
                               feelings ? '*' : ' ');
        g_autofree char *name = g_strdelimit(g_strdup(json_text_or(own, "name", "")), "\r\n", ' ');
        const char *first = json_string_value(json_array_get(json_object_get(own, "words"), 0));
        const bool made_of_words = first && g_str_has_prefix(name, first) && strchr(name, ',');
        if (with_names && !made_of_words)
            g_string_append_printf(summary, "%s: ", name);
        add_words(summary, own, "words", LISTED_WORDS);
        g_string_append_c(summary, '\n');
    }
    if (json_array_size(topics) > LISTED_TOPICS)
        g_string_append_printf(summary, "and %zu more\n", json_array_size(topics) - LISTED_TOPICS);
    if (any_feelings)
        g_string_append(summary, "* The top words name a feeling rather than a subject.\n");
}

static void list_scores(const json_t *found, GString *summary) {
    const json_t *gold = json_object_get(found, "gold");
    const json_t *stability = json_object_get(found, "stability");
    add_points(summary, "\nFor comparing runs: coherence", found, "coherence");
    add_points(summary, ", diversity", found, "diversity");
    if (json_is_object(stability)) {
        add_points(summary, ", stability", stability, "adjusted_rand");
        g_string_append_printf(summary, " over %lld seeds", integer(stability, "seeds"));
    }
    if (json_is_object(gold)) {
        g_string_append_printf(summary,
                               ".\nAgainst %lld gold groups in %lld rows:", integer(gold, "groups"),
                               integer(gold, "rows"));
        add_points(summary, " V-measure", gold, "v_measure");
        add_points(summary, ", homogeneity", gold, "homogeneity");
        add_points(summary, ", Rand", gold, "rand");
        add_points(summary, ",\nadjusted Rand", gold, "adjusted_rand");
        add_points(summary, ", pairwise F1", gold, "pairwise_f1");
    }
    g_string_append(summary, ".\n");
}

static void describe_model(const json_t *found, long long rows, GString *summary) {
    const json_t *topics = json_object_get(found, "topics");
    const size_t count = json_array_size(topics);
    const long long outliers = integer(found, "outliers");
    const char *kind = json_text_or(found, "topic_model", NULL);
    const bool lda = g_strcmp0(kind, "lda") == 0;
    g_string_append_printf(summary,
                           "%zu %stopic%s in %lld rows; %lld rows (%.0f%%) are outliers.\n", count,
                           lda ? "LDA " : "", count == 1 ? "" : "s", rows, outliers,
                           100.0 * (double)outliers / (double)rows);
    if (count) {
        list_topics(topics, !kind || json_text_or(found, "saved_topics", NULL), summary);
        list_scores(found, summary);
    }
    if (kind && !count)
        g_string_append_printf(summary,
                               "The texts %s. Try a smaller --min-topic-size, more texts, or your "
                               "own topics with --topic COL.\n",
                               lda ? "share too few words for LDA" : "form no clusters");
    else if (kind && !lda && 2 * outliers > rows)
        g_string_append(summary, "--assign-outliers gives each outlier its nearest topic.\n");
}

static void list_matches(const json_t *matches, GString *summary) {
    size_t listed = 0;
    for (size_t i = 0; i < json_array_size(matches) && listed < LISTED_TOPICS; i++) {
        const json_t *match = json_array_get(matches, i);
        if (!json_is_true(json_object_get(match, "matched")))
            continue;
        g_string_append_printf(summary, "%s%5lld  ", listed++ ? "" : "\nIn other corpora too:\n",
                               integer(match, "topic"));
        add_words(summary, match, "words", PAIRED_WORDS);
        g_string_append_printf(summary, "  ~  %s %lld: ", json_text_or(match, "corpus", ""),
                               integer(match, "other_topic"));
        add_words(summary, match, "other_words", PAIRED_WORDS);
        g_string_append_c(summary, '\n');
    }
    if (json_is_array(matches) && !listed)
        g_string_append(summary, "\nNo topic has a close partner in the other corpora.\n");
}

void topics_summarise(const json_t *result, GString *summary) {
    const json_t *comparison = json_object_get(result, "comparison");
    describe_model(result, integer(result, "rows"), summary);
    if (json_is_object(comparison)) {
        g_string_append(summary, "\nFor comparison, ");
        describe_model(comparison, integer(result, "rows"), summary);
    }
    list_matches(json_object_get(result, "matches"), summary);
}
