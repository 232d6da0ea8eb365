/* --on slurm against the mock in tests/slurm/mock, whose arrays have at most 3 tasks. */
#include "cli/events.h"

#define CROSSVAL                                                                                   \
    "emotopic crossval --label label --classifier linear --folds 5 --epochs 2 --threads 1 --json "
#define SUBMIT CROSSVAL "events.csv -o out --on slurm --jobs 5 "

static int start(void **state) {
    g_autofree char *path = g_strconcat(SOURCE_DIR "/tests/slurm/mock:", g_getenv("PATH"), NULL);
    if (!g_setenv("PATH", path, TRUE) || workspace_enter(state))
        return -1;
    write_events("events.csv", 60, 1);
    return 0;
}

static void assert_same_result(const char *script, const char *local) {
    json_auto_t *result = shell_json(script), *expected = shell_json(local);
    assert_int_equal(json_object_del(result, "computed_on"), 0);
    assert_true(json_equal(result, expected));
}

static void shards_go_in_arrays_with_the_users_options(void **state G_GNUC_UNUSED) {
    json_auto_t *queued = shell_json(SUBMIT "--no-wait --partition big --time 1:00 --gpus a100:1 "
                                            "--sbatch '--mem=8G --comment \"a b\"' --device cuda");
    assert_int_equal(number(queued, "slurm.summary"), 103);
    assert_prints("head -n 9 queue/101.args | paste -sd '|'",
                  "--parsable|--partition=big|--time=1:00|--gpus=a100:1|--cpus-per-task=1|--mem=8G|"
                  "--comment|a b|--array=0-2\n");
    assert_prints("grep -h -e --array -e --dependency queue/10[23].args",
                  "--array=0-1\n--dependency=afterany:101:102\n");
    assert_prints("grep -c -e \"--device='cuda'\" -e HF_HUB_OFFLINE=1 queue/101.sh", "2\n");
    assert_prints("ls out/fits", "");
}

static void a_rerun_submits_only_what_is_missing_and_not_queued(void **state G_GNUC_UNUSED) {
    json_decref(shell_json(SUBMIT "--no-wait"));
    json_decref(shell_json(SUBMIT "--no-wait"));
    assert_prints("ls queue/waiting | xargs", "101_0 101_1 101_2 102_0 102_1 103\n");
    assert_refused(1, SUBMIT "--seed 2", "from another command");
    assert_refused(1, CROSSVAL "events.csv -o out", "scancel --name=emotopic-");

    assert_prints("run-jobs 101_0 && scancel 101_2 && scancel 102_1", "");
    json_auto_t *queued = shell_json(SUBMIT "--no-wait");
    assert_int_equal(number(queued, "slurm.finished"), 1);
    assert_prints("ls queue/waiting | xargs", "101_1 102_0 104_2 105_1 106\n");
    assert_prints("grep -e --dependency queue/106.args", "--dependency=afterany:101:102:104:105\n");
    assert_same_result("run-jobs && cat out/result.json", CROSSVAL "events.csv");
    assert_same_result(SUBMIT, CROSSVAL "events.csv");
    assert_prints("wc -l <queue/count", "6\n");
}

static void a_summary_submits_the_next_step(void **state G_GNUC_UNUSED) {
#define TASKS "events.csv --appraisal pleasant,loss --task pipeline,joint "
    assert_same_result("(" CROSSVAL TASKS "-o out --on slurm --jobs 2 &"
                       " until [ -f queue/waiting/102 ]; do sleep 0.02; done; run-jobs; wait $!)",
                       CROSSVAL TASKS);
    assert_prints("wc -l <queue/count", "4\n");
}

static void nodes_need_no_sbatch(void **state G_GNUC_UNUSED) {
#define STEP CROSSVAL TASKS "-o out --on slurm --jobs 1 --no-wait >/dev/null && "
#define WITHOUT_SBATCH "sed -i 's|^exec|PATH=/nowhere exec|' queue/*.sh && run-jobs && "
    assert_prints(STEP WITHOUT_SBATCH "grep -c 'next step' out/slurm/logs/102.json", "1\n");
    assert_same_result(STEP WITHOUT_SBATCH "cat out/result.json", CROSSVAL TASKS);
}

/* Runs `then` once the command follows its jobs. */
#define WHILE_FOLLOWING(then)                                                                      \
    "rm -f notes; env --default-signal=INT " SUBMIT "2>notes &"                                    \
    " until grep -qs Following notes; do sleep 0.02; done; " then                                  \
    "; wait $!; status=$?; cat notes >&2; exit $status"

static void stopping_the_command_leaves_the_jobs(void **state G_GNUC_UNUSED) {
    assert_refused(130, WHILE_FOLLOWING("kill -INT $!"), "`scancel --name=emotopic-");
    assert_prints("ls queue/waiting | wc -l", "6\n");
}

