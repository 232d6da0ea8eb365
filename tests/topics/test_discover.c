#include "blobs.h"
#include "topics/discover.h"

enum { COUNT = 600, WIDTH = 32 };

static discovery discover(int blobs, double spread, topic_wish wish, bool assign_outliers,
                          int32_t *topics) {
    AUTO_FREE float *values = blobs_new(COUNT, WIDTH, blobs, spread, 7);
    const point_set points = {COUNT, WIDTH, values};
    AUTO(fuzzy_graph) graph = NULL;
    discovery found = {0};
    assert_ok(fuzzy_graph_new(&points, NULL, &graph, &error));
    const discovery_request request = {points, graph, wish, assign_outliers, 0, 0};
    assert_ok(topics_discover(&request, NULL, topics, &found, &error));
    for (size_t point = 0; point < COUNT; point++)
        assert_true(topics[point] >= OUTLIER && topics[point] < (int32_t)found.count);
    return found;
}

static size_t size_of(const int32_t *topics, int32_t topic) {
    size_t size = 0;
    for (size_t point = 0; point < COUNT; point++)
        size += topics[point] == topic;
    return size;
}

static void planted_topics_are_found_unasked(void **state) {
    (void)state;
    int32_t topics[COUNT];
    for (int blobs = 8; blobs <= 20; blobs += 4) {
        assert_int_equal(discover(blobs, 0.6, (topic_wish){0}, false, topics).count, blobs);
        assert_in_range(assert_clusters_are_pure(topics, COUNT, blobs), 0, COUNT / 50);
    }
}

static void one_cloud_does_not_become_one_giant_topic(void **state) {
    (void)state;
    int32_t topics[COUNT];
    const size_t count = discover(1, 10, (topic_wish){0}, false, topics).count;
    assert_in_range(count, 5, 20);
    for (size_t topic = 0; topic < count; topic++)
        assert_in_range(size_of(topics, (int32_t)topic), 5, COUNT / 3);
}

static void the_wished_number_of_topics_is_met(void **state) {
    (void)state;
    int32_t topics[COUNT];
    const int wishes[] = {1, 3, 10, 14};
    for (size_t i = 0; i < COUNT_OF(wishes); i++) {
        assert_int_equal(discover(10, 0.6, (topic_wish){.topics = wishes[i]}, false, topics).count,
                         wishes[i]);
        for (int32_t topic = 0; topic < wishes[i]; topic++)
            assert_true(size_of(topics, topic) >= LEAST_TOPIC_SIZE);
    }
}

static void the_least_size_is_kept_even_if_no_topic_has_it(void **state) {
    (void)state;
    int32_t topics[COUNT];
    const discovery found = discover(10, 0.6, (topic_wish){.min_size = 100}, false, topics);
    assert_in_range(found.count, 2, 5);
    for (size_t topic = 0; topic < found.count; topic++)
        assert_true(size_of(topics, (int32_t)topic) >= 100);
    assert_int_equal(discover(10, 0.6, (topic_wish){4, INT32_MAX}, true, topics).count, 0);
}

static void outliers_can_join_their_nearest_topic(void **state) {
    (void)state;
    int32_t before[COUNT], after[COUNT];
    discover(10, 1.6, (topic_wish){0}, false, before);
    discover(10, 1.6, (topic_wish){0}, true, after);
    size_t at_home = 0;
    for (size_t point = 0; point < COUNT; point++) {
        assert_true(before[point] == OUTLIER ? after[point] >= 0 : after[point] == before[point]);
        size_t company = 0;
        for (size_t other = point % 10; before[point] == OUTLIER && other < COUNT; other += 10)
            company += before[other] == after[point];
        at_home += company > COUNT / 10 / 3;
    }
    assert_true(2 * at_home > size_of(before, OUTLIER));
}

/* Each original stands so often, slightly changed, that its copies are all its neighbours. */
static void near_copies_do_not_hide_the_topics(void **state) {
    (void)state;
    enum { BLOBS = 10, ORIGINALS = 1000, COPIES = 16, ALL = ORIGINALS * COPIES, SAMPLE = 600 };
    AUTO_FREE float *originals = blobs_new(ORIGINALS, WIDTH, BLOBS, 0.6, 7);
    AUTO_FREE float *values = blobs_new(ALL, WIDTH, ALL, 0, 8);
    for (size_t at = 0; at < (size_t)ALL * WIDTH; at++)
        values[at] = originals[at % (ORIGINALS * WIDTH)] + 0.05F * values[at];
    const point_set points = {ALL, WIDTH, values};
    AUTO(fuzzy_graph) graph = NULL;
    assert_ok(fuzzy_graph_new(&points, NULL, &graph, &error));
    discovery_request request = {points, graph, .sample = SAMPLE};
    static int32_t topics[ALL];
    discovery found = {0};
    assert_ok(topics_discover(&request, NULL, topics, &found, &error));
    assert_int_equal(found.sample, SAMPLE);
    assert_int_equal(found.count, BLOBS);
    assert_in_range(assert_clusters_are_pure(topics, ALL, BLOBS), 0, ALL / 50);

    /* A least size counts the texts of the whole, where a blob alone is one short of this. */
    request.wish.min_size = ALL / BLOBS + 1;
    assert_ok(topics_discover(&request, NULL, topics, &found, &error));
    size_t sizes[BLOBS + 1] = {0};
    assert_int_equal(found.sample, SAMPLE);
    assert_in_range(found.count, 1, BLOBS / 2);
    for (size_t point = 0; point < ALL; point++)
        sizes[topics[point] + 1]++;
    for (size_t topic = 0; topic < found.count; topic++)
        assert_true(sizes[topic + 1] > ALL / BLOBS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planted_topics_are_found_unasked),
        cmocka_unit_test(one_cloud_does_not_become_one_giant_topic),
        cmocka_unit_test(the_wished_number_of_topics_is_met),
        cmocka_unit_test(the_least_size_is_kept_even_if_no_topic_has_it),
        cmocka_unit_test(outliers_can_join_their_nearest_topic),
        cmocka_unit_test(near_copies_do_not_hide_the_topics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
