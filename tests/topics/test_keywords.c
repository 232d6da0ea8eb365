#include <math.h>
#include <string.h>

#include "support/check.h"
#include "topics/keywords.h"

enum { TEXTS = 40 };

static const char *const KINDS[] = {
    "I felt it when the dog bit me in the park, the dog! 42",
    "I felt it when my exam went badly on Tuesday",
    "I felt it на похоронах",
    "I felt it when nothing happened",
};

/* Kinds 0 to 2 are topics, and kind 3 the outliers. One text of topic 0 has a word of its own. */
static word_bags *rank_words(membership **members, word_ranking *rankings) {
    const char *texts[TEXTS];
    int32_t topics[TEXTS];
    for (int text = 0; text < TEXTS; text++) {
        texts[text] = text ? KINDS[text % 4] : "I felt it: Dog on Tuesday";
        topics[text] = text % 4 == 3 ? OUTLIER : text % 4;
    }
    AUTO(word_set) stop_words = word_set_new();
    word_set_add(stop_words, "it when the me in my on went на");
    word_bags *bags = NULL;
    assert_ok(word_bags_new(texts, TEXTS, &bags, &error));
    word_bags_drop(bags, stop_words);
    assert_ok(membership_new(topics, NULL, TEXTS, 3, members, &error));
    assert_ok(ctfidf_rank(bags, *members, rankings, &error));
    return bags;
}

static void assert_words(const word_ranking *ranking, const char *expected) {
    g_autoptr(GString) joined = g_string_new(NULL);
    for (int i = 0; i < ranking->count; i++)
        g_string_append_printf(joined, "%s%s", i ? " " : "", ranking->words[i].word);
    assert_string_equal(joined->str, expected);
}

static void words_are_those_that_mark_a_topic(void **state) {
    (void)state;
    AUTO(membership) members = NULL;
    word_ranking rankings[3] = {0};
    G_GNUC_UNUSED AUTO(word_bags) bags = rank_words(&members, rankings);
    assert_words(&rankings[0], "dog bit park");
    assert_words(&rankings[1], "badly exam tuesday");
    assert_words(&rankings[2], "похоронах");
    const double all_words = 3 + 9 * 4 + 10 * (4 + 2 + 3);
    assert_near(rankings[0].words[0].weight, 10 * log(1 + all_words / 3 / 10), 1e-4);
}

/* "exam" and "park" point along the first axis; all other words are nearly across it. */
static emo_status embed(void *user, const char *const *words, size_t count, float **vectors,
                        emo_error *error) {
    (void)user;
    TRY_ALLOC(*vectors, 2 * count, error);
    for (size_t i = 0; i < count; i++) {
        (*vectors)[2 * i] = 1;
        (*vectors)[2 * i + 1] = !strcmp(words[i], "exam") || !strcmp(words[i], "park") ? 0 : 5;
    }
    return EMO_OK;
}

static void words_near_the_topic_move_up(void **state) {
    (void)state;
    AUTO(membership) members = NULL;
    word_ranking rankings[3] = {0};
    G_GNUC_UNUSED AUTO(word_bags) bags = rank_words(&members, rankings);
    float embeddings[TEXTS][2] = {0};
    for (int text = 0; text < TEXTS; text++)
        embeddings[text][text % 4 != 1] = 1;
    assert_ok(keywords_refine(rankings, members, &(point_set){TEXTS, 2, embeddings[0]},
                              (word_embedder){embed, NULL}, &error));
    assert_words(&rankings[0], "dog bit park");
    assert_words(&rankings[1], "exam badly tuesday");
}

static void a_text_counts_once_in_each_of_its_topics(void **state) {
    (void)state;
    AUTO(membership) members = NULL;
    const int32_t topics[] = {2, 0, 2, OUTLIER, 2}, texts[] = {5, 5, 5, 1, 3};
    assert_ok(membership_new(topics, texts, 5, 3, &members, &error));
    assert_memory_equal(members->starts, ((size_t[]){0, 1, 1, 3}), 4 * sizeof(size_t));
    assert_memory_equal(members->texts, ((int32_t[]){5, 3, 5}), 3 * sizeof(int32_t));
}

static word_ranking ranking_of(const char *const *words) {
    word_ranking ranking = {0};
    for (; words[ranking.count]; ranking.count++)
        ranking.words[ranking.count].word = words[ranking.count];
    return ranking;
}

static void a_name_skips_forms_of_one_word(void **state) {
    (void)state;
    const word_ranking ranking =
        ranking_of((const char *[]){"exam", "examination", "dog", "dogs", "dot", "cat", NULL});
    g_autofree char *name = keywords_name(&ranking);
    assert_string_equal(name, "exam, dog, dot");
    assert_null(keywords_name(&(word_ranking){0}));
}

static void feelings_must_lead_the_words(void **state) {
    (void)state;
    AUTO(word_set) emotion_words = NULL;
    assert_ok(emotion_words_load(NULL, &emotion_words, &error));
    const word_ranking feeling =
        ranking_of((const char *[]){"afraid", "dark", "fear", "night", "alone", NULL});
    const word_ranking subject =
        ranking_of((const char *[]){"died", "funeral", "sad", "grandmother", "grief", NULL});
    assert_true(keywords_name_feelings(&feeling, emotion_words));
    assert_false(keywords_name_feelings(&subject, emotion_words));
    assert_false(keywords_name_feelings(&(word_ranking){0}, emotion_words));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_those_that_mark_a_topic),
        cmocka_unit_test(words_near_the_topic_move_up),
        cmocka_unit_test(a_text_counts_once_in_each_of_its_topics),
        cmocka_unit_test(a_name_skips_forms_of_one_word),
        cmocka_unit_test(feelings_must_lead_the_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
