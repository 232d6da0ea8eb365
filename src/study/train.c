/* The `train` study: fit one classifier, tune its answers on validation rows, and save it. */
#include "study/training.h"

#include <math.h>

#include "store/checkpoint.h"
#include "study/answers.h"
#include "study/scorecard.h"
#include "study/train_rows.h"

static const char CHECKPOINT_FILE[] = "checkpoint.bin";

enum { ROWS_TO_SHOW_COLLAPSE = 256 };

static void announce(const classifier *chosen, const fit_job *job, const progress *listener) {
    const train_data *data = &job->data;
    progress_note(listener, "Training %s: %zu rows for up to %d epochs, on %s", chosen->description,
                  data->train_count, classifier_epochs(chosen, data->train_count),
                  chosen->device->name);
    if (data->validation_count == 0)
        progress_note(listener, "With no validation rows, the last epoch is kept and no threshold "
                                "or temperature is fitted");
    if (job->topics)
        progress_note(listener, "An adversary tries to tell the %d topics apart", job->topics);
    note_cut_texts(listener, job->inputs->cut);
}

static emo_status score_rows(const fitted *fit, const classifier_info *info, const int32_t *rows,
                             size_t count, const float *logits, json_t *scores, emo_error *error) {
    for (int t = 0; t < info->target_count; t++) {
        const target_info *meaning = &info->targets[t];
        AUTO_FREE float *truth = NULL;
        AUTO_FREE float *answers = NULL;
        TRY(rows_gather(fit->job.data.targets[t].values, meaning->count, rows, count, &truth,
                        error));
        TRY(answer_rows(meaning, target_logits(info, t, logits, count), &answers, error));
        TRY(scorecard_add(scores, meaning, truth, answers, count, error));
    }
    return EMO_OK;
}

/* Calibrates each target and scores it on the validation rows. Without those, some training rows
 * still show a collapse. */
static emo_status validate(fitted *fit, classifier_info *info, json_t *scores, emo_error *error) {
    const train_data *data = &fit->job.data;
    AUTO_FREE float *logits = NULL;
    if (data->validation_count) {
        TRY(fitted_calibrate(fit, info, &logits, error));
        return score_rows(fit, info, data->validation_rows, data->validation_count, logits, scores,
                          error);
    }
    const size_t count = MIN(data->train_count, ROWS_TO_SHOW_COLLAPSE);
    TRY(fitted_logits(fit, data->train_rows, count, &logits, error));
    return score_rows(fit, info, data->train_rows, count, logits, scores, error);
}

static json_t *history_json(const fitted *fit) {
    const bool rated = fit->job.data.targets[0].kind == TASK_RATING;
    json_t *history = json_array();
    for (int epoch = 0; epoch < fit->report.epochs; epoch++) {
        const epoch_record *record = &fit->history[epoch];
        json_array_append_new(
            history,
            json_pack(
                "{s:i, s:o, s:o, s:o, s:o*, s:b}", "epoch", epoch + 1, "train_loss",
                json_float(record->train_loss), "validation_loss",
                json_float(record->validation_loss), rated ? "validation_rmse" : "validation_f1",
                json_float((rated ? -1 : 100) * record->validation_score), "adversary_accuracy",
                fit->job.topics ? json_float(100 * record->adversary_accuracy) : NULL, "collapsed",
                record->collapsed));
    }
    return history;
}

static json_t *targets_json(const classifier_info *info) {
    json_t *targets = json_object();
    for (const target_info *own = info->targets; own < info->targets + info->target_count; own++) {
        json_t *thresholds = own->thresholds ? json_object() : NULL;
        json_t *labels = json_array();
        for (int label = 0; label < own->count; label++) {
            json_array_append_new(labels, json_string(own->labels[label]));
            if (thresholds)
                json_object_set_new(thresholds, own->labels[label],
                                    json_float(own->thresholds[label]));
        }
        json_object_set_new(targets, own->name,
                            json_pack("{s:s, s:o, s:o, s:o*}", "task", task_name(own->task),
                                      "labels", labels, "temperature", json_float(own->temperature),
                                      "thresholds", thresholds));
    }
    return targets;
}

