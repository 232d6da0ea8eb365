/* Every seed, and every input that once broke a parser, through the fuzzer's own entry points. A
 * file of seeds/ whose name starts with "refused" must be refused, and any other accepted. */
#include "support/check.h"
#include "target.h"

static void replay(const fuzz_target *target, const char *name, const char *input, size_t size) {
    emo_error error;
    const bool refused = fuzz_read(target, input, size, &error) != EMO_OK;
    if (refused != g_str_has_prefix(name, "refused"))
        fail_msg("%s/%s: %s", target->name, name, refused ? error.message : "it was accepted");
    if (size > 1)
        fuzz_read(target, input, size / 2, &error);
}

static size_t replay_kept_seeds(const fuzz_target *target) {
    g_autofree char *folder = g_build_filename(SOURCE_DIR, "tests/fuzz/seeds", target->name, NULL);
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    size_t count = 0;
    for (const char *name; names && (name = g_dir_read_name(names)); count++) {
        g_autoptr(bundle) file = bundle_new();
        bundle_add_from(file, folder, name);
        replay(target, name, bundle_at(file, 0)->bytes->str, bundle_at(file, 0)->bytes->len);
    }
    return count;
}

static void seeds_are_read_as_their_names_say(void **state) {
    const fuzz_target *target = *state;
    g_autoptr(GPtrArray) made = fuzz_made_seeds(target);
    for (guint i = 0; i < made->len; i++) {
        const GString *seed = made->pdata[i];
        g_autofree char *name = g_strdup_printf("made-%u", i);
        replay(target, name, seed->str, seed->len);
    }
    assert_true(made->len + replay_kept_seeds(target) > 1);
}

int main(void) {
    struct CMUnitTest tests[FUZZ_TARGETS];
    for (size_t i = 0; i < FUZZ_TARGETS; i++)
        tests[i] = (struct CMUnitTest){.name = fuzz_targets[i]->name,
                                       .test_func = seeds_are_read_as_their_names_say,
                                       .initial_state = (void *)fuzz_targets[i]};
    fuzz_enter();
    return cmocka_run_group_tests(tests, NULL, workspace_leave);
}
