#include "api/slurm_watch.h"

#include "api/run_folder.h"
#include "api/slurm_record.h"
#include "store/json_file.h"

#define COMING_BACK "The same command follows them again, and `scancel --name=%s` cancels them."

enum { OUTCOME_FORMAT = 1, TICKS_PER_SECOND = 10 };

/* The file servers and Slurm's controller serve everybody, so looks grow rarer with time. */
static const double LEAST_PAUSE = 0.2, MOST_FOLDER_PAUSE = 10, PAUSE_SHARE = 0.05;
static const double QUEUE_PAUSES = 6;

typedef struct watch {
    const progress *listener;
    slurm_record record;
    double start, next_queue;
    size_t finished;
    char *news; /* the latest that the user was told */
} watch;

static void watch_clear(watch *self) {
    slurm_record_clear(&self->record);
    g_free(self->news);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(watch, watch_clear)

emo_status slurm_leave_outcome(const char *path, long id, const study_output *output,
                               const emo_error *failure, emo_error *error) {
    g_auto(slurm_record) record = {0};
    TRY(slurm_record_load(path, &record, error));
    g_autofree char *file = slurm_outcome_path(&record, id);
    g_autofree char *text =
        g_utf8_make_valid(failure ? failure->message : output->summary->str, -1);
    json_auto_t *outcome = json_pack("{si si ss sO*}", "format", OUTCOME_FORMAT, "status",
                                     failure ? (int)failure->status : EMO_OK, "text", text,
                                     "result", failure ? NULL : output->result);
    return json_file_save(file, FILE_DURABLE, outcome, error);
}

static emo_status take_outcome(const slurm_record *record, study_output *output, emo_error *error) {
    g_autofree char *file = slurm_outcome_path(record, record->summary);
    json_auto_t *outcome = NULL;
    TRY(json_file_load(file, &outcome, error));
    TRY(json_check_format(outcome, OUTCOME_FORMAT, file, error));
    const char *text = json_text_or(outcome, "text", "");
    if (json_object_update(output->result, json_object_get(outcome, "result")) != 0) {
        const json_int_t status = json_integer_value(json_object_get(outcome, "status"));
        return FAIL(error, status == EMO_BAD_INPUT ? EMO_BAD_INPUT : EMO_FAILED, "%s", text);
    }
    g_string_append(output->summary, text);
    return EMO_OK;
}

static size_t count_finished(const slurm_record *record) {
    g_autoptr(GArray) missing = run_folder_missing(record->output, record->fits);
    return record->fits->len - missing->len;
}

emo_status slurm_describe(const char *path, study_output *output, emo_error *error) {
    g_auto(slurm_record) record = {0};
    TRY(slurm_record_load(path, &record, error));
    const size_t finished = count_finished(&record);
    json_object_set_new(output->result, "slurm",
                        json_pack("{ss si sI sI sI}", "name", record.name, "shards", record.shards,
                                  "summary", (json_int_t)record.summary, "fits",
                                  (json_int_t)record.fits->len, "finished", (json_int_t)finished));
    g_string_append_printf(
        output->summary, "Slurm has the jobs, and %zu of %u fits are finished.\n" COMING_BACK "\n",
        finished, record.fits->len, record.name);
    return EMO_OK;
}

static void tell_once(watch *self, const char *what, const char *why) {
    if (!why || g_strcmp0(why, self->news) == 0)
        return;
    g_free(self->news);
    self->news = g_strdup(why);
    progress_note(self->listener, "%s: %s", what, why);
}

/* A controller that does not answer for a while has not lost its jobs. */
static bool queue_is_empty(watch *self) {
    g_auto(slurm_queue) queue = {0};
    emo_error failure;
    if (slurm_queue_read(self->record.name, &queue, &failure) != EMO_OK) {
        tell_once(self, "Still watching the folder", failure.message);
        return false;
    }
    tell_once(self, "Slurm's reason for the wait", queue.reason);
    return !queue.jobs;
}

static emo_status pause_for(const watch *self, double seconds, emo_error *error) {
    const double end = clock_seconds() + seconds;
    while (clock_seconds() < end) {
        if (progress_report(self->listener, "Training classifiers on Slurm", (double)self->finished,
                            MAX(self->record.fits->len, 1), NULL) != EMO_OK) {
            progress_note(self->listener, "Slurm's jobs go on. " COMING_BACK, self->record.name);
            return FAIL(error, EMO_INTERRUPTED, "interrupted; Slurm's jobs go on. " COMING_BACK,
                        self->record.name);
        }
        g_usleep(G_USEC_PER_SEC / TICKS_PER_SECOND);
    }
    return EMO_OK;
}

/* The queue is read before the folder, since a job writes there before it leaves the queue. A new
 * summary in the record means that jobs came since. */
emo_status slurm_watch(const char *path, const progress *listener, study_output *output,
                       emo_error *error) {
    g_auto(watch) self = {.listener = listener, .start = clock_seconds()};
    TRY(slurm_record_load(path, &self.record, error));
    progress_note(listener, "Following the jobs named %s. If you stop this, they go on.",
                  self.record.name);
    for (;;) {
        const double now = clock_seconds();
        const double pause =
            CLAMP(PAUSE_SHARE * (now - self.start), LEAST_PAUSE, MOST_FOLDER_PAUSE);
        const long summary = self.record.summary;
        bool ended = false;
        if (now >= self.next_queue) {
            self.next_queue = now + QUEUE_PAUSES * pause;
            ended = queue_is_empty(&self);
        }
        slurm_record_clear(&self.record);
        TRY(slurm_record_load(path, &self.record, error));
        if (slurm_record_has_outcome(&self.record))
            return take_outcome(&self.record, output, error);
        if (ended && summary == self.record.summary)
            return slurm_record_blame(&self.record, error);
        self.finished = count_finished(&self.record);
        TRY(pause_for(&self, pause, error));
    }
}