/* What is saved with the model. It has no times, so that a resumed run saves the same bytes. */
static json_t *training_json(const classifier *chosen, const fitted *fit, json_t *scores) {
    const fit_job *job = &fit->job;
    const bool one_answer = json_is_true(json_object_get(scores, "collapsed")) ||
                            (job->data.targets[0].kind == TASK_RATING && fit->collapsed);
    json_t *adversary = job->topics ? json_pack("{s:i, s:o, s:b}", "topics", job->topics, "lambda",
                                                json_float(job->lambda), "ramp", job->ramp_lambda)
                                    : NULL;
    return json_pack("{s:o, s:I, s:o*, s:I, s:I, s:i, s:i, s:I, s:I, s:b, s:o, s:O?}", "classifier",
                     classifier_json(chosen), "seed", (json_int_t)job->seed, "adversary", adversary,
                     "train_rows", (json_int_t)job->data.train_count, "validation_rows",
                     (json_int_t)job->data.validation_count, "epochs", fit->report.epochs,
                     "best_epoch", fit->report.best_epoch + 1, "steps",
                     (json_int_t)fit->report.steps, "tokens", (json_int_t)fit->report.tokens,
                     "collapsed", one_answer, "history", history_json(fit), "validation",
                     job->data.validation_count ? scores : NULL);
}

static void summarise(const settings *options, const fitted *fit, const json_t *result,
                      GString *summary) {
    const train_report *report = &fit->report;
    g_string_append_printf(summary, "Trained on %zu rows in %.0f s; kept epoch %d of %d.\n",
                           fit->job.data.train_count, ceil(report->seconds), report->best_epoch + 1,
                           report->epochs);
    if (fit->job.topics)
        g_string_append_printf(summary, "In that epoch the adversary named the topic of %.0f%%.\n",
                               100 * fit->history[report->best_epoch].adversary_accuracy);
    if (fit->job.data.validation_count) {
        g_string_append_printf(
            summary, "\nScores on the %zu validation rows, which also tuned the model:\n\n",
            fit->job.data.validation_count);
        scorecard_print(json_object_get(result, "validation"), summary);
    }
    g_string_append_printf(summary, "\nSaved the model to %s\n", options->output);
}

static emo_status finish(const folder *place, const classifier *chosen, fitted *fit,
                         const train_rows *rows, json_t *result, emo_error *error) {
    classifier_info info = rows->info;
    json_auto_t *scores = json_object();
    TRY(validate(fit, &info, scores, error));
    json_auto_t *training = training_json(chosen, fit, scores);
    json_object_set_new(training, "columns", corpus_columns_json(rows->data));
    info.training = training;
    TRY(fitted_save(chosen, fit, info, place, error));

    json_object_update(result, training);
    json_object_update_new(result, json_pack("{s:o, s:o, s:b}", "targets", targets_json(&info),
                                             "train_seconds", json_float(fit->report.seconds),
                                             "resumed", fit->resumed));
    return EMO_OK;
}

emo_status study_train(const settings *options, const progress *listener, study_output *output,
                       emo_error *error) {
    AUTO(train_rows) rows = NULL;
    AUTO(folder) place = NULL;
    AUTO(classifier) chosen = NULL;
    AUTO(classifier_inputs) inputs = NULL;
    TRY(train_rows_read(options, listener, &rows, error));
    if (options->encoder && file_same(options->encoder, options->output))
        return FAIL(error, EMO_BAD_INPUT, "the encoder %s would be overwritten: choose another -o",
                    options->encoder);
    TRY(folder_claim(options->output, "train", &place, error));
    TRY(classifier_open(options, CLASSIFIER_FINETUNE, NULL, listener, &chosen, error));
    TRY(classifier_read(chosen, rows->texts, rows->text_count, NULL, listener, &inputs, error));

    g_autofree char *checkpoint_path = folder_file(place, CHECKPOINT_FILE);
    fit_job job = rows->job;
    job.inputs = inputs;
    job.checkpoint = checkpoint_path;
    job.listener = listener;
    job.stage = "Training";
    announce(chosen, &job, listener);
    AUTO(fitted) fit = NULL;
    const emo_status status = classifier_fit(chosen, &job, &fit, error);
    if (status == EMO_INTERRUPTED)
        progress_note(listener, "The same command goes on from here");
    TRY(status);

    corpus_describe(rows->data, inputs->cut, output->result);
    TRY(finish(place, chosen, fit, rows, output->result, error));
    checkpoint_remove(&(checkpoint){.path = checkpoint_path});
    if (json_is_true(json_object_get(output->result, "collapsed")))
        progress_note(listener, "Warning: the model collapsed, and gives every text the "
                                "same answer. Try another --learning-rate, more --epochs, "
                                "--class-weights balanced or a smaller --lambda");
    summarise(options, fit, output->result, output->summary);
    return EMO_OK;
}
