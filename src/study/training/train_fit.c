#include "study/training/train_fit.h"

#include "store/json_value.h"
#include "study/classifiers/answers.h"
#include "study/classifiers/scorecard.h"
#include "study/classifiers/targets.h"
#include "train/validation.h"

enum { ROWS_TO_SHOW_COLLAPSE = 256 };

static void announce(const classifier *chosen, const fit_job *job, const progress *listener) {
    const train_data *data = &job->data;
    progress_note(listener, "Training %s: %zu rows for up to %d epochs, on %s", chosen->description,
                  data->train_count, classifier_epochs(chosen, data->train_count),
                  chosen->device->name);
    if (!validation_labels_differ(data))
        progress_note(listener,
                      "With no validation rows%s, the last epoch is kept and no threshold or "
                      "temperature is fitted",
                      data->validation_count ? " whose labels differ" : "");
    if (job->topics)
        progress_note(listener, "An adversary tries to tell the %d topics apart", job->topics);
}

static emo_status add_scores(const fitted *trained, const classifier_info *info,
                             const int32_t *rows, size_t count, const float *logits, json_t *scores,
                             emo_error *error) {
    for (int t = 0; t < info->target_count; t++) {
        const target_info *meaning = &info->targets[t];
        AUTO_FREE float *truth = NULL;
        AUTO_FREE float *answers = NULL;
        TRY(rows_gather(trained->job.data.targets[t].values, meaning->count, rows, count, &truth,
                        error));
        TRY(answer_rows(meaning, target_logits(info, t, logits, count), &answers, error));
        TRY(scorecard_add(scores, meaning, truth, answers, count, error));
    }
    return EMO_OK;
}

/* Calibrates each target and scores it on the validation rows. Without those, some training rows
 * still show a collapse. */
static emo_status validate(train_fit *self, json_t *scores, emo_error *error) {
    const train_data *data = &self->fit->job.data;
    classifier_info *info = &self->setup.info;
    TRY(fitted_calibrate(self->fit, info, &self->logits, error));
    if (data->validation_count)
        return add_scores(self->fit, info, data->validation_rows, data->validation_count,
                          self->logits, scores, error);
    AUTO_FREE float *logits = NULL;
    const size_t count = MIN(data->train_count, ROWS_TO_SHOW_COLLAPSE);
    TRY(fitted_logits(self->fit, data->train_rows, count, &logits, error));
    return add_scores(self->fit, info, data->train_rows, count, logits, scores, error);
}

static json_t *history_json(const fitted *trained) {
    const bool rated = trained->job.data.targets[0].kind == TASK_RATING;
    json_t *history = json_array();
    for (int epoch = 0; epoch < trained->report.epochs; epoch++) {
        const epoch_record *record = &trained->history[epoch];
        json_array_append_new(
            history,
            json_pack(
                "{s:i, s:o, s:o, s:o, s:o*, s:b}", "epoch", epoch + 1, "train_loss",
                json_float(record->train_loss), "validation_loss",
                json_float(record->validation_loss), rated ? "validation_rmse" : "validation_f1",
                json_float((rated ? -1 : 100) * record->validation_score), "adversary_accuracy",
                trained->job.topics ? json_float(100 * record->adversary_accuracy) : NULL,
                "collapsed", record->collapsed));
    }
    return history;
}

static json_t *targets_json(const classifier_info *info) {
    json_t *targets = json_object();
    for (const target_info *own = info->targets; own < info->targets + info->target_count; own++) {
        json_t *thresholds = own->thresholds ? json_object() : NULL;
        json_t *labels = json_strings(own->labels, (size_t)own->count);
        for (int label = 0; thresholds && label < own->count; label++)
            set_number(thresholds, own->labels[label], own->thresholds[label]);
        json_object_set_new(targets, own->name,
                            json_pack("{s:s, s:o, s:o, s:o*}", "task", task_name(own->task),
                                      "labels", labels, "temperature", json_float(own->temperature),
                                      "thresholds", thresholds));
    }
    return targets;
}

/* It has no times, so that a resumed run saves the same bytes. */
static json_t *training_json(const classifier *chosen, const fitted *trained, json_t *scores) {
    const fit_job *job = &trained->job;
    const bool one_answer = json_is_true(json_object_get(scores, "collapsed")) ||
                            (job->data.targets[0].kind == TASK_RATING && trained->collapsed);
    json_t *adversary = job->topics ? json_pack("{s:i, s:o, s:b}", "topics", job->topics, "lambda",
                                                json_float(job->lambda), "ramp", job->ramp_lambda)
                                    : NULL;
    return json_pack(
        "{s:o, s:I, s:o*, s:I, s:I, s:i, s:i, s:I, s:I, s:b, s:o, s:O?}", "classifier",
        classifier_json(chosen), "seed", (json_int_t)job->seed, "adversary", adversary,
        "train_rows", (json_int_t)job->data.train_count, "validation_rows",
        (json_int_t)job->data.validation_count, "epochs", trained->report.epochs, "best_epoch",
        trained->report.best_epoch + 1, "steps", (json_int_t)trained->report.steps, "tokens",
        (json_int_t)trained->report.tokens, "collapsed", one_answer, "history",
        history_json(trained), "validation", job->data.validation_count ? scores : NULL);
}

emo_status train_fit_run(train_fit *self, const char *checkpoint, double checkpoint_seconds,
                         const progress *listener, emo_error *error) {
    fit_job job = fit_job_of(&self->planned);
    job.checkpoint = checkpoint;
    job.checkpoint_seconds = checkpoint_seconds;
    job.listener = listener;
    announce(&self->setup.model, &job, listener);
    TRY(classifier_fit(&self->setup.model, &job, &self->fit, error));
    json_auto_t *scores = json_object();
    TRY(validate(self, scores, error));
    /* Saving takes as much memory again, in the file cache. */
    model_end_training(self->fit->network);
    self->training = training_json(&self->setup.model, self->fit, scores);
    return EMO_OK;
}

void train_fit_describe(const train_fit *self, json_t *result) {
    json_object_update_new(result,
                           json_pack("{s:o, s:o, s:b}", "targets", targets_json(&self->setup.info),
                                     "train_seconds", json_float(self->fit->report.seconds),
                                     "resumed", self->fit->resumed));
}

void train_fit_clear(train_fit *self) {
    json_decref(self->training);
    free(self->logits);
    fitted_free(self->fit);
    classifier_inputs_free(self->inputs);
    task_setup_clear(&self->setup);
}
