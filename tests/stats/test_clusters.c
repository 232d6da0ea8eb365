#include "stats/clusters.h"
#include "support/check.h"

static void assert_scores(const int32_t *gold, const int32_t *found, size_t count,
                          cluster_scores expected) {
    cluster_scores scores;
    assert_ok(clusters_compare(gold, found, count, &scores, &error));
    assert_near(scores.v_measure, expected.v_measure, 1e-3);
    assert_near(scores.homogeneity, expected.homogeneity, 1e-3);
    assert_near(scores.completeness, expected.completeness, 1e-3);
    assert_near(scores.rand, expected.rand, 1e-3);
    assert_near(scores.adjusted_rand, expected.adjusted_rand, 1e-3);
    assert_near(scores.pairwise_f1, expected.pairwise_f1, 1e-3);
}

/* 6 pairs are together in gold, 3 in found, and 2 in both, of 15. */
static void a_worked_case(void **state) {
    (void)state;
    assert_scores((int32_t[]){0, 0, 0, 1, 1, 1}, (int32_t[]){-1, -1, 7, 7, 2, 2}, 6,
                  (cluster_scores){51.5804, 66.6667, 42.0620, 66.6667, 24.2424, 44.4444});
}

static void one_group_and_single_items(void **state) {
    (void)state;
    const int32_t together[] = {3, 3, 3, 3}, apart[] = {0, 1, 2, 3};
    const cluster_scores perfect = {100, 100, 100, 100, 100, 100};
    assert_scores(together, together, 4, perfect);
    assert_scores(apart, apart, 4, perfect);
    assert_scores(apart, together, 1, perfect);
    assert_scores(together, apart, 4, (cluster_scores){.homogeneity = 100});
    assert_scores(apart, together, 4, (cluster_scores){.completeness = 100});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worked_case),
        cmocka_unit_test(one_group_and_single_items),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