static void failed_jobs_are_explained(void **state G_GNUC_UNUSED) {
    assert_refused(1, SUBMIT "--partition none", "invalid partition specified");
    assert_refused(1, WHILE_FOLLOWING("scancel 102_0; run-jobs"), "1 of 5 fits missing");
    assert_refused(2, WHILE_FOLLOWING("echo 'one more,joy,1,0,9,x' >>events.csv; run-jobs"),
                   "has changed since then");
    assert_prints("ls out/fits | wc -l; ls out", "4\nfits\nplan\nslurm\n");
    write_events("events.csv", 60, 1);
}

static void a_gate_trips_the_command_that_waits(void **state G_GNUC_UNUSED) {
#define GATED                                                                                      \
    "emotopic audit events.csv --label label --topic valence --held-out 0 --epochs 1 --methods "   \
    "baseline --fail-on association -o out --on slurm --jobs 1" ENCODER
    write_events("events.csv", 150, 1);
    assert_refused(2, GATED " --no-wait", "leave out --no-wait");
    assert_refused(
        3, GATED " & until [ -f queue/waiting/102 ]; do sleep 0.02; done; run-jobs; wait $!",
        "the gate tripped");
    write_events("events.csv", 60, 1);
}

static void users_words_stay_words(void **state G_GNUC_UNUSED) {
#define ODD "\"$(cat odd)\" "
    workspace_write("odd", "-it's \"$(touch hit)\" `touch hit`; %j\n#SBATCH --wait");
    assert_same_result("cp events.csv ./" ODD "&& " CROSSVAL "--on slurm --no-wait -o out" ODD
                       "-- " ODD ">/dev/null && run-jobs && cat out-*/result.json",
                       CROSSVAL "-- " ODD);
    assert_false(g_file_test("hit", G_FILE_TEST_EXISTS));
}

static void standard_input_and_pipes_reach_the_nodes(void **state G_GNUC_UNUSED) {
    json_auto_t *local = shell_json(CROSSVAL "events.csv");
    json_auto_t *result = shell_json("for twice in 1 2; do cat events.csv | " CROSSVAL
                                     "- -o out --on slurm --no-wait >/dev/null"
                                     " || exit; done; run-jobs; cat out/result.json");
    assert_true(json_equal(member(result, "tasks"), member(local, "tasks")));
    assert_prints("stat -c %a out/inputs", "700\n");
    json_auto_t *piped = shell_json("cat events.csv | " CROSSVAL "/dev/fd/0 -o out-piped --on slurm"
                                    " --no-wait >/dev/null && run-jobs; cat out-piped/result.json");
    assert_true(json_equal(member(piped, "tasks"), member(local, "tasks")));
}

static void wrong_options_are_refused(void **state G_GNUC_UNUSED) {
    assert_refused(2, CROSSVAL "events.csv --on slurm", "-o DIR");
    assert_refused(2, CROSSVAL "events.csv --time 5", "need --on slurm");
    assert_refused(2, SUBMIT "--shard 1/2", "leave out --shard");
    assert_refused(2, SUBMIT "--sbatch --array=1-5", "cannot take --array=1-5");
    assert_refused(2, SUBMIT "--sbatch mem=8G", "--sbatch takes options");
    assert_refused(2, SUBMIT "-o 'out\\a'", "backslash");
    assert_refused(2, "PATH=" BUILD_DIR " " SUBMIT, "needs sbatch");
    assert_refused(2, SUBMIT "--no-wait && echo '{\"format\": 1}' >out/slurm/jobs.json; " SUBMIT,
                   "jobs.json is damaged");
}

static int clear(void **state G_GNUC_UNUSED) {
    assert_prints("rm -rf queue out*", "");
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(shards_go_in_arrays_with_the_users_options, clear),
        cmocka_unit_test_setup(a_rerun_submits_only_what_is_missing_and_not_queued, clear),
        cmocka_unit_test_setup(a_summary_submits_the_next_step, clear),
        cmocka_unit_test_setup(nodes_need_no_sbatch, clear),
        cmocka_unit_test_setup(stopping_the_command_leaves_the_jobs, clear),
        cmocka_unit_test_setup(failed_jobs_are_explained, clear),
        cmocka_unit_test_setup(a_gate_trips_the_command_that_waits, clear),
        cmocka_unit_test_setup(users_words_stay_words, clear),
        cmocka_unit_test_setup(standard_input_and_pipes_reach_the_nodes, clear),
        cmocka_unit_test_setup(wrong_options_are_refused, clear),
    };
    return cmocka_run_group_tests(tests, start, workspace_leave);
}
