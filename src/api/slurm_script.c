#include "api/slurm_script.h"

#include <dlfcn.h>

#define PROGRAM "emotopic"

static const char *const OF_THE_CALLER[] = {"json", "quiet", "help", "no-wait", "shard", NULL};
static const char *const OF_SLURM[] = {"on", "jobs", "partition", "time", "gpus", "sbatch", NULL};
static const char *const OF_THE_NODE[] = {"output", "threads", "device", "no-cache", NULL};

/* The caller may be Python or any C program, so its own path is of no use. */
emo_status slurm_find_command(char **out, emo_error *error) {
    static const char *const places[] = {PROGRAM, "../bin/" PROGRAM, "../../bin/" PROGRAM};
    Dl_info self;
    AUTO_FREE char *library = dladdr(places, &self) ? realpath(self.dli_fname, NULL) : NULL;
    g_autofree char *beside = library ? g_path_get_dirname(library) : NULL;
    for (size_t i = 0; beside && i < COUNT_OF(places); i++) {
        g_autofree char *path = g_canonicalize_filename(places[i], beside);
        *out = g_find_program_in_path(path);
        if (*out)
            return EMO_OK;
    }
    *out = g_find_program_in_path(PROGRAM);
    if (!*out)
        return FAIL(error, EMO_BAD_INPUT,
                    "Slurm's jobs run the command " PROGRAM ", which is neither beside the library "
                    "nor on PATH; install it where the nodes can read it");
    return EMO_OK;
}

content_key slurm_study_key(const emo_job *job) {
    key_builder key = key_begin("study " EMO_VERSION);
    emo_option about;
    for (size_t i = 0; emo_job_option_at(job, i, &about); i++)
        if (!g_strv_contains(OF_THE_CALLER, about.name) && !g_strv_contains(OF_SLURM, about.name) &&
            !g_strv_contains(OF_THE_NODE, about.name))
            key_add_text(&key, emo_job_get(job, about.name));
    return key_finish(&key);
}

static void append_word(GString *script, const char *before, const char *word) {
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(script, "%s%s", before, quoted);
}

static void append_flags(GString *script, const emo_job *job, bool summary) {
    emo_option about;
    for (size_t i = 0; emo_job_option_at(job, i, &about); i++) {
        const char *value = g_hash_table_lookup(job->values, about.name);
        if (!value || about.positional || g_strv_contains(OF_THE_CALLER, about.name) ||
            (!summary && g_strv_contains(OF_SLURM, about.name)))
            continue;
        g_string_append_printf(script, " \\\n    --%s", about.name);
        append_word(script, "=", value);
    }
}

static void append_data(GString *script, const emo_job *job) {
    g_string_append(script, " \\\n    --");
    emo_option about;
    for (size_t i = 0; emo_job_option_at(job, i, &about); i++) {
        if (!about.positional)
            continue;
        g_auto(GStrv) words =
            g_strsplit(emo_job_get(job, about.name), "\n", about.several ? -1 : 1);
        for (char **word = words; *word; word++)
            append_word(script, " ", *word);
    }
}

/* sbatch looks for #SBATCH lines only down to the first command, which holds no text of the user's.
 * Where Slurm does not bind a job to its cores, OpenMP would take all of the node's. */
char *slurm_script(const emo_job *job, const char *program, const content_key *step, int shards) {
    g_autofree char *here = g_get_current_dir();
    GString *script = g_string_new("#!/bin/sh\nset -e\n");
    g_string_append_printf(script, "export HF_HUB_OFFLINE=1 " STEP_VARIABLE "=%s\n", step->hex);
    g_string_append(script, "export OMP_NUM_THREADS=\"${SLURM_CPUS_ON_NODE:-1}\"\n");
    append_word(script, "cd ", here);
    append_word(script, "\nexec ", program);
    g_string_append_printf(script, " %s", job->command->about.name);
    if (shards)
        g_string_append_printf(script, " --shard=\"$(($1 + SLURM_ARRAY_TASK_ID))/%d\"", shards);
    else
        g_string_append(script, " --shard=summary");
    append_flags(script, job, !shards);
    append_data(script, job);
    return g_string_free(g_string_append_c(script, '\n'), FALSE);
}
