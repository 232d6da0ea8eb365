#include <string.h>

#include "base/progress.h"
#include "base/random.h"
#include "support/check.h"

static void streams_depend_on_seed_purpose_and_index(void **state) {
    (void)state;
    const uint64_t first = rng_derive(1, "a", 0).state;
    assert_true(first == rng_derive(1, "a", 0).state);
    assert_true(first != rng_derive(2, "a", 0).state);
    assert_true(first != rng_derive(1, "b", 0).state);
    assert_true(first != rng_derive(1, "a", 1).state);
}

static void normal_draws_have_unit_variance(void **state) {
    (void)state;
    enum { DRAWS = 100000 };
    rng stream = rng_derive(7, "normal", 0);
    double sum = 0, squares = 0;
    for (int i = 0; i < DRAWS; i++) {
        const double x = rng_normal(&stream);
        sum += x;
        squares += x * x;
    }
    assert_near(sum / DRAWS, 0, 0.015);
    assert_near(squares / DRAWS, 1, 0.02);
}

static void a_shuffle_puts_each_item_anywhere(void **state) {
    (void)state;
    int seen[4][4] = {{0}};
    rng stream = rng_derive(7, "shuffle", 0);
    for (int trial = 0; trial < 8000; trial++) {
        int32_t items[] = {0, 1, 2, 3};
        rng_shuffle(&stream, items, 4);
        for (int i = 0; i < 4; i++)
            seen[i][items[i]]++;
    }
    for (int i = 0; i < 16; i++)
        assert_in_range(seen[i / 4][i % 4], 1850, 2150);
}

static void a_long_message_ends_on_a_whole_character(void **state) {
    (void)state;
    char text[2001] = "";
    for (int i = 0; i < 2000; i += 2)
        memcpy(text + i, "é", 3);
    emo_error error;
    error_set(&error, EMO_BAD_INPUT, "%s", text);
    assert_int_equal(strlen(error.message), 1022);
    error_prefix(&error, "row %d", 12);
    assert_memory_equal(error.message, "row 12: é", 10);
    assert_int_equal(error.status, EMO_BAD_INPUT);
}

static bool stop_at_half(void *user, const char *stage, double done, double total) {
    (void)user, (void)stage;
    return done < total / 2;
}

static void a_listener_can_stop_a_job(void **state) {
    (void)state;
    const progress listener = {stop_at_half, NULL};
    assert_ok(progress_report(&listener, "work", 1, 10, &error));
    assert_ok(progress_report(NULL, "work", 9, 10, &error));
    assert_fails(progress_report(&listener, "work", 9, 10, &error), EMO_INTERRUPTED, "interrupted");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_depend_on_seed_purpose_and_index),
        cmocka_unit_test(normal_draws_have_unit_variance),
        cmocka_unit_test(a_shuffle_puts_each_item_anywhere),
        cmocka_unit_test(a_long_message_ends_on_a_whole_character),
        cmocka_unit_test(a_listener_can_stop_a_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
