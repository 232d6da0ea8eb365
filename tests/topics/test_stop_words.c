#include "base/random.h"
#include "support/check.h"
#include "topics/stop_words.h"

enum { TEXTS = 600 };

/* Texts that take the frames in turn, each followed by two of 200 made-up nouns. */
static word_set *stop_words_of(const char *const *frames, corpus_languages *languages) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    rng random = rng_derive(1, "nouns", 0);
    for (size_t text = 0; text < TEXTS; text++) {
        const size_t first = rng_below(&random, 200), second = rng_below(&random, 200);
        g_ptr_array_add(texts, g_strdup_printf("%s noun%zu noun%zu",
                                               frames[text % g_strv_length((char **)frames)], first,
                                               second));
    }
    AUTO(word_bags) bags = NULL;
    word_set *stop_words = word_set_new();
    assert_ok(word_bags_new((const char *const *)texts->pdata, TEXTS, &bags, &error));
    assert_ok(languages_detect(bags, languages, &error));
    assert_ok(stop_words_add(bags, languages, stop_words, &error));
    return stop_words;
}

#define GERMAN "als die Katze nicht mehr da war"
#define ENGLISH_FRAME "when the man said that they die in the war"

static void only_the_lists_of_the_texts_languages_apply(void **state G_GNUC_UNUSED) {
    corpus_languages found;
    AUTO(word_set) english = stop_words_of((const char *[]){ENGLISH_FRAME, NULL}, &found);
    assert_true(found.mainly_english && !found.unlisted && word_set_has(english, "the"));
    assert_false(word_set_has(english, "war") || word_set_has(english, "die"));

    AUTO(word_set) german = stop_words_of((const char *[]){GERMAN, NULL}, &found);
    assert_false(found.mainly_english || found.unlisted || word_set_has(german, "katze"));
    assert_true(word_set_has(german, "war") && word_set_has(german, "für"));

    AUTO(word_set)
    mixed = stop_words_of(
        (const char *[]){GERMAN, ENGLISH_FRAME, "когда моя кошка не была со мной", NULL}, &found);
    assert_true(word_set_has(mixed, "als") && word_set_has(mixed, "the") &&
                word_set_has(mixed, "когда"));
}

static void an_unlisted_language_gives_its_own_function_words(void **state G_GNUC_UNUSED) {
    corpus_languages found;
    AUTO(word_set)
    finnish = stop_words_of(
        (const char *[]){"koska oli että", "koska oli hän", "koska että hän", NULL}, &found);
    assert_true(found.unlisted && word_set_has(finnish, "että") && word_set_has(finnish, "oli"));
    assert_false(word_set_has(finnish, "noun7"));
}

static void lists_of_keywords_lose_nothing(void **state G_GNUC_UNUSED) {
    corpus_languages found;
    AUTO(word_set)
    none = stop_words_of(
        (const char *[]){"dog cat pet vet", "car bus road jam", "exam fail pass mark", NULL},
        &found);
    assert_false(word_set_has(none, "dog") || word_set_has(none, "bus"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_lists_of_the_texts_languages_apply),
        cmocka_unit_test(an_unlisted_language_gives_its_own_function_words),
        cmocka_unit_test(lists_of_keywords_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
