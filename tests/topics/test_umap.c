#include <math.h>
#include <omp.h>
#include <string.h>

#include "blobs.h"
#include "topics/spectral.h"
#include "topics/umap.h"

static double cosine_distance(const point_set *points, size_t a, size_t b) {
    double along = 0, first = 0, second = 0;
    for (int i = 0; i < points->width; i++) {
        const double x = point_at(points, a)[i], y = point_at(points, b)[i];
        along += x * y;
        first += x * x;
        second += y * y;
    }
    return 1 - along / sqrt(first * second);
}

static void neighbours_are_those_of_a_plain_search(void **state) {
    (void)state;
    const size_t counts[] = {8, 256, 601};
    for (size_t trial = 0; trial < COUNT_OF(counts); trial++) {
        AUTO_FREE float *values = blobs_new(counts[trial], 19, 3, 1, trial);
        const point_set points = {counts[trial], 19, values};
        AUTO(neighbours) near = NULL;
        assert_ok(neighbours_find(&points, 7, MOST_EXACT, NULL, &near, &error));
        for (size_t slot = 0; slot < points.count * 7; slot++) {
            const size_t point = slot / 7;
            assert_int_not_equal(near->indices[slot], point);
            assert_near(near->distances[slot], cosine_distance(&points, point, near->indices[slot]),
                        1e-5);
            assert_true(slot % 7 == 0 || (near->distances[slot - 1] <= near->distances[slot] &&
                                          near->indices[slot - 1] != near->indices[slot]));
        }
        for (size_t point = 0; point < points.count; point++) {
            int nearer = 0;
            for (size_t other = 0; other < points.count; other++)
                nearer += other != point && cosine_distance(&points, point, other) <
                                                near->distances[point * 7 + 6] - 1e-5;
            assert_in_range(nearer, 0, 6);
        }
    }
}

static void equally_near_neighbours_go_by_index(void **state) {
    (void)state;
    AUTO_FREE float *zeros = array_new(600 * 4, sizeof *zeros);
    AUTO(neighbours) near = NULL;
    assert_ok(neighbours_find(&(point_set){600, 4, zeros}, 3, MOST_EXACT, NULL, &near, &error));
    assert_memory_equal(near->indices + 3, ((int32_t[]){0, 2, 3}), 3 * sizeof(int32_t));
    assert_memory_equal(near->indices + 599 * 3, ((int32_t[]){0, 1, 2}), 3 * sizeof(int32_t));
}

static bool refuse(void *user, const char *stage, double done, double total) {
    (void)user, (void)stage, (void)done, (void)total;
    return false;
}

static void the_search_stops_when_asked_and_refuses_nan(void **state) {
    (void)state;
    AUTO_FREE float *values = blobs_new(600, 4, 3, 1, 0);
    const point_set points = {600, 4, values};
    AUTO(neighbours) near = NULL;
    assert_fails(neighbours_find(&points, 3, MOST_EXACT, &(progress){refuse, NULL}, &near, &error),
                 EMO_INTERRUPTED, "");
    values[77] = NAN;
    assert_fails(neighbours_find(&points, 3, MOST_EXACT, NULL, &near, &error), EMO_FAILED,
                 "not finite");
}

static float weight_between(const fuzzy_graph *graph, size_t from, size_t to) {
    float weight = 0;
    for (size_t edge = graph->starts[from]; edge < graph->starts[from + 1]; edge++)
        weight += (size_t)graph->targets[edge] == to ? graph->weights[edge] : 0;
    return weight;
}

static void the_graph_is_symmetric_and_holds_each_point_fast(void **state) {
    (void)state;
    AUTO_FREE float *values = blobs_new(200, 12, 4, 1, 1);
    AUTO(fuzzy_graph) graph = NULL;
    assert_ok(fuzzy_graph_new(&(point_set){200, 12, values}, NULL, &graph, &error));
    for (size_t point = 0; point < graph->count; point++) {
        assert_near(graph->weights[graph->starts[point]], 1, 1e-6);
        assert_true(graph->degrees[point] > log2(15) - 1e-3);
        for (size_t edge = graph->starts[point]; edge < graph->starts[point + 1]; edge++)
            assert_near(weight_between(graph, graph->targets[edge], point), graph->weights[edge],
                        1e-6);
    }
}

/* On an arc, the smoothest eigenvector runs from one end to the other. */
static void the_start_unrolls_an_arc(void **state) {
    (void)state;
    enum { COUNT = 120 };
    float values[COUNT][2], start[COUNT][SPECTRAL_WIDTH];
    for (int point = 0; point < COUNT; point++) {
        values[point][0] = cosf(0.04F * (float)point);
        values[point][1] = sinf(0.04F * (float)point);
    }
    AUTO(fuzzy_graph) graph = NULL;
    assert_ok(fuzzy_graph_new(&(point_set){COUNT, 2, values[0]}, NULL, &graph, &error));
    assert_ok(spectral_start(graph, 0, start[0], &error));
    const float direction = start[COUNT - 1][0] - start[0][0];
    for (int point = 5; point < COUNT; point++)
        assert_true(direction * (start[point][0] - start[point - 5][0]) > 0);
}

