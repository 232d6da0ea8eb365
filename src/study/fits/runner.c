#include "study/fits/runner.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "compute/device.h"
#include "store/plan.h"
#include "study/fits/fit_file.h"

/* How long to watch the training before guessing the time left, and the least wait worth telling
 * of when nothing is fine-tuned. */
#define WATCH_SECONDS 2.0
#define LONG_WAIT_SECONDS 60.0

struct finished_fits {
    const fit *fits;
    size_t count;
    char *directory;      /* or NULL */
    fit_result **results; /* without a directory */
};

typedef struct run {
    finished_fits *finished;
    const progress *listener;
    shard *part; /* or NULL */
    size_t *pending;
    size_t pending_count;
    size_t missing; /* those of other shards too */
    atomic_size_t next;
    atomic_int status; /* of the first failure */
    emo_error *error;

    /* The rest, and the flights' work, change only under this lock. Work is rows times epochs. */
    pthread_mutex_t turn;
    double work, work_done;
    double watch_start, work_at_watch_start;
    bool estimated;
} run;

/* One fit in flight. */
typedef struct flight {
    run *owner;
    double work, work_done;
} flight;

static double work_of(const fit *planned) {
    const size_t rows = planned->rows.train.count;
    return (double)rows * classifier_epochs(planned->material->model, rows);
}

static char *duration_text(double seconds) {
    if (seconds < 90)
        return g_strdup_printf("%.0f s", ceil(seconds));
    const long minutes = lround(seconds / 60);
    return minutes < 90 ? g_strdup_printf("%ld min", minutes)
                        : g_strdup_printf("%ld h %ld min", minutes / 60, minutes % 60);
}

/* The watch starts at the first finished step, which leaves out the loading of weights. */
static void estimate_time(run *now, bool fit_ended) {
    if (now->estimated || now->work_done == 0)
        return;
    if (now->watch_start == 0) {
        now->watch_start = clock_seconds();
        now->work_at_watch_start = now->work_done;
    }
    const bool fine_tuning = now->finished->fits[0].material->model->kind == CLASSIFIER_FINETUNE;
    const double seconds = clock_seconds() - now->watch_start;
    const double work = now->work_done - now->work_at_watch_start;
    if (work <= 0 || (seconds < WATCH_SECONDS && !(fine_tuning && fit_ended)))
        return;
    now->estimated = true;
    const double left = (now->work - now->work_done) * seconds / work;
    if (!fine_tuning && left < LONG_WAIT_SECONDS)
        return;
    g_autofree char *time = duration_text(left);
    progress_note(
        now->listener, "Estimated time for %zu fits: about %s, or less if they stop early.%s",
        now->pending_count, time,
        now->finished->directory ? " If stopped, a rerun with the same --output resumes." : "");
}

/* Turns one fit's progress into the study's. */
static bool forward(flight *own, const char *stage, double done, double total) {
    run *now = own->owner;
    if (total == 0) {
        progress_note(now->listener, "%s", stage);
        return true;
    }
    const double gain = fmax(0, own->work * done / total - own->work_done);
    own->work_done += gain;
    now->work_done += gain;
    estimate_time(now, done == total);
    const double count = (double)now->pending_count;
    const double fits = fmin(count, count * now->work_done / now->work);
    return progress_report(now->listener, "Training classifiers", fits, count, NULL) == EMO_OK &&
           now->status == EMO_OK;
}

static bool forward_in_turn(void *user, const char *stage, double done, double total) {
    flight *own = user;
    pthread_mutex_lock(&own->owner->turn);
    const bool go_on = forward(own, stage, done, total);
    pthread_mutex_unlock(&own->owner->turn);
    return go_on;
}

static emo_status run_one(run *now, size_t index, stream *queue, emo_error *error) {
    finished_fits *finished = now->finished;
    const fit *planned = &finished->fits[index];
    flight own = {now, work_of(planned), 0};
    const progress listener = {forward_in_turn, &own};
    AUTO(fit_result) result = NULL;
    TRY(fit_run(planned, queue, &listener, &result, error));
    if (finished->directory)
        TRY(fit_file_save(finished->directory, planned, result, error));
    else
        finished->results[index] = TAKE(result);
    return progress_report(&listener, "", 1, 1, error);
}

static emo_status run_share(run *now, emo_error *error) {
    device *place = now->finished->fits[0].material->model->device;
    AUTO(stream) queue = NULL;
    TRY(place->ops->stream_new(place, &queue, error));
    for (size_t i = now->next++; i < now->pending_count && now->status == EMO_OK; i = now->next++)
        TRY(run_one(now, now->pending[i], queue, error));
    return EMO_OK;
}

static void work(run *now) {
    emo_error error = {0};
    const emo_status status = run_share(now, &error);
    int none = EMO_OK;
    if (status != EMO_OK && atomic_compare_exchange_strong(&now->status, &none, status) &&
        now->error)
        *now->error = error;
}

/* Once a damaged file is gone, a look at the folder tells which fits are missing. */
static bool remove_if_damaged(const char *directory, const fit *planned) {
    AUTO(fit_result) result = NULL;
    if (!fit_file_exists(directory, planned) ||
        fit_file_load(directory, planned, &result, NULL) == EMO_OK)
        return false;
    g_autofree char *path = fit_file_path(directory, planned);
    unlink(path);
    return true;
}

