/* What a user is told when a card cannot be used. Runs against the emulated driver. */
#include <stdio.h>
#include <string.h>

#include "compute/device.h"
#include "support/check.h"

static void assert_refused(const char *card, const char *name, emo_status status,
                           const char *words) {
    setenv("EMULATED_CARD", card, 1);
    AUTO(device) place = NULL;
    emo_error error;
    assert_int_equal(device_open(name, NULL, NULL, &place, &error), status);
    assert_null(place);
    assert_non_null(strstr(error.message, words));
}

static void assert_opens(const char *card, const char *name, const char *expected) {
    setenv("EMULATED_CARD", card, 1);
    AUTO(device) place = NULL;
    assert_int_equal(device_open(name, NULL, NULL, &place, NULL), EMO_OK);
    assert_non_null(strstr(place->name, expected));
}

static void refusals_say_why(void **state) {
    (void)state;
    assert_refused("absent", "cuda", EMO_BAD_INPUT, "finds no card");
    assert_refused("old", "cuda", EMO_BAD_INPUT, "compute capability 7.0");
    assert_refused("full", "cuda", EMO_NO_MEMORY, "100 MiB of memory free");
    assert_refused("", "cuda:1", EMO_BAD_INPUT, "no card cuda:1");
    assert_refused("", "cuda:99999999999999999999", EMO_BAD_INPUT, "the last one is cuda:0");
    const char *unknown[] = {"gpu", "cuda:", "cuda:-1", "cuda:0x", "cuda0", ""};
    for (size_t i = 0; i < COUNT_OF(unknown); i++)
        assert_refused("", unknown[i], EMO_BAD_INPUT, "unknown device");
}

static void auto_takes_only_a_usable_card(void **state) {
    (void)state;
    assert_opens("", "cuda:0", "emulated card");
    assert_opens("", "auto", "emulated card");
    assert_opens("", "cpu", "cpu");
    assert_opens("absent", "auto", "cpu");
    assert_opens("old", "auto", "cpu");
    assert_opens("full", NULL, "cpu");
}

static bool keep_note(void *user, const char *note, double done, double total) {
    (void)done, (void)total;
    snprintf(user, sizeof(emo_error), "%s", note);
    return true;
}

static void auto_says_why_it_leaves_a_card_idle(void **state) {
    (void)state;
    const char *const cards[] = {"absent", "full"};
    char note[sizeof(emo_error)] = "";
    for (size_t i = 0; i < COUNT_OF(cards); i++) {
        assert_string_equal(note, "");
        setenv("EMULATED_CARD", cards[i], 1);
        AUTO(device) place = NULL;
        assert_int_equal(device_open("auto", NULL, &(progress){keep_note, note}, &place, NULL),
                         EMO_OK);
    }
    assert_non_null(strstr(note, "100 MiB of memory free"));
}

static void a_card_has_bf16_but_not_int8(void **state) {
    (void)state;
    unsetenv("EMULATED_CARD");
    AUTO(device) place = NULL;
    precision chosen;
    emo_error error;
    assert_int_equal(device_open("cuda", NULL, NULL, &place, NULL), EMO_OK);
    assert_int_equal(device_precision(place, "auto", &chosen, NULL), EMO_OK);
    assert_int_equal(chosen, PRECISION_BF16);
    assert_int_equal(device_precision(place, "fp32", &chosen, NULL), EMO_OK);
    assert_int_equal(chosen, PRECISION_FP32);
    assert_int_equal(device_precision(place, "int8", &chosen, &error), EMO_BAD_INPUT);
    assert_non_null(strstr(error.message, "no support for int8"));
    assert_int_equal(device_precision(place, "fp16", &chosen, &error), EMO_BAD_INPUT);
    assert_non_null(strstr(error.message, "unknown precision"));
    AUTO(device) for_int8 = NULL;
    assert_int_equal(device_open("auto", "int8", NULL, &for_int8, NULL), EMO_OK);
    assert_non_null(strstr(for_int8->name, "cpu"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(refusals_say_why),
                                       cmocka_unit_test(auto_takes_only_a_usable_card),
                                       cmocka_unit_test(auto_says_why_it_leaves_a_card_idle),
                                       cmocka_unit_test(a_card_has_bf16_but_not_int8)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