static float *layout_of(const point_set *points, umap_shape shape, uint64_t seed) {
    AUTO(fuzzy_graph) graph = NULL;
    float *positions = array_new(points->count * shape.width, sizeof *positions);
    assert_ok(fuzzy_graph_new(points, NULL, &graph, &error));
    assert_ok(umap_layout(graph, shape, seed, NULL, positions, &error));
    return positions;
}

/* Twelve blobs this tight make a graph of twelve components. */
static void components_stay_whole_and_apart(void **state) {
    (void)state;
    AUTO_FREE float *values = blobs_new(300, 24, 12, 0.2, 2);
    const umap_shape shapes[] = {UMAP_FOR_MAP, UMAP_FOR_CLUSTERS};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        AUTO_FREE float *positions = layout_of(&(point_set){300, 24, values}, shapes[i], 0);
        const point_set laid = {300, shapes[i].width, positions};
        for (size_t point = 0; point < laid.count; point++) {
            double nearest[2] = {INFINITY, INFINITY};
            for (size_t other = 0; other < laid.count; other++) {
                double *kind = &nearest[other % 12 != point % 12];
                *kind = other == point ? *kind : fmin(*kind, distance_between(&laid, point, other));
            }
            assert_true(nearest[0] < nearest[1]);
        }
    }
}

static void the_layout_depends_on_the_seed_and_not_on_threads(void **state) {
    (void)state;
    AUTO_FREE float *values = blobs_new(1100, 8, 5, 0.7, 3);
    const point_set points = {1100, 8, values};
    omp_set_num_threads(3);
    AUTO_FREE float *shared = layout_of(&points, UMAP_FOR_MAP, 1);
    omp_set_num_threads(1);
    AUTO_FREE float *alone = layout_of(&points, UMAP_FOR_MAP, 1);
    AUTO_FREE float *reseeded = layout_of(&points, UMAP_FOR_MAP, 2);
    assert_memory_equal(shared, alone, points.count * 2 * sizeof(float));
    assert_memory_not_equal(reseeded, alone, points.count * 2 * sizeof(float));
}

static void few_or_equal_points_get_finite_places(void **state) {
    (void)state;
    const size_t counts[] = {2, 3, 9, 10, 11, 15, 70};
    for (size_t trial = 0; trial < 2 * COUNT_OF(counts); trial++) {
        const size_t count = counts[trial / 2];
        AUTO_FREE float *values = blobs_new(count, 6, 1, (double)(trial % 2), trial);
        AUTO_FREE float *positions =
            layout_of(&(point_set){count, 6, values}, UMAP_FOR_CLUSTERS, 0);
        for (size_t i = 0; i < count * 5; i++)
            assert_near(positions[i], 0, 1000);
    }
}

/* Up to NEIGHBOURS points have fewer edges each than that. A sanitizer sees a read past the last.
 */
static void a_complete_graph_is_read_within_its_edges(void **state) {
    (void)state;
    for (size_t count = NEIGHBOURS - 1; count <= NEIGHBOURS; count++) {
        float values[NEIGHBOURS][2], start[NEIGHBOURS][SPECTRAL_WIDTH];
        for (size_t rank = 1; rank < count; rank++) {
            for (size_t point = 0; point < count; point++) {
                const float place = point + 1 < count ? (float)point : (float)rank - 0.5F;
                values[point][0] = cosf(0.1F * place);
                values[point][1] = sinf(0.1F * place);
            }
            AUTO(fuzzy_graph) graph = NULL;
            assert_ok(fuzzy_graph_new(&(point_set){count, 2, values[0]}, NULL, &graph, &error));
            assert_ok(spectral_start(graph, 0, start[0], &error));
            assert_true(start[0][0] * start[count - 2][0] < 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbours_are_those_of_a_plain_search),
        cmocka_unit_test(equally_near_neighbours_go_by_index),
        cmocka_unit_test(the_search_stops_when_asked_and_refuses_nan),
        cmocka_unit_test(the_graph_is_symmetric_and_holds_each_point_fast),
        cmocka_unit_test(the_start_unrolls_an_arc),
        cmocka_unit_test(components_stay_whole_and_apart),
        cmocka_unit_test(the_layout_depends_on_the_seed_and_not_on_threads),
        cmocka_unit_test(few_or_equal_points_get_finite_places),
        cmocka_unit_test(a_complete_graph_is_read_within_its_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
