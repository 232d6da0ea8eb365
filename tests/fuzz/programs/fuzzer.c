/* libFuzzer's hooks. It passes over flags with two dashes, so ours have those:
 *
 *     fuzzer --target=NAME --seconds=N --corpus=DIR [libFuzzer's flags] DIR...
 *
 * The seeds that the target makes go into the corpus. All paths must be absolute. */
#include <signal.h>
#include <time.h>

#include "json_mutation.h"
#include "target.h"

size_t LLVMFuzzerMutate(uint8_t *input, size_t size, size_t room);

static const fuzz_target *chosen;

static const char *flag_value(char **words, const char *flag) {
    while (*words && !g_str_has_prefix(*words, flag))
        words++;
    return *words ? *words + strlen(flag) : NULL;
}

/* libFuzzer's own limit counts the clock, which says little on a busy machine. It ends in good
 * order on SIGUSR1. */
static void stop_after_cpu_time(int seconds) {
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    timer_t timer;
    g_assert_true(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0 &&
                  timer_settime(timer, 0, &(struct itimerspec){.it_value = {seconds, 0}}, NULL) ==
                      0);
}

static void write_seeds(const char *folder) {
    g_autoptr(GPtrArray) seeds = fuzz_made_seeds(chosen);
    for (guint i = 0; i < seeds->len; i++) {
        const GString *seed = seeds->pdata[i];
        g_autofree char *path = g_strdup_printf("%s/made-%u", folder, i);
        workspace_write_bytes(path, seed->str, seed->len);
    }
}

static void leave(void) {
    workspace_leave(NULL);
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *count, char ***words) {
    for (size_t i = 0; i < FUZZ_TARGETS; i++)
        if (g_strcmp0(flag_value(*words, "--target="), fuzz_targets[i]->name) == 0)
            chosen = fuzz_targets[i];
    if (!chosen) {
        g_printerr("--target= must name a dictionary of tests/fuzz/words\n");
        exit(2);
    }
    fuzz_enter();
    atexit(leave);
    if (flag_value(*words, "--corpus="))
        write_seeds(flag_value(*words, "--corpus="));
    if (flag_value(*words, "--seconds="))
        stop_after_cpu_time((int)strtol(flag_value(*words, "--seconds="), NULL, 10));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size) {
    emo_error error;
    fuzz_read(chosen, input, size, &error);
    return 0;
}

/* Most changes stay within one file of a bundle, and half of those to JSON leave it valid. */
size_t LLVMFuzzerCustomMutator(uint8_t *input, size_t size, size_t room, unsigned seed) {
    rng draws = {seed};
    g_autoptr(bundle) files = bundle_parse(input, size);
    if (files->len == 0 || size >= room || rng_below(&draws, 10) == 0)
        return LLVMFuzzerMutate(input, size, room);
    GString *bytes = bundle_at(files, rng_below(&draws, files->len))->bytes;
    if (rng_below(&draws, 2) == 0 || !json_mutate(bytes, &draws)) {
        const size_t length = bytes->len, most = length + room - size;
        g_string_set_size(bytes, most);
        g_string_set_size(bytes, LLVMFuzzerMutate((uint8_t *)bytes->str, length, most));
    }
    g_autoptr(GString) joined = bundle_join(files);
    memcpy(input, joined->str, MIN(joined->len, room));
    return MIN(joined->len, room);
}
