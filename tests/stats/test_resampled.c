/* The corrected resampled t-test, against SciPy's t distribution and by simulation. */
#include <math.h>

#include "base/random.h"
#include "stats/resampled.h"
#include "support/check.h"

static const double VALUES[] = {1.5, -0.5, 3, 2, 0.5, 4, 1, 2.5, -1, 2};

static void matches_scipy(void **state) {
    (void)state;
    /* For the first n values: se = sqrt((1 / n + 0.25) * var(ddof=1)), 2 * t.sf(2 / se, n - 1) and
     * t.ppf(0.975, n - 1) * se. */
    static const double expected[][3] = {{2, 0.3498017, 15.5619},
                                         {3, 0.2743911, 5.7704},
                                         {4, 0.1504103, 3.3124},
                                         {5, 0.0919380, 2.5161},
                                         {10, 0.0565032, 2.0685}};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++) {
        const fold_values folds = {VALUES, (size_t)expected[i][0], 0.25};
        assert_near(resampled_p(folds, -2), expected[i][1], 1e-6);
        assert_near(resampled_radius(folds) / expected[i][2], 1, 0.01);
    }
    assert_true(isnan(resampled_p((fold_values){VALUES, 1, 0.25}, 2)));
    assert_near(resampled_p((fold_values){(double[]){0, 0}, 2, 1}, 0), 1, 0);
}

/* Two models that are equally good in truth differ by chance on each row, alike in every round. A
 * plain t-test on ten rounds finds a difference in about half of such corpora. */
static void repeats_do_not_make_it_sure(void **state) {
    (void)state;
    enum { CORPORA = 200, ROWS = 200, FOLDS = 10, ROUNDS = 10 };
    rng draws = rng_derive(1, "resampled", 0);
    int alarms = 0;
    for (int corpus = 0; corpus < CORPORA; corpus++) {
        int32_t lead[ROWS];
        double values[FOLDS * ROUNDS] = {0}, mean = 0;
        for (int row = 0; row < ROWS; row++)
            mean += (lead[row] = (int32_t)rng_below(&draws, 3) - 1) / (double)ROWS;
        for (int round = 0; round < ROUNDS; round++) {
            rng_shuffle(&draws, lead, ROWS);
            for (int row = 0; row < ROWS; row++)
                values[round * FOLDS + row % FOLDS] += lead[row] * (double)FOLDS / ROWS;
        }
        alarms += resampled_p((fold_values){values, (size_t)FOLDS * ROUNDS, 1.0 / 9}, mean) < 0.05;
    }
    assert_in_range(alarms, 2, 16);
}

static void holm_steps_down(void **state) {
    (void)state;
    const double p[] = {0.04, 0.01, 0.03, 0.6}, expected[] = {0.09, 0.04, 0.09, 0.6};
    for (size_t i = 0; i < 4; i++)
        assert_near(holm_adjusted(p, 4, i), expected[i], 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(matches_scipy),
                                       cmocka_unit_test(repeats_do_not_make_it_sure),
                                       cmocka_unit_test(holm_steps_down)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
