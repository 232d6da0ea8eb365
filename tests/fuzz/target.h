/* The entry points that libFuzzer drives, and that test_replay.c feeds with their seeds. */
#ifndef EMO_TESTS_FUZZ_TARGET_H
#define EMO_TESTS_FUZZ_TARGET_H

#include <stdint.h>

#include "base/memory.h"
#include "bundle.h"
#include "support/workspace.h"

#define TINY_ENCODER SOURCE_DIR "/tests/data/tiny-encoder"

typedef struct fuzz_target {
    const char *name; /* also of its folder in seeds/ and its dictionary in words/ */
    /* Reads the input as the product does, and aborts if what it accepts is unsound. */
    emo_status (*read)(const void *input, size_t size, emo_error *error);
    /* Optional. Adds seeds (GString) that our own writers make, so that they follow the formats. */
    void (*make_seeds)(GPtrArray *seeds);
} fuzz_target;

extern const fuzz_target data_target, npy_target, safetensors_target, tokenizer_target,
    vectors_target, runs_target;

enum { FUZZ_TARGETS = 6 };
extern const fuzz_target *const fuzz_targets[FUZZ_TARGETS];

/* Unless this is set, all keys and checksums are equal. Changed files then get past them, as a file
 * would that was made to match. */
extern bool fuzz_true_keys;

/* Goes to a temporary folder, which workspace_leave removes, and shuts off the network. */
void fuzz_enter(void);

/* Aborts also if a failure has no message, or a small input is said to need too much memory. */
emo_status fuzz_read(const fuzz_target *target, const void *input, size_t size, emo_error *error);

/* An array of GString. */
GPtrArray *fuzz_made_seeds(const fuzz_target *target);

/* Runs a command through the public interface. `options` are names and values in turn. */
#define RUN_JOB(error, command, ...)                                                               \
    fuzz_run_job((command), (const char *const[]){__VA_ARGS__, NULL}, (error))
emo_status fuzz_run_job(const char *command, const char *const *options, emo_error *error);

#endif