/* A shard reads no files but its own. A process that trains none checks them all. */
static void find_pending(run *now) {
    const finished_fits *finished = now->finished;
    const shard *part = now->part;
    size_t damaged = 0;
    for (size_t i = 0; i < finished->count; i++) {
        const fit *planned = &finished->fits[i];
        const bool own = !part || (part->count && i % (size_t)part->count == (size_t)part->index);
        if (finished->directory && (own || !part->count) &&
            remove_if_damaged(finished->directory, planned))
            damaged++;
        else if (finished->directory && fit_file_exists(finished->directory, planned))
            continue;
        now->missing++;
        if (!own)
            continue;
        now->pending[now->pending_count++] = i;
        now->work += work_of(planned);
    }
    if (damaged)
        progress_note(now->listener, "Damaged files in %s, whose fits are redone: %zu",
                      finished->directory, damaged);
    if (now->missing < finished->count)
        progress_note(now->listener, "The plan has %zu fits, and an earlier run finished %zu.",
                      finished->count, finished->count - now->missing);
    else
        progress_note(now->listener, "The plan has %zu fits.", finished->count);
}

/* Heads are trained in fp32, whatever the precision of their embeddings. */
static emo_status note_device(const classifier *chosen, const folder *place, emo_error *error) {
    g_autofree char *plan = folder_file(place, PLAN_FOLDER);
    const precision used = chosen->kind == CLASSIFIER_FROZEN ? PRECISION_FP32 : chosen->precision;
    if (!folder_shard(place) && !file_exists(plan))
        return EMO_OK;
    const char *what = chosen->kind == CLASSIFIER_FEATURES ? "second steps" : "fits";
    return plan_note_device(plan, what, chosen->device->name, precision_name(used), error);
}

static emo_status run_pending(run *now, const folder *place) {
    if (now->pending_count == 0)
        return EMO_OK;
    const classifier *chosen = now->finished->fits[0].material->model;
    if (place)
        TRY(note_device(chosen, place, now->error));
    const int streams = classifier_parallel_fits(chosen);
    /* A lone stream spreads over OpenMP's threads, which is slow inside a region of one. */
    if (streams == 1)
        work(now);
    if (streams > 1) {
#pragma omp parallel num_threads(streams)
        work(now);
    }
    return (emo_status)now->status;
}

static content_key step_key(const finished_fits *finished) {
    key_builder key = key_begin("step 1");
    for (size_t i = 0; i < finished->count; i++)
        key_add_text(&key, finished->fits[i].key.hex);
    return key_finish(&key);
}

/* Lets the study go on past a finished step, and else stops it after the shard's own fits. */
static emo_status run_shard(run *now, const folder *place, emo_error *error) {
    const finished_fits *finished = now->finished;
    shard *part = now->part;
    part->step = step_key(finished);
    const bool is_wanted = g_strcmp0(part->step.hex, part->wanted) == 0;
    part->reached |= is_wanted;
    if (!now->missing && !(is_wanted && part->count))
        return EMO_OK;
    if (part->wanted && !part->reached)
        return FAIL(error, EMO_BAD_INPUT,
                    "the fits are not those that were submitted: the data, a model or emotopic "
                    "has changed since then; submit the study again");
    TRY(run_pending(now, place));
    for (size_t i = 0; i < finished->count; i++)
        g_ptr_array_add(part->fits, fit_file_path(FITS_FOLDER, &finished->fits[i]));
    part->costly = finished->fits[0].material->model->kind == CLASSIFIER_FINETUNE;
    part->trained = now->pending_count;
    part->stopped = true;
    return FAIL(error, EMO_INTERRUPTED, "the other fits are left to other shards");
}

emo_status runner_run(const fit *fits, size_t count, const folder *place, const progress *listener,
                      finished_fits **out, emo_error *error) {
    AUTO(finished_fits) finished = NULL;
    AUTO_FREE size_t *pending = NULL;
    TRY_ALLOC(finished, 1, error);
    TRY_ALLOC(finished->results, count, error);
    TRY_ALLOC(pending, count, error);
    finished->fits = fits;
    finished->count = count;
    if (place) {
        finished->directory = folder_file(place, FITS_FOLDER);
        TRY(folder_make(finished->directory, 0777, error));
        folder_refresh(finished->directory);
    }

    run now = {.finished = finished,
               .listener = listener,
               .part = place ? folder_shard(place) : NULL,
               .pending = pending,
               .error = error,
               .turn = PTHREAD_MUTEX_INITIALIZER};
    find_pending(&now);
    TRY(now.part ? run_shard(&now, place, error) : run_pending(&now, place));
    *out = TAKE(finished);
    return EMO_OK;
}

void finished_fits_free(finished_fits *finished) {
    if (!finished)
        return;
    for (size_t i = 0; i < finished->count; i++)
        fit_result_free(finished->results[i]);
    free(finished->results);
    g_free(finished->directory);
    free(finished);
}

emo_status finished_fits_take(finished_fits *finished, size_t index, fit_result **out,
                              emo_error *error) {
    if (finished->directory)
        return fit_file_load(finished->directory, &finished->fits[index], out, error);
    *out = TAKE(finished->results[index]);
    return EMO_OK;
}
