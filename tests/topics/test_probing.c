/* The approximate search for neighbours, beside the exact one. */
#include <omp.h>
#include <string.h>

#include "blobs.h"
#include "topics/neighbours.h"

enum { K = 14, ALWAYS_APPROXIMATE = 256 };

static neighbours *search(const point_set *points, size_t most_exact) {
    neighbours *near = NULL;
    assert_ok(neighbours_find(points, K, most_exact, NULL, &near, &error));
    return near;
}

static void assert_lists_are_sound(const neighbours *near) {
    for (size_t slot = 0; slot < near->count * K; slot++) {
        assert_in_range(near->indices[slot], 0, near->count - 1);
        assert_int_not_equal(near->indices[slot], slot / K);
        assert_true(slot % K == 0 || near->distances[slot - 1] <= near->distances[slot]);
        for (size_t earlier = slot - slot % K; earlier < slot; earlier++)
            assert_int_not_equal(near->indices[earlier], near->indices[slot]);
    }
}

static double share_found(const neighbours *exact, const neighbours *rough) {
    size_t found = 0;
    for (size_t slot = 0; slot < exact->count * K; slot++)
        for (size_t other = slot - slot % K; other < slot - slot % K + K; other++)
            found += exact->indices[slot] == rough->indices[other];
    return (double)found / (double)(exact->count * K);
}

/* One blob has no structure, and many loose ones overlap. */
static void nearly_all_neighbours_are_found_and_it_knows_how_many(void **state) {
    (void)state;
    const int blob_counts[] = {1, 150};
    for (size_t trial = 0; trial < COUNT_OF(blob_counts); trial++) {
        AUTO_FREE float *values = blobs_new(3000, 24, blob_counts[trial], 1, trial);
        const point_set points = {3000, 24, values};
        AUTO(neighbours) exact = search(&points, MOST_EXACT);
        AUTO(neighbours) rough = search(&points, ALWAYS_APPROXIMATE);
        assert_lists_are_sound(rough);
        assert_near(exact->recall, 1, 0);
        assert_near(rough->recall, 0.97, 0.005);
        assert_true(share_found(exact, rough) >= rough->recall - 0.01);
        assert_true(share_found(exact, rough) < 1);
    }
}

static void threads_change_nothing(void **state) {
    (void)state;
    AUTO_FREE float *values = blobs_new(2500, 8, 20, 1, 2);
    const point_set points = {2500, 8, values};
    omp_set_num_threads(3);
    AUTO(neighbours) shared = search(&points, ALWAYS_APPROXIMATE);
    omp_set_num_threads(1);
    AUTO(neighbours) alone = search(&points, ALWAYS_APPROXIMATE);
    assert_memory_equal(shared->indices, alone->indices, points.count * K * sizeof(int32_t));
    assert_memory_equal(shared->distances, alone->distances, points.count * K * sizeof(float));
}

/* These leave cells empty, or with fewer points than a list holds. */
static void equal_zero_and_lonely_points_get_full_lists(void **state) {
    (void)state;
    enum { COUNT = 700, WIDTH = 6 };
    const int blob_counts[] = {1, 3, 175};
    for (size_t trial = 0; trial < COUNT_OF(blob_counts); trial++) {
        AUTO_FREE float *values = blobs_new(COUNT, WIDTH, blob_counts[trial], 0, trial);
        memset(values, 0, trial * 20 * WIDTH * sizeof *values);
        AUTO(neighbours) rough = search(&(point_set){COUNT, WIDTH, values}, ALWAYS_APPROXIMATE);
        assert_lists_are_sound(rough);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nearly_all_neighbours_are_found_and_it_knows_how_many),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(equal_zero_and_lonely_points_get_full_lists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
