#include <stdio.h>

#include "store/scratch.h"
#include "store/staging.h"

static void a_folder_serves_one_run_and_one_kind(G_GNUC_UNUSED void **state) {
    AUTO(folder) first = NULL;
    AUTO(folder) second = NULL;
    assert_ok(folder_claim("deep/out", "audit", &first, &error));
    put_text("deep/out/result.json", "{}");
    put_text("deep/out/.emotopic-writing-abcdef", "left by a kill");
    assert_fails(folder_claim("deep/out", "audit", &second, &error), EMO_FAILED, "another run");
    folder_free(TAKE(first));
    assert_fails(folder_claim("deep/out", "train", &second, &error), EMO_BAD_INPUT,
                 "emotopic audit");
    assert_ok(folder_claim("deep/out", "audit", &second, &error));
    assert_holds("deep/out/result.json", "{}");
    assert_int_equal(count_entries("deep/out"), 2);
}

static void other_peoples_folders_are_left_alone(G_GNUC_UNUSED void **state) {
    AUTO(folder) claimed = NULL;
    put_text("theirs/thesis.tex", "years of work");
    assert_fails(folder_claim("theirs", "audit", &claimed, &error), EMO_BAD_INPUT, "did not write");
    assert_int_equal(count_entries("theirs"), 1);
    assert_fails(folder_claim("theirs/thesis.tex", "audit", &claimed, &error), EMO_BAD_INPUT,
                 "is a file");
    put_text("theirs/.emotopic", "something else");
    assert_fails(folder_claim("theirs", "audit", &claimed, &error), EMO_BAD_INPUT, "did not write");
    put_text("theirs/.emotopic", "{\"format\": 2, \"kind\": \"audit\"}");
    assert_fails(folder_claim("theirs", "audit", &claimed, &error), EMO_BAD_INPUT, "newer");
    assert_holds("theirs/thesis.tex", "years of work");
}

static void an_unused_folder_is_left_as_found(G_GNUC_UNUSED void **state) {
    assert_ok(folder_make("empty", 0777, &error));
    const char *paths[] = {"new", "empty"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        AUTO(folder) claimed = NULL;
        assert_ok(folder_claim(paths[i], "audit", &claimed, &error));
    }
    assert_false(file_exists("new"));
    assert_true(file_exists("empty"));
    assert_int_equal(count_entries("empty"), 0);
}

static void stage_new_files(const folder *claimed) {
    g_autofree char *staged = NULL;
    assert_ok(staging_begin(claimed, &staged, &error));
    g_autofree char *path = g_build_filename(staged, "a", NULL);
    put_text(path, "new");
    assert_ok(staging_retire(staged, "a", &error));
    assert_ok(staging_retire(staged, "b", &error));
}

static void a_kill_leaves_all_old_files_or_all_new(G_GNUC_UNUSED void **state) {
    AUTO(folder) claimed = NULL;
    assert_ok(folder_claim("out", "train", &claimed, &error));
    put_text("out/a", "old");
    put_text("out/b", "old");
    put_text("out/notes", "mine");
    stage_new_files(claimed);
    assert_ok(staging_finish("out", &error));
    assert_holds("out/a", "old");
    assert_holds("out/b", "old");

    stage_new_files(claimed);
    assert_int_equal(rename("out/.emotopic-staged", "out/.emotopic-committed"), 0);
    assert_ok(staging_finish("out", &error));
    assert_holds("out/a", "new");
    assert_holds("out/notes", "mine");
    assert_int_equal(count_entries("out"), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_folder_serves_one_run_and_one_kind),
        scratch_test(other_peoples_folders_are_left_alone),
        scratch_test(an_unused_folder_is_left_as_found),
        scratch_test(a_kill_leaves_all_old_files_or_all_new),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
