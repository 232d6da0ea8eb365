#include <math.h>
#include <omp.h>

#include "base/random.h"
#include "stats/clusters.h"
#include "support/check.h"
#include "topics/lda_words.h"
#include "topics/quality.h"

enum { TEXTS = 2400, SUBJECTS = 3, OWN_WORDS = 30, LENGTH = 16 };

/* Three quarters of a text's words are its subject's. Enough for a grid of several blocks. */
static word_counts *planted(bool tfidf, int32_t *subjects) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    rng random = rng_derive(1, "planted", 0);
    for (int text = 0; text < TEXTS; text++) {
        GString *words = g_string_new("always");
        subjects[text] = (int32_t)rng_below(&random, SUBJECTS);
        for (int i = 0; i < LENGTH; i++)
            g_string_append_printf(words, " s%zuw%zu",
                                   i % 4 ? (size_t)subjects[text] : rng_below(&random, SUBJECTS),
                                   rng_below(&random, OWN_WORDS));
        g_ptr_array_add(texts, g_string_free(words, false));
    }
    AUTO(word_bags) bags = NULL;
    AUTO(lda_words) words = NULL;
    word_counts *matrix = NULL;
    assert_ok(word_bags_new((const char *const *)texts->pdata, TEXTS, &bags, &error));
    assert_ok(lda_words_choose(bags, tfidf, &words, &error));
    assert_int_equal(words->count, SUBJECTS * OWN_WORDS);
    assert_ok(lda_words_count(words, bags, &matrix, &error));
    return matrix;
}

static lda_model *fit(const word_counts *matrix, lda_method method, int threads) {
    lda_model *model = NULL;
    omp_set_num_threads(threads);
    assert_ok(lda_model_new(method, SUBJECTS, matrix->words, &model, &error));
    assert_ok(lda_fit(matrix, 1, NULL, model, &error));
    return model;
}

static void check_method(lda_method method, double prior) {
    static int32_t subjects[TEXTS], found[TEXTS];
    AUTO(word_counts) matrix = planted(method == LDA_VARIATIONAL, subjects);
    AUTO(lda_model) shared = fit(matrix, method, 3);
    AUTO(lda_model) model = fit(matrix, method, 1);
    const size_t weights = matrix->words * SUBJECTS;
    assert_memory_equal(model->weights, shared->weights, weights * sizeof(float));

    double in_texts = 0, in_topics = 0;
    for (size_t at = 0; at < matrix->starts[TEXTS]; at++)
        in_texts += matrix->counts[at];
    for (size_t at = 0; at < weights; at++)
        in_topics += model->weights[at] - prior;
    assert_near(in_topics / in_texts, 1, 1e-4);

    cluster_scores scores;
    assert_ok(lda_assign(model, matrix, found, &error));
    assert_ok(clusters_compare(subjects, found, TEXTS, &scores, &error));
    assert_true(scores.adjusted_rand > 98);
}

static void the_collapsed_fit_finds_planted_topics_with_any_threads(void **state G_GNUC_UNUSED) {
    check_method(LDA_COLLAPSED, LDA_WORD_PRIOR);
}

static void the_variational_fit_does_too(void **state G_GNUC_UNUSED) {
    check_method(LDA_VARIATIONAL, 1.0 / SUBJECTS);
}

static const char *const FEW[] = {"dog dog cat", "dog cat", "dog bird", "fish"};

/* As TfidfVectorizer: idf = 1 + ln((1 + 4) / (1 + texts with the word)). */
static void tfidf_is_smoothed_and_of_length_one(void **state G_GNUC_UNUSED) {
    AUTO(word_bags) bags = NULL;
    AUTO(lda_words) words = NULL;
    AUTO(word_counts) matrix = NULL;
    assert_ok(word_bags_new(FEW, COUNT_OF(FEW), &bags, &error));
    assert_ok(lda_words_choose(bags, true, &words, &error));
    assert_ok(lda_words_count(words, bags, &matrix, &error));
    const double dog = 2 * (1 + log(5 / 4.0)), cat = 1 + log(5 / 3.0);
    assert_int_equal(matrix->starts[1], 2);
    assert_near(matrix->counts[0], dog / hypot(dog, cat), 1e-6);
    assert_near(matrix->counts[1], cat / hypot(dog, cat), 1e-6);
}

static void coherence_is_the_mean_npmi_of_pairs(void **state G_GNUC_UNUSED) {
    AUTO(word_bags) bags = NULL;
    assert_ok(word_bags_new(FEW, COUNT_OF(FEW), &bags, &error));
    const word_ranking rankings[] = {{2, {{"dog", 2}, {"cat", 1}}},
                                     {3, {{"dog", 3}, {"fish", 2}, {"unknown", 1}}}};
    topic_quality quality;
    assert_ok(quality_measure(bags, rankings, 2, &quality, &error));
    assert_near(quality.coherence, 100 * (log(0.5 / (0.75 * 0.5)) / log(2) - 1) / 2, 1e-9);
    assert_near(quality.diversity, 80, 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_collapsed_fit_finds_planted_topics_with_any_threads),
        cmocka_unit_test(the_variational_fit_does_too),
        cmocka_unit_test(tfidf_is_smoothed_and_of_length_one),
        cmocka_unit_test(coherence_is_the_mean_npmi_of_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
