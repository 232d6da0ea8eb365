/* The public model handle: a classifier or an encoder that stays loaded between calls. */
#include <math.h>
#include <string.h>

#include "api/relay.h"
#include "api/text_batch.h"
#include "base/threads.h"
#include "study/classifiers/answers.h"
#include "study/classifiers/scorecard.h"
#include "study/tasks/task_model.h"

/* Bounds the tokens and vectors that are held at once, whatever the number of texts. */
enum { BLOCK_TEXTS = 8192 };

struct emo_model {
    emo_job *job; /* the model's own copy, since its parts keep pointers to settings */
    settings options;
    task_model *classifier; /* one of these two */
    embedder *encoder;
    size_t width;
};

void emo_model_free(emo_model *self) {
    if (!self)
        return;
    task_model_free(self->classifier);
    embedder_free(self->encoder);
    emo_job_free(self->job);
    free(self);
}
DEFINE_AUTO(emo_model)

static emo_status load(emo_model *self, const progress *listener, emo_error *error) {
    if (self->job->command->bit == EMBED) {
        TRY(embedder_open(self->options.encoder, &self->options, listener, &self->encoder, error));
        self->width = (size_t)embedder_about(self->encoder)->width;
        return EMO_OK;
    }
    TRY(task_model_open(&self->options, listener, &self->classifier, error));
    self->width = (size_t)self->classifier->outputs;
    if (!self->classifier->text)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s reads appraisals, not texts; give them to the predict command",
                    self->options.model);
    return EMO_OK;
}

emo_status emo_model_open(const emo_job *job, emo_model **out, emo_error *error) {
    *out = NULL;
    if (!(job->command->bit & (PREDICT | EMBED)))
        return FAIL(error, EMO_BAD_INPUT,
                    "a model is opened from a job for predict or embed, not %s",
                    job->command->about.name);
    emo_error own = {0};
    error = error ? error : &own;
    AUTO(emo_model) self = NULL;
    TRY_ALLOC(self, 1, error);
    TRY(job_copy(job, &self->job, error));
    if (job->command->bit == PREDICT)
        TRY(job_check_required(job, error));
    TRY(job_settings(self->job, &self->options, error));
    G_GNUC_UNUSED g_auto(thread_scope) threads = threads_enter(&self->options);
    TRY(threads_start(error));
    relay passing;
    const progress listener = relay_start(&passing, job);
    TRY(load(self, &listener, error));
    *out = TAKE(self);
    return EMO_OK;
}

size_t emo_model_width(const emo_model *self) {
    return self->width;
}

bool emo_model_output_at(const emo_model *self, size_t index, emo_output *out) {
    for (int t = 0; self->classifier && t < self->classifier->info.target_count; t++) {
        const target_info *meaning = &self->classifier->info.targets[t];
        if (index < (size_t)meaning->count) {
            *out = (emo_output){meaning->labels[index], meaning->name, task_name(meaning->task)};
            return true;
        }
        index -= (size_t)meaning->count;
    }
    return false;
}

int emo_model_find(const emo_model *self, const char *label) {
    if (!self->classifier || !label)
        return -1;
    const target_info *first = &self->classifier->info.targets[0];
    return label_find(first->labels, (size_t)first->count, label);
}

/* One call of emo_model_run. */
typedef struct model_call {
    emo_model *model;
    const progress *listener;
    const text_batch *batch;
    float *scores, *answers; /* the caller's */
    size_t first, count;     /* the block in hand, among the batch's distinct texts */
    size_t next_row;         /* in the batch's `rows` */
    size_t cut;
} model_call;

static void write_row(const model_call *call, size_t row, const float *values, float *spare) {
    const emo_model *self = call->model;
    float *scores = call->scores + row * self->width;
    float *answers = call->answers ? call->answers + row * self->width : spare;
    if (self->encoder) {
        memcpy(scores, values, self->width * sizeof *scores);
        return;
    }
    const classifier_info *info = &self->classifier->info;
    for (int t = 0, at = 0; t < info->target_count; at += info->targets[t++].count)
        answer_row(&info->targets[t], values + at, scores + at, answers + at);
}

static emo_status run_block(model_call *call, emo_error *error) {
    emo_model *self = call->model;
    const text_batch *batch = call->batch;
    progress_part part = {call->listener, (double)call->first, (double)call->count,
                          (double)batch->count};
    const progress listener = progress_of_part(&part);
    const embed_request request = {batch->texts + call->first, call->count,
                                   self->encoder ? "Embedding texts" : "Predicting",
                                   .transient = true};
    AUTO_FREE float *values = NULL, *spare = NULL;
    size_t cut = 0;
    TRY_ALLOC(spare, self->width, error);
    TRY(self->encoder
            ? embedder_run(self->encoder, request, &listener, &values, &cut, error)
            : task_model_run(self->classifier, request, &listener, &values, NULL, &cut, error));
    call->cut += cut;
    for (; call->next_row < batch->row_count; call->next_row++) {
        const batch_row *row = &batch->rows[call->next_row];
        if (row->text >= call->first + call->count)
            break;
        write_row(call, row->index, values + (row->text - call->first) * self->width, spare);
    }
    return EMO_OK;
}

void emo_model_on_progress(emo_model *self, emo_progress_fn callback, void *user) {
    emo_job_on_progress(self->job, callback, user);
}

emo_status emo_model_run(emo_model *self, const char *const *texts, size_t count, float *scores,
                         float *answers, emo_error *error) {
    emo_error own = {0};
    error = error ? error : &own;
    g_auto(text_batch) batch = {0};
    TRY(text_batch_read(texts, count, &batch, error));
    for (size_t i = 0; i < count * self->width; i++)
        scores[i] = NAN;
    for (size_t i = 0; answers && i < count * self->width; i++)
        answers[i] = NAN;
    G_GNUC_UNUSED g_auto(thread_scope) threads = threads_enter(&self->options);
    TRY(threads_start(error));
    relay passing;
    const progress listener = relay_start(&passing, self->job);
    model_call call = {self, &listener, &batch, scores, .answers = answers};
    for (; call.first < batch.count; call.first += call.count) {
        call.count = MIN(BLOCK_TEXTS, batch.count - call.first);
        TRY(run_block(&call, error));
    }
    note_cut_texts(call.listener, call.cut);
    return EMO_OK;
}

emo_status emo_model_predict(emo_model *self, const emo_job *job, emo_result **out,
                             emo_error *error) {
    *out = NULL;
    if (!self->classifier || job->command->bit != PREDICT)
        return FAIL(error, EMO_BAD_INPUT,
                    "a loaded model takes a job for predict, and must have been opened from one");
    emo_job lent = *job;
    lent.loaded = self->classifier;
    return emo_job_run(&lent, out, error);
}
