#include "target.h"

#include <omp.h>
#include <string.h>

#include "store/key.h"

const fuzz_target *const fuzz_targets[] = {&npy_target,       &safetensors_target, &vectors_target,
                                           &tokenizer_target, &runs_target,        &data_target};

bool fuzz_true_keys;

/* The linker sends the calls of key_finish here. */
content_key true_key_finish(key_builder *key) __asm__("__real_key_finish");
content_key level_key_finish(key_builder *key) __asm__("__wrap_key_finish");

content_key level_key_finish(key_builder *key) {
    content_key result = true_key_finish(key);
    if (!fuzz_true_keys)
        memset(result.hex, '0', sizeof result.hex - 1);
    return result;
}

void fuzz_enter(void) {
    g_assert_true(workspace_enter(NULL) == 0);
    /* A changed file may name any model. */
    g_setenv("HF_HUB_OFFLINE", "1", TRUE);
    g_setenv("HF_HUB_CACHE", "no-models", TRUE);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    omp_set_num_threads(1);
}

emo_status fuzz_read(const fuzz_target *target, const void *input, size_t size, emo_error *error) {
    *error = (emo_error){0};
    const emo_status status = target->read(input, size, error);
    g_assert_true(status == EMO_OK || error->message[0]);
    if (status == EMO_NO_MEMORY)
        g_error("%s", error->message);
    return status;
}

static void free_string(void *string) {
    g_string_free(string, TRUE);
}

GPtrArray *fuzz_made_seeds(const fuzz_target *target) {
    GPtrArray *seeds = g_ptr_array_new_with_free_func(free_string);
    if (target->make_seeds)
        target->make_seeds(seeds);
    return seeds;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(emo_job, emo_job_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(emo_result, emo_result_free)

emo_status fuzz_run_job(const char *command, const char *const *options, emo_error *error) {
    g_autoptr(emo_job) job = NULL;
    g_autoptr(emo_result) result = NULL;
    TRY(emo_job_new(command, &job, error));
    TRY(emo_job_set(job, "threads", "1", error));
    for (; *options; options += 2)
        TRY(emo_job_set(job, options[0], options[1], error));
    return emo_job_run(job, &result, error);
}
