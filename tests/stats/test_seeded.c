#include <math.h>

#include "base/random.h"
#include "stats/seeded.h"
#include "support/check.h"

enum { ROWS = 200, SEEDS = 3, TRIALS = 400 };

/* Two methods that are equally good, but whose accuracy moves with the seed. Rows alone would give
 * an interval that misses 0 far too often. */
static bool interval_holds_zero(rng *random) {
    float truth[2 * ROWS] = {0}, answers[2 * ROWS];
    int32_t rows[ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        rows[row] = (int32_t)row;
        truth[2 * row] = 1;
    }
    const sample data = {TASK_SINGLE, ROWS, 2, truth, NULL, rows, ROWS, 0};
    const scoring test = {&data, {rows, ROWS}, NULL};
    AUTO(seeded_sum) difference = NULL;
    assert_int_equal(seeded_sum_new(SEEDS, ROWS, &difference, NULL), EMO_OK);
    for (int sign = -1; sign <= 1; sign += 2) {
        AUTO(seeded_sum) own = NULL;
        assert_int_equal(seeded_sum_new(SEEDS, ROWS, &own, NULL), EMO_OK);
        for (size_t seed = 0; seed < SEEDS; seed++) {
            const double accuracy = 0.6 + 0.1 * rng_normal(random);
            for (size_t row = 0; row < ROWS; row++) {
                answers[2 * row] = (float)(rng_uniform(random) < accuracy);
                answers[2 * row + 1] = 1 - answers[2 * row];
            }
            seeded_sum_add(own, seed, &test, answers);
        }
        seeded_sum_combine(difference, sign, own);
    }
    const estimate found = seeded_sum_estimate(difference);
    return fabs(found.value) <= found.radius;
}

static void intervals_cover_the_spread_between_seeds(void **state) {
    (void)state;
    rng random = rng_derive(1, "seeded", 0);
    int covered = 0;
    for (int trial = 0; trial < TRIALS; trial++)
        covered += interval_holds_zero(&random);
    assert_in_range(covered, 0.93 * TRIALS, 0.995 * TRIALS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(intervals_cover_the_spread_between_seeds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
