#include "api/slurm_tools.h"

#include <stdlib.h>

enum { USUAL_MAX_ARRAY_SIZE = 1001 };

/* These would take the jobs out of our sight, or out of their order. */
static const char RESERVED[] =
    "^(--$|-[adJMoW]|--(array|clusters|dependency|job-name|output|test-only|wait|wrap)(=|$))";

static emo_status call(const char *const *words, char **printed, emo_error *error) {
    g_auto(GStrv) environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    /* A user's standing filters would hide jobs, and a waiting sbatch would never return. */
    for (char **name = names; *name; name++)
        if (g_regex_match_simple("^(SQUEUE_|SCANCEL_|SBATCH_(WAIT|ARRAY_INX)$)", *name, G_REGEX_RAW,
                                 0))
            environment = g_environ_unsetenv(environment, *name);
    g_autofree char *complaint = NULL;
    g_autoptr(GError) failure = NULL;
    int outcome;
    if (!g_spawn_sync(NULL, (char **)words, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, printed,
                      &complaint, &outcome, &failure))
        return FAIL(error, EMO_FAILED, "cannot run %s: %s", words[0], failure->message);
    if (!g_spawn_check_wait_status(outcome, &failure))
        return FAIL(error, EMO_FAILED, "%s failed: %s", words[0],
                    *g_strstrip(complaint) ? complaint : failure->message);
    return EMO_OK;
}

static emo_status add_users_words(const char *text, GStrvBuilder *words, emo_error *error) {
    g_auto(GStrv) parts = NULL;
    g_autoptr(GError) failure = NULL;
    if (!g_shell_parse_argv(text, NULL, &parts, &failure))
        return FAIL(error, EMO_BAD_INPUT, "--sbatch cannot be read: %s", failure->message);
    for (size_t i = 0; parts[i]; i++) {
        const bool follows_flag = i > 0 && parts[i - 1][0] == '-' && !strchr(parts[i - 1], '=');
        if (parts[i][0] != '-' && !follows_flag)
            return FAIL(error, EMO_BAD_INPUT,
                        "--sbatch takes options, as in '--mem=8G --account=lab', and not \"%s\"",
                        parts[i]);
        if (g_regex_match_simple(RESERVED, parts[i], G_REGEX_RAW, 0))
            return FAIL(error, EMO_BAD_INPUT,
                        "--sbatch cannot take %s, since emotopic names and orders the jobs itself; "
                        "leave it out, or submit jobs of your own with --shard",
                        parts[i]);
        g_strv_builder_add(words, parts[i]);
    }
    return EMO_OK;
}

emo_status slurm_resources(const settings *options, GStrv *out, emo_error *error) {
    g_autofree char *threads = options->threads ? g_strdup_printf("%d", options->threads) : NULL;
    const char *const named[][2] = {{"--partition=", options->partition},
                                    {"--time=", options->time},
                                    {"--gpus=", options->gpus},
                                    {"--cpus-per-task=", threads}};
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++) {
        g_autofree char *word = g_strconcat(named[i][0], named[i][1], NULL);
        if (named[i][1])
            g_strv_builder_add(words, word);
    }
    if (options->sbatch)
        TRY(add_users_words(options->sbatch, words, error));
    g_autofree char *program = g_find_program_in_path("sbatch");
    if (!program)
        return FAIL(error, EMO_BAD_INPUT,
                    "--on slurm needs sbatch, which is not on PATH; run this on the cluster's "
                    "login node, or use --shard with another scheduler");
    *out = g_strv_builder_end(words);
    return EMO_OK;
}

emo_status slurm_submit(char *const *resources, const char *const *own, long *id,
                        emo_error *error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "sbatch", "--parsable", NULL);
    g_strv_builder_addv(builder, (const char **)resources);
    g_strv_builder_addv(builder, (const char **)own);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *printed = NULL;
    TRY(call((const char *const *)words, &printed, error));
    /* A site's wrapper may print its own lines first. The last one is "ID" or "ID;CLUSTER". */
    const char *line = strrchr(g_strstrip(printed), '\n');
    *id = strtol(line ? line : printed, NULL, 10);
    if (*id <= 0)
        return FAIL(error, EMO_FAILED, "sbatch printed \"%s\" in place of a job's number", printed);
    return EMO_OK;
}

emo_status slurm_cancel(long id, emo_error *error) {
    g_autofree char *number = g_strdup_printf("%ld", id), *printed = NULL;
    return call((const char *[]){"scancel", number, NULL}, &printed, error);
}

static size_t setting_or(const char *config, const char *name, size_t otherwise) {
    const char *found = config ? strstr(config, name) : NULL;
    found = found ? strchr(found, '=') : NULL;
    return found ? strtoul(found + 1, NULL, 10) : otherwise;
}

/* Some sites keep scontrol from their users. If Slurm's default is too much there, sbatch says so.
 */
emo_status slurm_array_limit(size_t *out, emo_error *error) {
    g_autofree char *config = NULL;
    call((const char *[]){"scontrol", "show", "config", NULL}, &config, NULL);
    const size_t indices = setting_or(config, "\nMaxArraySize", USUAL_MAX_ARRAY_SIZE);
    *out = MIN(indices, setting_or(config, "max_array_tasks", indices));
    if (*out == 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "this cluster allows no job arrays (MaxArraySize is 0); submit jobs of your "
                    "own with --shard");
    return EMO_OK;
}

emo_status slurm_queue_read(const char *name, slurm_queue *out, emo_error *error) {
    g_autofree char *printed = NULL;
    TRY(call((const char *[]){"squeue", "--noheader", "--all", "--array", "--format=%i|%T|%r",
                              "--name", name, NULL},
             &printed, error));
    g_auto(GStrv) lines = g_strsplit(printed, "\n", -1);
    bool running = false;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "|", 3);
        if (g_strv_length(fields) < 3 || g_str_equal(fields[1], "COMPLETING"))
            continue;
        if (!out->jobs)
            out->jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_hash_table_add(out->jobs, g_strdup(fields[0]));
        g_hash_table_add(out->jobs, g_strndup(fields[0], strcspn(fields[0], "_")));
        running |= !g_str_equal(fields[1], "PENDING");
        if (!out->reason &&
            !g_strv_contains((const char *[]){"None", "Dependency", NULL}, fields[2]))
            out->reason = g_strdup(fields[2]);
    }
    if (running)
        g_clear_pointer(&out->reason, g_free);
    return EMO_OK;
}

void slurm_queue_clear(slurm_queue *queue) {
    g_clear_pointer(&queue->jobs, g_hash_table_unref);
    g_clear_pointer(&queue->reason, g_free);
}

bool slurm_queue_has(const slurm_queue *queue, long id, long task) {
    g_autofree char *name =
        task == ANY_TASK ? g_strdup_printf("%ld", id) : g_strdup_printf("%ld_%ld", id, task);
    return queue->jobs && g_hash_table_contains(queue->jobs, name);
}
