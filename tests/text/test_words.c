#include <glib/gstdio.h>

#include "support/check.h"
#include "text/languages.h"
#include "text/mask.h"
#include "text/words.h"

static void assert_words(const char *text, const char *expected) {
    g_autoptr(GString) word = g_string_new(NULL);
    g_autoptr(GString) all = g_string_new(NULL);
    for (word_scan scan = {.text = text}; word_next(&scan, word);)
        g_string_append_printf(all, "%s%s", all->len ? "|" : "", word->str);
    assert_string_equal(all->str, expected);
}

static void splits_and_lowers_any_script(void **state G_GNUC_UNUSED) {
    assert_words("", "");
    assert_words("... 😀 ❤\uFE0F", "");
    assert_words("My EXAM, well-known_fact #2!", "my|exam|well|known|fact|2");
    assert_words("CAFÉ cafe\u0301 Größe", "café|café|größe");
    assert_words("Мне СТРАШНО, ΟΔΟΣ", "мне|страшно|οδος");
    assert_words("मुझे गुस्सा", "मुझे|गुस्सा");
}

static void keeps_inner_apostrophes_but_no_closing_s(void **state G_GNUC_UNUSED) {
    assert_words("Don’t say 'dogs' or l'eau", "don't|say|dogs|or|l'eau");
    assert_words("my mother's, JO’S o'shea", "my|mother|jo|o'shea");
}

static void pairs_han_characters(void **state G_GNUC_UNUSED) {
    assert_words("考试失败,我 ok好", "考试|试失|失败|我|ok|好");
    assert_words("試験のコーヒーです", "試験|の|コーヒー|です");
}

static void numbers_and_letters_are_not_substantial(void **state G_GNUC_UNUSED) {
    assert_false(word_is_substantial("1999") || word_is_substantial("é") ||
                 word_is_substantial(""));
    assert_true(word_is_substantial("3rd") && word_is_substantial("死") &&
                word_is_substantial("집"));
}

static void built_in_lists_hold_their_kinds_of_word(void **state G_GNUC_UNUSED) {
    AUTO(word_set) stop = word_set_new();
    AUTO(word_set) feelings = NULL;
    word_set_add(stop, LANGUAGES[ENGLISH].stop_words);
    assert_ok(emotion_words_load(NULL, &feelings, &error));
    assert_true(word_set_has(stop, "the") && word_set_has(stop, "didn't"));
    assert_true(word_set_has(feelings, "angrily") && word_set_has(feelings, "ashamed"));
    assert_false(word_set_has(stop, "exam") || word_set_has(feelings, "funeral"));
}

static void a_file_replaces_a_list(void **state G_GNUC_UNUSED) {
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    g_file_set_contents(path, "\uFEFF# comment\r\nWut, Ärger\r\nangst", -1, NULL);
    AUTO(word_set) words = NULL;
    assert_ok(emotion_words_load(path, &words, &error));
    assert_true(word_set_has(words, "ärger") && word_set_has(words, "angst"));
    assert_false(word_set_has(words, "comment") || word_set_has(words, "angry"));

    g_file_set_contents(path, "gut\n\xC4rger\n", -1, NULL);
    assert_fails(emotion_words_load(path, &words, &error), EMO_BAD_INPUT, "line 2");
    g_remove(path);
    assert_fails(emotion_words_load(path, &words, &error), EMO_BAD_INPUT, path);
}

static void masks_whole_words_and_counts_them(void **state G_GNUC_UNUSED) {
    const char *texts[] = {"My Exam, the exam's end; exams.", "an example", "CAFE\u0301!",
                           "我考试失败了"};
    const char *words[] = {"exam", "café", "exam", "考试", "试失", "absent"};
    AUTO(masked_texts) masked = NULL;
    assert_ok(mask_words(texts, COUNT_OF(texts), words, COUNT_OF(words), &masked, &error));
    assert_string_equal(masked->texts[0], "My ..., the ...'s end; exams.");
    assert_string_equal(masked->texts[1], "an example");
    assert_string_equal(masked->texts[2], "...!");
    assert_string_equal(masked->texts[3], "我...败了");
    assert_int_equal(masked->changed, 3);
    const size_t expected[] = {2, 1, 0, 1, 1, 0};
    assert_memory_equal(masked->replacements, expected, sizeof expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splits_and_lowers_any_script),
        cmocka_unit_test(keeps_inner_apostrophes_but_no_closing_s),
        cmocka_unit_test(pairs_han_characters),
        cmocka_unit_test(numbers_and_letters_are_not_substantial),
        cmocka_unit_test(built_in_lists_hold_their_kinds_of_word),
        cmocka_unit_test(a_file_replaces_a_list),
        cmocka_unit_test(masks_whole_words_and_counts_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
