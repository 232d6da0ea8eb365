#include "blobs.h"
#include "topics/leace.h"

enum { WIDTH = 20, CLASSES = 3, MOST = 300 };

static void erase_classes(const float *values, size_t count, int classes, float *erased) {
    float one_hot[MOST][CLASSES] = {0};
    for (size_t point = 0; point < count; point++)
        one_hot[point][point % classes] = 1;
    assert_ok(leace_erase(&(point_set){count, WIDTH, values},
                          &(point_set){count, CLASSES, one_hot[0]}, erased, &error));
}

static double mean_of(const float *values, size_t count, int column, size_t first, size_t step) {
    double sum = 0, members = 0;
    for (size_t point = first; point < count; point += step, members++)
        sum += values[point * WIDTH + column];
    return sum / members;
}

/* Equal means are what no linear model can tell apart. Twelve points have a singular covariance. */
static void all_classes_get_the_common_mean(void **state) {
    (void)state;
    const size_t counts[] = {12, 129, MOST};
    for (size_t trial = 0; trial < COUNT_OF(counts); trial++) {
        const size_t count = counts[trial];
        AUTO_FREE float *values = blobs_new(count, WIDTH, CLASSES, 1, trial);
        float erased[MOST * WIDTH];
        erase_classes(values, count, CLASSES, erased);
        for (int column = 0; column < WIDTH; column++)
            for (size_t label = 0; label < CLASSES; label++)
                assert_near(mean_of(erased, count, column, label, CLASSES),
                            mean_of(values, count, column, 0, 1), 1e-4);
    }
}

/* Ten blobs are independent of three classes; so is anything of a single class. */
static void what_says_nothing_about_the_classes_is_kept(void **state) {
    (void)state;
    AUTO_FREE float *values = blobs_new(MOST, WIDTH, 10, 0, 4);
    float erased[MOST * WIDTH];
    for (int classes = 1; classes <= CLASSES; classes += 2) {
        erase_classes(values, MOST, classes, erased);
        for (size_t i = 0; i < COUNT_OF(erased); i++)
            assert_near(erased[i], values[i], 1e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_classes_get_the_common_mean),
        cmocka_unit_test(what_says_nothing_about_the_classes_is_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
