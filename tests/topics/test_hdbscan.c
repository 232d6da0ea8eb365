#include <math.h>

#include "base/arrays.h"
#include "blobs.h"
#include "topics/hdbscan.h"
#include "topics/spanning.h"

enum { MOST = 400 };

static double core_distance(const point_set *points, size_t point, int min_samples) {
    double distances[MOST];
    for (size_t other = 0; other < points->count; other++)
        distances[other] = distance_between(points, point, other);
    double core = 0;
    for (int rank = 0; rank < min_samples; rank++) {
        size_t nearest = 0;
        for (size_t other = 0; other < points->count; other++)
            nearest = distances[other] < distances[nearest] ? other : nearest;
        core = distances[nearest];
        distances[nearest] = INFINITY;
    }
    return core;
}

/* Prim's algorithm over all pairs. */
static double least_total_length(const point_set *points, int min_samples) {
    double cores[MOST] = {0}, reaches[MOST] = {0}, total = 0;
    bool joined[MOST] = {false};
    for (size_t point = 0; point < points->count; point++) {
        cores[point] = core_distance(points, point, min_samples);
        reaches[point] = INFINITY;
    }
    for (size_t step = 1, last = 0; step < points->count; step++) {
        joined[last] = true;
        size_t next = last;
        for (size_t point = 0; point < points->count; point++) {
            const double reach =
                fmax(distance_between(points, last, point), fmax(cores[last], cores[point]));
            reaches[point] = fmin(reaches[point], reach);
            if (!joined[point] && (next == last || reaches[point] < reaches[next]))
                next = point;
        }
        total += reaches[next];
        last = next;
    }
    return total;
}

/* Every other trial has its points on a coarse grid, where many coincide and many edges tie. */
static void the_spanning_tree_is_minimal(void **state) {
    (void)state;
    const size_t counts[] = {2, 13, 25, 97, 250, MOST};
    for (int trial = 0; trial < 24; trial++) {
        const size_t count = counts[trial / 4];
        const int width = 1 + trial % 8, min_samples = 1 + trial % (count < 9 ? 2 : 9);
        AUTO_FREE float *values = blobs_new(count, width, 1 + trial % 5, 0.3, trial);
        for (size_t i = 0; trial % 2 && i < count * width; i++)
            values[i] = roundf(2 * values[i]);
        const point_set points = {count, width, values};
        spanning_edge edges[MOST];
        int32_t parents[MOST];
        assert_ok(spanning_tree(&points, min_samples, NULL, edges, &error));
        for (int32_t point = 0; point < MOST; point++)
            parents[point] = point;
        double total = 0;
        for (size_t i = 0; i + 1 < count; i++) {
            const int32_t root = forest_root(parents, edges[i].from);
            assert_int_not_equal(root, forest_root(parents, edges[i].to));
            assert_true(i == 0 || edges[i - 1].length <= edges[i].length);
            parents[root] = edges[i].to;
            total += edges[i].length;
        }
        assert_near(total, least_total_length(&points, min_samples), 1e-3);
    }
}

static size_t cluster(const point_set *points, int min_samples, cluster_rule rule,
                      int32_t *clusters) {
    AUTO(hierarchy) tree = NULL;
    size_t count = 0;
    assert_ok(hierarchy_new(points, min_samples, NULL, &tree, &error));
    assert_ok(hierarchy_clusters(tree, rule, clusters, &count, &error));
    return count;
}

static void blobs_are_found_and_a_stray_point_is_left_out(void **state) {
    (void)state;
    AUTO_FREE float *values = blobs_new(MOST, 5, 6, 0.05, 1);
    int32_t clusters[MOST];
    values[0] = 100;
    assert_int_equal(
        cluster(&(point_set){MOST, 5, values}, 5, (cluster_rule){20, SIZE_MAX}, clusters), 6);
    assert_int_equal(clusters[0], OUTLIER);
    assert_int_equal(assert_clusters_are_pure(clusters, MOST, 6), 1);
}

/* Two runs barely apart, and a third far away: their union is more stable than the two. */
static void the_rule_decides_between_a_cluster_and_its_parts(void **state) {
    (void)state;
    float line[30];
    int32_t clusters[30];
    for (int i = 0; i < 30; i++)
        line[i] = (float)i + (i >= 20 ? 100.0F : i >= 10 ? 0.5F : 0);
    const point_set points = {30, 1, line};
    assert_int_equal(cluster(&points, 1, (cluster_rule){6, SIZE_MAX}, clusters), 2);
    assert_int_equal(cluster(&points, 1, (cluster_rule){6, 20}, clusters), 2);
    assert_int_equal(clusters[0], clusters[19]);
    assert_int_equal(cluster(&points, 1, (cluster_rule){6, 19}, clusters), 3);
    assert_int_equal(cluster(&points, 1, (cluster_rule){6, 0}, clusters), 3);
    assert_int_not_equal(clusters[0], clusters[19]);
    assert_int_equal(cluster(&points, 1, (cluster_rule){11, SIZE_MAX}, clusters), 0);
    assert_int_equal(clusters[0], OUTLIER);
}

static void points_that_coincide_share_a_cluster(void **state) {
    (void)state;
    AUTO_FREE float *values = blobs_new(MOST, 5, 4, 0, 2);
    int32_t clusters[MOST];
    assert_int_equal(
        cluster(&(point_set){MOST, 5, values}, 5, (cluster_rule){5, SIZE_MAX}, clusters), 4);
    assert_int_equal(assert_clusters_are_pure(clusters, MOST, 4), 0);
}

static const cluster_rule RULES[] = {{2, 0},  {5, 0},  {5, 60},      {5, SIZE_MAX},
                                     {40, 0}, {7, 90}, {MOST + 1, 0}};

static void compare_sizes(void *tree, size_t rule, const size_t *sizes, size_t count) {
    int32_t clusters[MOST];
    size_t counted[MOST] = {0}, expected = 0;
    assert_ok(hierarchy_clusters(tree, RULES[rule], clusters, &expected, &error));
    for (size_t point = 0; point < MOST; point++)
        if (clusters[point] != OUTLIER)
            counted[clusters[point]]++;
    assert_int_equal(count, expected);
    assert_memory_equal(sizes, counted, count * sizeof *sizes);
}

static void sizes_are_those_of_the_clusters(void **state) {
    (void)state;
    AUTO_FREE float *values = blobs_new(MOST, 3, 6, 0.3, 5);
    AUTO(hierarchy) tree = NULL;
    assert_ok(hierarchy_new(&(point_set){MOST, 3, values}, 3, NULL, &tree, &error));
    assert_ok(hierarchy_sizes(tree, RULES, COUNT_OF(RULES), compare_sizes, tree, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_spanning_tree_is_minimal),
        cmocka_unit_test(blobs_are_found_and_a_stray_point_is_left_out),
        cmocka_unit_test(the_rule_decides_between_a_cluster_and_its_parts),
        cmocka_unit_test(sizes_are_those_of_the_clusters),
        cmocka_unit_test(points_that_coincide_share_a_cluster),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
