#include "api/cluster.h"

#include <omp.h>

#include "api/run_folder.h"
#include "api/run_manifest.h"
#include "api/slurm_script.h"
#include "api/slurm_submit.h"
#include "api/slurm_watch.h"
#include "api/spool.h"
#include "base/threads.h"
#include "store/plan.h"

enum { MOST_SHARDS = 1000000 };

DEFINE_AUTO(emo_job)

typedef struct role {
    const emo_job *job;
    settings options;
    const progress *listener;
    study_output *output;
    shard part;
    char *plan;
    char *program;   /* with --on slurm */
    GStrv resources; /* likewise */
} role;

static void role_clear(role *self) {
    g_ptr_array_unref(self->part.fits);
    g_free(self->plan);
    g_free(self->program);
    g_strfreev(self->resources);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(role, role_clear)

static bool is_on_slurm(const settings *options) {
    return g_strcmp0(options->on, "slurm") == 0;
}

/* Schedulers count from 0 or from 1, so shard 0 is shard N. */
static emo_status parse_shard(const char *text, shard *part, emo_error *error) {
    part->summarises = g_str_equal(text, "summary");
    if (part->summarises || g_str_equal(text, "plan"))
        return EMO_OK;
    g_auto(GStrv) halves = g_strsplit(text, "/", 2);
    gint64 number, count;
    if (!halves[1] || !g_ascii_string_to_signed(halves[1], 10, 1, MOST_SHARDS, &count, NULL) ||
        !g_ascii_string_to_signed(halves[0], 10, 0, count, &number, NULL))
        return FAIL(error, EMO_BAD_INPUT,
                    "--shard takes I/N with I from 1 to N, such as 3/8, or plan, or summary; not "
                    "\"%s\"",
                    text);
    part->count = (int)count;
    part->index = (int)((number + count - 1) % count);
    return EMO_OK;
}

static emo_status choose_role(role *self, emo_error *error) {
    const settings *options = &self->options;
    const bool slurm = is_on_slurm(options);
    if (!slurm && (options->partition || options->time || options->gpus || options->sbatch ||
                   options->jobs || options->no_wait))
        return FAIL(error, EMO_BAD_INPUT,
                    "--jobs, --partition, --time, --gpus, --sbatch and --no-wait need --on slurm");
    if ((slurm || options->shard) && !options->output)
        return FAIL(error, EMO_BAD_INPUT,
                    "shards need -o DIR, a folder that all of them can reach");
    if (options->no_wait && (options->fail_on || options->against))
        return FAIL(error, EMO_BAD_INPUT, "a gate has to wait for the result; leave out --no-wait");
    if (options->shard) {
        TRY(parse_shard(options->shard, &self->part, error));
        self->part.wanted = g_getenv(STEP_VARIABLE);
    }
    if (slurm && options->shard && !(self->part.summarises && g_getenv("SLURM_JOB_ID")))
        return FAIL(error, EMO_BAD_INPUT, "--on slurm makes its own shards; leave out --shard");
    return EMO_OK;
}

static emo_status prepare_to_submit(role *self, emo_error *error) {
    TRY(slurm_resources(&self->options, &self->resources, error));
    return slurm_find_command(&self->program, error);
}

/* A study that stops on purpose has not failed. */
static emo_status run_study(role *self, settings options, emo_error *error) {
    G_GNUC_UNUSED g_auto(thread_scope) threads = threads_enter(&options);
    TRY(threads_start(error));
    json_auto_t *manifest = NULL;
    TRY(run_manifest_new(self->job->command, &options, &manifest, error));
    options.manifest = manifest;
    options.plan = self->plan;
    options.part = options.shard || is_on_slurm(&options) ? &self->part : NULL;
    const emo_status status =
        self->job->command->run(&options, self->listener, self->output, error);
    if (!self->part.stopped)
        return status;
    json_object_clear(self->output->result);
    g_string_truncate(self->output->summary, 0);
    return EMO_OK;
}

/* A folder that shards have used is finished by their plan. */
static emo_status run_alone(role *self, emo_error *error) {
    const char *path = self->options.output;
    if (!self->plan || !(self->job->command->bit & SHARDED) ||
        !g_file_test(self->plan, G_FILE_TEST_IS_DIR)) {
        g_clear_pointer(&self->plan, g_free);
        return run_study(self, self->options, error);
    }
    g_auto(slurm_record) record = {0};
    g_auto(slurm_queue) queue = {0};
    TRY(slurm_record_load(path, &record, error));
    /* The folder may have been copied to a machine without Slurm. */
    if (slurm_record_queue(&record, &queue, NULL) == EMO_OK)
        TRY(slurm_refuse_others(&record, &queue, NULL, error));
    return run_study(self, self->options, error);
}

static emo_status run_shard(role *self, emo_error *error) {
    TRY(run_study(self, self->options, error));
    const shard *part = &self->part;
    if (!part->stopped)
        return EMO_OK;
    g_autoptr(GArray) missing = run_folder_missing(self->options.output, part->fits);
    if (part->summarises)
        return FAIL(error, EMO_FAILED,
                    "%u of %u fits are missing; run the shards again, or leave out --shard to "
                    "train those here",
                    missing->len, part->fits->len);
    json_object_set_new(self->output->result, "shard",
                        json_pack("{sI sI sI sb}", "fits", (json_int_t)part->fits->len, "trained",
                                  (json_int_t)part->trained, "missing", (json_int_t)missing->len,
                                  "complete", part->fits->len == 0));
    if (part->fits->len == 0)
        g_string_append(self->output->summary,
                        "All fits are finished; --shard summary writes the result.\n");
    else
        g_string_append_printf(
            self->output->summary,
            "Of this step's %u fits, %zu were trained here and %u are missing.\n", part->fits->len,
            part->trained, missing->len);
    return EMO_OK;
}

static emo_status submit(const role *self, long summary, emo_error *error) {
    const submission request = {self->job,   &self->options, self->program, self->resources,
                                &self->part, summary,        self->listener};
    return slurm_submit_step(&request, error);
}

static emo_status submit_next_step(role *self, long id, emo_error *error) {
    emo_status status = prepare_to_submit(self, error);
    if (status == EMO_OK)
        status = submit(self, id, error);
    if (status != EMO_OK)
        error_prefix(error, "run the same command again to submit the study's next step, which "
                            "the summary job could not");
    return status;
}

/* Fits that are missing from the step just run are not submitted again, lest that go on for ever.
 */
static emo_status summarise_or_go_on(role *self, long id, emo_error *error) {
    TRY(run_study(self, self->options, error));
    if (!self->part.stopped)
        return EMO_OK;
    if (g_strcmp0(self->part.step.hex, self->part.wanted) != 0)
        return submit_next_step(self, id, error);
    g_auto(slurm_record) record = {0};
    TRY(slurm_record_load(self->options.output, &record, error));
    return slurm_record_blame(&record, error);
}

static emo_status run_slurm_summary(role *self, emo_error *error) {
    const long id = (long)g_ascii_strtoll(g_getenv("SLURM_JOB_ID"), NULL, 10);
    const char *path = self->options.output;
    const emo_status status = summarise_or_go_on(self, id, error);
    if (status == EMO_OK && !self->part.stopped)
        return slurm_leave_outcome(path, id, self->output, NULL, error);
    if (status != EMO_OK && status != EMO_INTERRUPTED)
        slurm_leave_outcome(path, id, self->output, error, NULL);
    return status;
}

/* --device and --threads are meant for the nodes; this host may have no card and fewer cores. */
static emo_status plan_here(role *self, emo_error *error) {
    g_auto(slurm_record) record = {0};
    g_auto(slurm_queue) queue = {0};
    TRY(slurm_record_load(self->options.output, &record, error));
    if (strchr(record.logs, '\\'))
        return FAIL(error, EMO_BAD_INPUT,
                    "Slurm cannot write logs to %s, since that has a backslash; choose another -o",
                    record.logs);
    TRY(slurm_record_queue(&record, &queue, error));
    TRY(slurm_refuse_others(&record, &queue, self->job, error));
    self->part.summarises = !queue.jobs;
    settings here = self->options;
    here.threads = MIN(here.threads, omp_get_num_procs());
    if (here.device && g_str_has_prefix(here.device, "cuda"))
        here.device = NULL;
    return run_study(self, here, error);
}

static emo_status run_on_slurm(role *self, emo_error *error) {
    const char *path = self->options.output;
    AUTO(folder) place = NULL;
    AUTO(emo_job) lasting = NULL;
    TRY(prepare_to_submit(self, error));
    TRY(folder_join(path, self->job->command->about.name, &self->part, &place, error));
    TRY(spool_inputs(self->job, place, self->listener, &lasting, error));
    self->job = lasting;
    TRY(job_settings(lasting, &self->options, error));
    TRY(plan_here(self, error));
    if (!self->part.stopped)
        return EMO_OK;
    TRY(folder_make(self->plan, 0777, error));
    if (self->part.fits->len)
        TRY(submit(self, 0, error));
    return self->options.no_wait ? slurm_describe(path, self->output, error)
                                 : slurm_watch(path, self->listener, self->output, error);
}

emo_status cluster_run(const emo_job *job, settings options, const progress *listener,
                       study_output *output, emo_error *error) {
    g_auto(role) self = {job, options, listener, output,
                         .part.fits = g_ptr_array_new_with_free_func(g_free)};
    TRY(choose_role(&self, error));
    self.plan = options.output ? g_build_filename(options.output, PLAN_FOLDER, NULL) : NULL;
    if (is_on_slurm(&options))
        return (options.shard ? run_slurm_summary : run_on_slurm)(&self, error);
    return (options.shard ? run_shard : run_alone)(&self, error);
}
