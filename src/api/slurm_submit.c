#include "api/slurm_submit.h"

#include "api/run_folder.h"
#include "api/slurm_script.h"

/* A fine-tune is worth a job of its own, and a head is not. Clusters limit the jobs of a user,
 * often to a few hundred. */
enum { MOST_COSTLY_SHARDS = 100, MOST_CHEAP_SHARDS = 16, CHEAP_FITS_PER_SHARD = 20 };

/* Longer than the lease of a killed holder lasts. */
enum { PATIENCE_SECONDS = 90, RETRIES_PER_SECOND = 5 };

emo_status slurm_refuse_others(const slurm_record *record, const slurm_queue *queue,
                               const emo_job *job, emo_error *error) {
    if (!queue->jobs)
        return EMO_OK;
    const content_key study = job ? slurm_study_key(job) : (content_key){""};
    if (g_str_equal(study.hex, record->study.hex))
        return EMO_OK;
    return FAIL(
        error, EMO_FAILED,
        "Slurm still has jobs for %s, from another command; wait for them, cancel them with "
        "`scancel --name=%s`, or choose another folder",
        record->output, record->name);
}

/* One process at a time reads the queue and adds to it. */
static emo_status wait_for_turn(const submission *request, folder **turn, emo_error *error) {
    g_autofree char *path = g_build_filename(request->options->output, SLURM_FOLDER, NULL);
    for (int tries = 0;; tries++) {
        const emo_status status = folder_join(path, "slurm", NULL, turn, error);
        if (status != EMO_FAILED || tries == PATIENCE_SECONDS * RETRIES_PER_SECOND)
            return status;
        TRY(progress_report(request->listener, "Waiting for another submission", 0, 1, error));
        g_usleep(G_USEC_PER_SEC / RETRIES_PER_SECOND);
    }
}

static void start_afresh(const submission *request, slurm_record *record) {
    const shard *part = request->part;
    const int fits = (int)part->fits->len;
    const int usual = part->costly ? MOST_COSTLY_SHARDS
                                   : CLAMP(fits / CHEAP_FITS_PER_SHARD, 1, MOST_CHEAP_SHARDS);
    record->study = slurm_study_key(request->job);
    record->step = part->step;
    record->shards = MIN(request->options->jobs ? request->options->jobs : usual, fits);
    record->summary = 0;
    g_ptr_array_unref(record->fits);
    record->fits = g_ptr_array_ref(part->fits);
    g_array_set_size(record->arrays, 0);
}

static bool is_queued(const slurm_record *record, const slurm_queue *queue, int index) {
    for (guint i = 0; i < record->arrays->len; i++) {
        const slurm_array *array = &g_array_index(record->arrays, slurm_array, i);
        if (index >= array->first && slurm_queue_has(queue, array->id, index - array->first))
            return true;
    }
    return false;
}

/* The queue was read first, so a shard that has left it has all its files in the folder. */
static bool *shards_to_submit(const slurm_record *record, const slurm_queue *queue, int *count) {
    bool *wanted = g_new0(bool, record->shards);
    g_autoptr(GArray) missing = run_folder_missing(record->output, record->fits);
    for (guint i = 0; i < missing->len; i++)
        wanted[g_array_index(missing, guint, i) % (guint)record->shards] = true;
    for (int index = 0; index < record->shards; index++) {
        wanted[index] = wanted[index] && !is_queued(record, queue, index);
        *count += wanted[index];
    }
    return wanted;
}

/* An array of shards from the number `first`, or without that the summary. `order` may be NULL. */
static emo_status send(const submission *request, const slurm_record *record, const char *order,
                       const char *first, long *id, emo_error *error) {
    g_autofree char *text =
        slurm_script(request->job, request->program, &record->step, first ? record->shards : 0);
    g_autofree char *script =
        g_build_filename(record->directory, first ? "shard.sh" : "summary.sh", NULL);
    TRY(file_write(script, FILE_QUICK, text, strlen(text), error));
    g_autoptr(GString) log = g_string_new(record->logs);
    g_string_replace(log, "%", "%%", 0);
    g_string_append(log, first ? "/%A_%a.log" : "/%j.log");
    const char *const own[] = {order,    "--job-name", record->name, "--output",
                               log->str, script,       first,        NULL};
    return slurm_submit(request->resources, order ? own : own + 1, id, error);
}

