#include <omp.h>

#include "compute/cpu/stream.h"
#include "support/check.h"

enum { OPERATIONS = 100000, TASKS = 64 };

static const double WORK = 1e-4; /* the seconds that one thread takes for an operation */

/* The time of all operations on two threads, of which every `period`th waits for a core. */
static double simulate(int period, double wait) {
    contention cores = {0};
    double now = 0;
    for (int i = 1; i <= OPERATIONS; i++) {
        const double start = now;
        if (start < cores.alone_until) {
            now += WORK;
            continue;
        }
        now += WORK / 2 + (i % period ? 0 : wait);
        contention_note(&cores, start, now, WORK);
    }
    return now;
}

static void busy_cores_cost_little_more_than_one_thread(void **state) {
    (void)state;
    assert_near(simulate(1, 0.01) / (OPERATIONS * WORK), 1.05, 0.02);
}

static void hiccups_do_not_cost_the_second_thread(void **state) {
    (void)state;
    assert_near(simulate(OPERATIONS / 20, 0.03), OPERATIONS * WORK / 2 + 20 * 0.03, 1e-6);
}

static void a_suspended_run_soon_has_its_threads_back(void **state) {
    (void)state;
    contention cores = {0};
    contention_note(&cores, 0, 3600, WORK);
    assert_near(cores.alone_until, 3601, 1);
}

static void note_team(const void *sizes, int task, void *work) {
    (void)work;
    ((int *)sizes)[task] += omp_get_num_threads();
}

static void a_stream_runs_each_task_once_with_or_without_its_threads(void **state) {
    (void)state;
    AUTO(device) place = NULL;
    AUTO(stream) queue = NULL;
    assert_ok(cpu_device_new(&place, &error));
    assert_ok(place->ops->stream_new(place, &queue, &error));
    omp_set_num_threads(2);
    for (int threads = 2; threads >= 1; threads--) {
        int sizes[TASKS] = {0};
        run_tasks(cpu_of(queue), TASKS, 0, note_team, sizes);
        for (int task = 0; task < TASKS; task++)
            assert_int_equal(sizes[task], threads);
        cpu_of(queue)->cores.alone_until = INFINITY;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(busy_cores_cost_little_more_than_one_thread),
        cmocka_unit_test(hiccups_do_not_cost_the_second_thread),
        cmocka_unit_test(a_suspended_run_soon_has_its_threads_back),
        cmocka_unit_test(a_stream_runs_each_task_once_with_or_without_its_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
