#include <stdio.h>

#include <sys/stat.h>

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

static staging *stage_new_files(const folder *claimed) {
    staging *draft = NULL;
    assert_ok(staging_begin(claimed, &draft, &error));
    g_autofree char *path = folder_file(staging_folder(draft), "a");
    put_text(path, "new");
    assert_ok(staging_retire(draft, "b", &error));
    return draft;
}

static void a_new_file_keeps_the_old_ones_permissions(G_GNUC_UNUSED void **state) {
    AUTO(folder) claimed = NULL;
    assert_ok(folder_claim("out", "audit", &claimed, &error));
    put_text("out/a", "old");
    assert_int_equal(chmod("out/a", 0600), 0);
    AUTO(staging) draft = stage_new_files(claimed);
    assert_ok(staging_retire(draft, "a", &error));
    assert_ok(staging_commit(draft, &error));
    assert_holds("out/a", "new");
    struct stat about;
    assert_true(stat("out/a", &about) == 0 && (about.st_mode & 0777) == 0600);
}

static void a_kill_leaves_all_old_files_or_all_new(G_GNUC_UNUSED void **state) {
    AUTO(folder) claimed = NULL;
    assert_ok(folder_claim("out", "train", &claimed, &error));
    put_text("out/a", "old");
    put_text("out/b", "old");
    put_text("out/notes", "mine");
    G_GNUC_UNUSED AUTO(staging) unfinished = stage_new_files(claimed);
    assert_ok(staging_finish("out", &error));
    assert_holds("out/a", "old");
    assert_holds("out/b", "old");

    G_GNUC_UNUSED AUTO(staging) finished = stage_new_files(claimed);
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
        scratch_test(a_new_file_keeps_the_old_ones_permissions),
        scratch_test(a_kill_leaves_all_old_files_or_all_new),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
