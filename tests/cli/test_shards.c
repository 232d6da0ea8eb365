/* --shard, and who may use a run folder at the same time. */
#include "cli/events.h"

#define AUDIT                                                                                      \
    "emotopic audit events.csv --label label --topics 2 --folds 2 --epochs 1 --controls 0 --json " \
    "--methods mask,leace,poe,last-layer --no-cache -q --encoder " TINY " "
#define CROSSVAL "emotopic crossval events.csv --label label --classifier linear --epochs 1 --json "
#define OLDER_PROCESSOR "ONEDNN_MAX_CPU_ISA=SSE41 OPENBLAS_CORETYPE=Nehalem "

static int start(void **state) {
    const int status = workspace_enter(state);
    write_events("events.csv", 120, 1);
    return status;
}

/* Rounds of `shards` until a plan finds nothing missing. */
#define ROUNDS(output, shards)                                                                     \
    "for round in 1 2 3 4; do { " shards "; } >/dev/null || exit; " AUDIT "--threads 1 -o " output \
    " --shard plan | grep -q 'complete.: true' && break; done; " AUDIT "--threads 1 -o " output    \
    " --shard summary"

static void shards_that_start_together_give_a_local_runs_result(void **state G_GNUC_UNUSED) {
    json_auto_t *local = shell_json(AUDIT "--threads 1 -o local");
    json_auto_t *result =
        shell_json(ROUNDS("shared", AUDIT "--threads 1 -o shared --shard 0/2 & " AUDIT
                                          "--threads 2 -o shared --shard 1/2 && wait $!"));
    assert_int_equal(json_object_del(result, "computed_on"), 0);
    assert_true(json_equal(result, local));
}

static void other_processors_follow_the_plan(void **state G_GNUC_UNUSED) {
    json_auto_t *planned = shell_json(AUDIT "--threads 1 -o mixed --shard plan");
    assert_int_equal(number(planned, "shard.missing"), number(planned, "shard.fits"));
    json_auto_t *entries = shell_json("ls mixed/plan | wc -l | sed 's/.*/[&]/'");
    json_auto_t *result =
        shell_json(ROUNDS("mixed", OLDER_PROCESSOR AUDIT "--threads 1 -o mixed --shard 1/1"));
    json_auto_t *later = shell_json("ls mixed/plan | wc -l | sed 's/.*/[&]/'");
    assert_true(json_equal(entries, later));
    assert_int_equal(json_array_size(member(result, "computed_on")), 2);
    assert_string_equal(json_string_value(member(result, "classifier.device")), "cpu (baseline)");
}

static void a_shard_trains_its_part_and_writes_no_result(void **state G_GNUC_UNUSED) {
    json_auto_t *first = shell_json(CROSSVAL "-o parts --shard 1/2");
    assert_int_equal(number(first, "shard.trained"), 3);
    assert_int_equal(number(first, "shard.missing"), 2);
    assert_refused(1, CROSSVAL "-o parts --shard summary", "2 of 5 fits are missing");
    json_auto_t *mended = shell_json("for fit in parts/fits/*; do echo >$fit; done; " CROSSVAL
                                     "-o parts --shard 1/1");
    assert_int_equal(number(mended, "shard.trained"), 5);
    json_auto_t *idle = shell_json(CROSSVAL "-o parts --shard 2/2");
    assert_true(json_is_true(member(idle, "shard.complete")));
    assert_false(g_file_test("parts/result.json", G_FILE_TEST_EXISTS));
    assert_refused(2, CROSSVAL "-o parts --shard 3/2", "I from 1 to N");
}

static void summaries_that_start_together_take_turns(void **state G_GNUC_UNUSED) {
    json_auto_t *local = shell_json(CROSSVAL);
    json_auto_t *result = shell_json(
        "set -e; " CROSSVAL "-o many --shard 1/1 >/dev/null; for i in 1 2 3 4; do " CROSSVAL
        "-o many --shard summary >/dev/null & all=\"$all $!\"; done; for one in $all; do "
        "wait $one; done; test -s many/report.html; cat many/result.json");
    assert_true(json_equal(member(result, "tasks"), member(local, "tasks")));
}

/* No lock shows another host's run, only its lease. */
static void a_run_on_another_host_is_respected(void **state G_GNUC_UNUSED) {
    json_auto_t *first = shell_json(CROSSVAL "-o busy");
    workspace_write("busy/.running-alone-abcdef@node7", "");
    assert_refused(1, CROSSVAL "-o busy --seed 2", "on node7, is using busy");
    assert_refused(1, CROSSVAL "-o busy --shard 1/2", "on node7, is using busy");
    json_auto_t *kept = shell_json("mv busy/.running-* busy/.running-shared-abcdef@node7; " CROSSVAL
                                   "-o busy --shard 1/2 >/dev/null && cat busy/result.json");
    assert_true(json_equal(first, kept));
    assert_refused(1, CROSSVAL "-o busy", "on node7, is using busy");
    json_decref(shell_json("touch -d '2 minutes ago' busy/.running-*; " CROSSVAL "-o busy"));
    assert_false(g_file_test("busy/.running-shared-abcdef@node7", G_FILE_TEST_EXISTS));
}

static void a_lock_on_this_host_is_respected(void **state G_GNUC_UNUSED) {
    json_decref(shell_json(CROSSVAL "-o held"));
    assert_refused(1, "flock --shared held/.emotopic " CROSSVAL "-o held", "is using held");
    assert_refused(1, "flock held/.emotopic " CROSSVAL "-o held --shard 1/2", "is using held");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shards_that_start_together_give_a_local_runs_result),
        cmocka_unit_test(other_processors_follow_the_plan),
        cmocka_unit_test(a_shard_trains_its_part_and_writes_no_result),
        cmocka_unit_test(summaries_that_start_together_take_turns),
        cmocka_unit_test(a_run_on_another_host_is_respected),
        cmocka_unit_test(a_lock_on_this_host_is_respected),
    };
    return cmocka_run_group_tests(tests, start, workspace_leave);
}
