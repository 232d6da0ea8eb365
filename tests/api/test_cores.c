/* Quotas, read from imitations of /proc and /sys. */
#include <glib.h>
#include <limits.h>

#include "api/cores.h"
#include "support/check.h"
#include "support/workspace.h"

static void put(const char *path, const char *text) {
    g_autofree char *folder = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    workspace_write(path, text);
}

static void the_tightest_group_of_version_2_counts(void **state) {
    (void)state;
    put("two/proc/self/cgroup", "0::/pod/job\n");
    put("two/sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
    assert_int_equal(cores_in_quota("two"), INT_MAX);
    put("two/sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
    assert_int_equal(cores_in_quota("two"), 3);
    put("two/sys/fs/cgroup/pod/job/cpu.max", "10000 100000\n");
    assert_int_equal(cores_in_quota("two"), 1);
}

static void a_container_of_version_1_sees_its_group_at_the_top(void **state) {
    (void)state;
    put("one/proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n0::/\n");
    put("one/sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
    put("one/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(cores_in_quota("one"), INT_MAX);
    put("one/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
    assert_int_equal(cores_in_quota("one"), 4);
}

static void what_is_missing_or_garbled_sets_no_limit(void **state) {
    (void)state;
    assert_int_equal(cores_in_quota("none"), INT_MAX);
    put("odd/proc/self/cgroup", "nonsense\n\n0::\n0::/\n");
    put("odd/sys/fs/cgroup/cpu.max", "100000 0");
    assert_int_equal(cores_in_quota("odd"), INT_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_group_of_version_2_counts),
        cmocka_unit_test(a_container_of_version_1_sees_its_group_at_the_top),
        cmocka_unit_test(what_is_missing_or_garbled_sets_no_limit),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