/* Appends "0-3,7," for the tasks that are wanted. */
static void append_ranges(GString *text, const bool *wanted, int count) {
    for (int from = 0, to; from < count; from = to + 1) {
        for (to = from; to < count && wanted[to];)
            to++;
        if (to - from == 1)
            g_string_append_printf(text, "%d,", from);
        else if (to > from)
            g_string_append_printf(text, "%d-%d,", from, to - 1);
    }
}

/* The record is saved after each job, so that a rerun knows of it whatever fails next. */
static emo_status send_arrays(const submission *request, const bool *wanted, slurm_record *record,
                              GString *awaited, emo_error *error) {
    size_t limit;
    TRY(slurm_array_limit(&limit, error));
    const int most = (int)MIN(limit, (size_t)record->shards);
    for (int first = 0; first < record->shards; first += most) {
        g_autoptr(GString) tasks = g_string_new("--array=");
        append_ranges(tasks, wanted + first, MIN(most, record->shards - first));
        if (!g_str_has_suffix(tasks->str, ","))
            continue;
        g_autofree char *number = g_strdup_printf("%d", first + 1);
        slurm_array array = {.first = first};
        TRY(send(request, record, g_string_truncate(tasks, tasks->len - 1)->str, number, &array.id,
                 error));
        g_array_append_val(record->arrays, array);
        g_string_append_printf(awaited, ":%ld", array.id);
        TRY(slurm_record_save(record, error));
    }
    return EMO_OK;
}

static emo_status send_missing(const submission *request, const slurm_queue *queue,
                               slurm_record *record, emo_error *error) {
    int count = 0;
    g_autofree bool *wanted = shards_to_submit(record, queue, &count);
    const bool has_summary = slurm_queue_has(queue, record->summary, ANY_TASK);
    if (count == 0 && has_summary)
        return EMO_OK;
    /* That summary would not wait for the new shards. */
    if (has_summary)
        TRY(slurm_cancel(record->summary, error));
    record->summary = 0;
    g_autoptr(GString) awaited = g_string_new(NULL);
    for (guint i = 0; i < record->arrays->len; i++) {
        const long id = g_array_index(record->arrays, slurm_array, i).id;
        if (slurm_queue_has(queue, id, ANY_TASK))
            g_string_append_printf(awaited, ":%ld", id);
    }
    TRY(folder_make(record->logs, 0777, error));
    TRY(send_arrays(request, wanted, record, awaited, error));
    g_autofree char *order =
        awaited->len ? g_strconcat("--dependency=afterany", awaited->str, NULL) : NULL;
    TRY(send(request, record, order, NULL, &record->summary, error));
    progress_note(request->listener, "Submitted %d of %d shards, and job %ld to follow them.",
                  count, record->shards, record->summary);
    return slurm_record_save(record, error);
}

emo_status slurm_submit_step(const submission *request, emo_error *error) {
    AUTO(folder) turn = NULL;
    g_auto(slurm_record) record = {0};
    g_auto(slurm_queue) queue = {0};
    TRY(wait_for_turn(request, &turn, error));
    TRY(slurm_record_load(request->options->output, &record, error));
    if (request->summary && request->summary != record.summary)
        return FAIL(error, EMO_FAILED, "the study was submitted again, with another summary job");
    if (!request->summary)
        TRY(slurm_record_queue(&record, &queue, error));
    TRY(slurm_refuse_others(&record, &queue, request->job, error));
    if (!queue.jobs)
        start_afresh(request, &record);
    /* Else the summary in the queue is about to submit this step, or to fail. */
    if (!g_str_equal(record.step.hex, request->part->step.hex))
        return EMO_OK;
    return send_missing(request, &queue, &record, error);
}
