/* The `train` study: for each task, fit a classifier and any second step, and save them. */
#include "study/training/training.h"

#include <math.h>

#include "store/staging.h"
#include "study/classifiers/answers.h"
#include "study/classifiers/scorecard.h"
#include "study/classifiers/seen_texts.h"
#include "study/fits/fit_file.h"
#include "study/fits/runner.h"
#include "study/tasks/task_model.h"
#include "study/training/train_debias.h"
#include "study/training/train_fit.h"
#include "study/training/train_rows.h"

typedef struct training_run {
    const settings *options;
    const progress *listener;
    const train_rows *rows;
    task_basis basis;
    const folder *place;
    json_t *results; /* by task */
    GString *summary;
    GPtrArray *leftovers; /* files that only a rerun would need */
    json_t *debias;       /* the record of the fix, or NULL */
} training_run;

static void plan_fit(const training_run *run, train_fit *own) {
    const train_data *split = &run->rows->job.data;
    const fit_rows rows = {.train = {split->train_rows, split->train_count},
                           .validation = {split->validation_rows, split->validation_count}};
    const content_key key = fit_material_key(&own->setup.material);
    own->planned = fit_plan(&own->setup.material, &key, rows, run->rows->job.seed);
}

static emo_status train_text_model(training_run *run, task_id id, train_fit *own,
                                   emo_error *error) {
    g_autofree char *name = run->rows->tasks.count > 1
                                ? g_strdup_printf("checkpoint-%s.bin", task_at(id)->name)
                                : g_strdup("checkpoint.bin");
    char *path = folder_file(run->place, name);
    g_ptr_array_add(run->leftovers, path);
    TRY(task_setup_init(&own->setup, id, &run->basis, error));
    plan_fit(run, own);
    return train_fit_run(own, path, run->options->checkpoint_seconds, run->listener, error);
}

static emo_status take_unseen_predictions(training_run *run, const train_fit *first,
                                          classifier_inputs *inputs, emo_error *error) {
    AUTO_FREE int32_t *rows = NULL;
    AUTO(finished_fits) finished = NULL;
    g_autofree char *directory = folder_file(run->place, FITS_FOLDER);
    fit inner[INNER_FOLDS];
    const content_key key = fit_material_key(&first->setup.material);
    TRY_ALLOC(rows, INNER_FOLDS * first->planned.rows.train.count, error);
    TRY(inner_fits_plan(run->basis.data, &first->planned, &key, rows, inner, error));
    TRY(runner_run(inner, INNER_FOLDS, run->place, run->listener, &finished, error));
    for (size_t part = 0; part < INNER_FOLDS; part++) {
        AUTO(fit_result) result = NULL;
        TRY(finished_fits_take(finished, part, &result, error));
        step_inputs_replace(&run->basis, inner[part].rows.test,
                            fit_target(&inner[part], result, 0).test.answers, inputs);
        g_ptr_array_add(run->leftovers, fit_file_path(directory, &inner[part]));
    }
    g_ptr_array_add(run->leftovers, TAKE(directory));
    return EMO_OK;
}

/* The step is validated on what it will meet: the first model's predictions. */
static emo_status take_predictions(training_run *run, task_id id, const train_fit *first,
                                   classifier_inputs *inputs, emo_error *error) {
    const classifier_info *info = &first->setup.info;
    const int last = info->target_count - 1;
    const row_list held = first->planned.rows.validation;
    const logit_rows logits = target_logits(info, last, first->logits, held.count);
    AUTO_FREE float *values = NULL;
    TRY((id == JOINT ? score_rows : answer_rows)(&info->targets[last], logits, &values, error));
    step_inputs_replace(&run->basis, held, values, inputs);
    return id == PIPELINE_PREDICTED ? take_unseen_predictions(run, first, inputs, error) : EMO_OK;
}

static emo_status train_second_step(training_run *run, task_id id, const train_fit *first,
                                    train_fit *own, emo_error *error) {
    TRY(task_setup_init(&own->setup, id, &run->basis, error));
    TRY(step_inputs_new(&run->basis, &own->inputs, error));
    if (first)
        TRY(take_predictions(run, id, first, own->inputs, error));
    own->setup.material.inputs = own->inputs;
    plan_fit(run, own);
    return train_fit_run(own, NULL, 0, run->listener, error);
}

static emo_status score_joint(const train_fit *first, const train_fit *second, json_t *scores,
                              emo_error *error) {
    const row_list held = first->planned.rows.validation;
    const target_info *meaning = &second->setup.info.targets[0];
    const size_t labels = (size_t)meaning->count;
    AUTO_FREE float *text = NULL, *step = NULL, *truth = NULL, *answers = NULL;
    TRY(score_rows(&first->setup.info.targets[0],
                   target_logits(&first->setup.info, 0, first->logits, held.count), &text, error));
    TRY(score_rows(meaning, (logit_rows){second->logits, held.count, meaning->count}, &step,
                   error));
    joint_logits(text, step, held.count * labels, step);
    TRY(answer_rows(meaning, (logit_rows){step, held.count, meaning->count}, &answers, error));
    TRY(rows_gather(second->setup.material.goal.values, meaning->count, held.rows, held.count,
                    &truth, error));
    return scorecard_add(scores, meaning, truth, answers, held.count, error);
}

/* Makes the first model's record that of both steps together. */
static emo_status join_records(task_id id, const train_fit *first, const train_fit *second,
                               json_t *record, emo_error *error) {
    if (json_is_true(json_object_get(second->training, "collapsed")))
        json_object_set_new(record, "collapsed", json_true());
    json_object_set(record, "second_step", second->training);
    json_t *appraised = json_object_get(first->training, "validation");
    if (json_is_null(appraised))
        return EMO_OK;
    json_t *scores =
        id == JOINT ? json_object() : json_copy(json_object_get(second->training, "validation"));
    json_object_set_new(record, "validation", scores);
    if (id == JOINT)
        TRY(score_joint(first, second, scores, error));
    json_object_set(scores, "appraisal",
                    id == JOINT ? json_object_get(appraised, "appraisal") : appraised);
    return EMO_OK;
}

static json_t *record_of(const training_run *run, task_id id, const train_fit *own) {
    json_t *record = json_copy(own->training);
    json_object_update_new(record, task_model_json(id, run->basis.data));
    json_object_set_new(record, "columns", corpus_columns_json(run->basis.data));
    if (run->debias && id != APPRAISAL_TO_EMOTION)
        json_object_set(record, "debias", run->debias);
    return record;
}

static emo_status save_fit(const train_fit *own, json_t *record, const folder *place,
                           emo_error *error) {
    classifier_info info = own->setup.info;
    info.training = record;
    return fitted_save(&own->setup.model, own->fit, info, place, error);
}

/* Both manifests hold one key, so that steps of two runs are never taken for one model. */
static emo_status save_steps(const training_run *run, const train_fit *first,
                             const train_fit *second, json_t *record, const folder *place,
                             const staging *first_draft, emo_error *error) {
    g_autofree char *path = folder_file(place, SECOND_STEP_FOLDER);
    AUTO(folder) inside = NULL;
    TRY(folder_claim(path, "train", &inside, error));
    json_auto_t *step_record = record_of(run, APPRAISAL_TO_EMOTION, second);
    const content_key key = fitted_key(&second->setup.model, &second->fit->job);
    json_object_set_new(step_record, "key", json_string(key.hex));
    json_object_set_new(record, "second_step_key", json_string(key.hex));
    TRY(save_fit(first, record, staging_folder(first_draft), error));
    return save_fit(second, step_record, inside, error);
}

static void summarise(const train_fit *own, const json_t *result, const char *path,
                      GString *summary) {
    const fitted *trained = own->fit;
    const train_report *report = &trained->report;
    g_string_append_printf(summary, "%sTrained on %zu rows in %.0f s; kept epoch %d of %d.\n",
                           summary->len ? "\n" : "", trained->job.data.train_count,
                           ceil(report->seconds), report->best_epoch + 1, report->epochs);
    if (trained->job.topics)
        g_string_append_printf(summary, "In that epoch the adversary named the topic of %.0f%%.\n",
                               100 * trained->history[report->best_epoch].adversary_accuracy);
    if (trained->job.data.validation_count) {
        g_string_append_printf(
            summary, "\nScores on the %zu validation rows, which also tuned the model:\n\n",
            trained->job.data.validation_count);
        scorecard_print(json_object_get(result, "validation"), summary);
    }
    g_string_append_printf(summary, "\nSaved the model to %s\n", path);
}

/* `second` is NULL for a model of one step. */
static emo_status save_task(training_run *run, task_id id, const train_fit *first,
                            const train_fit *second, emo_error *error) {
    AUTO(folder) inside = NULL;
    if (run->rows->tasks.count > 1) {
        g_autofree char *path = folder_file(run->place, task_at(id)->name);
        TRY(folder_claim(path, "train", &inside, error));
    }
    const folder *place = inside ? inside : run->place;
    json_auto_t *record = record_of(run, id, first);
    if (second)
        TRY(join_records(id, first, second, record, error));
    AUTO(staging) draft = NULL;
    TRY(staging_begin(place, &draft, error));
    TRY(seen_texts_save(staging_folder(draft), run->basis.data, error));
    TRY(second ? save_steps(run, first, second, record, place, draft, error)
               : save_fit(first, record, staging_folder(draft), error));
    TRY(staging_commit(draft, error));

    train_fit_describe(first, record);
    json_object_set(run->results, task_at(id)->name, record);
    if (json_is_true(json_object_get(record, "collapsed")))
        progress_note(run->listener, "Warning: the model collapsed, and gives every text the "
                                     "same answer. Try another --learning-rate, more --epochs, "
                                     "--class-weights balanced or a smaller --lambda");
    summarise(first, record, folder_path(place), run->summary);
    return EMO_OK;
}

/* Trains the one fit of `base`, and saves every task that starts with it. */
static emo_status train_family(training_run *run, task_id base, emo_error *error) {
    const task_list *tasks = &run->rows->tasks;
    g_auto(train_fit) first = {0};
    TRY(task_at(base)->reads == READS_TEXTS ? train_text_model(run, base, &first, error)
                                            : train_second_step(run, base, NULL, &first, error));
    for (const task_id *id = tasks->asked; id < tasks->asked + tasks->count; id++) {
        if (*id == base)
            TRY(save_task(run, base, &first, NULL, error));
        if (task_at(*id)->input != base)
            continue;
        g_auto(train_fit) second = {0};
        TRY(train_second_step(run, *id, &first, &second, error));
        TRY(save_task(run, *id, &first, &second, error));
    }
    return EMO_OK;
}

static emo_status train_all(training_run *run, json_t *result, emo_error *error) {
    const task_list *tasks = &run->rows->tasks;
    for (task_id base = NO_TASK; base < TASK_END; base++) {
        if (!tasks->needed[base] || task_at(base)->input)
            continue;
        const emo_status status = train_family(run, base, error);
        if (status == EMO_INTERRUPTED)
            progress_note(run->listener, "A rerun with the same --output goes on from here");
        TRY(status);
    }
    for (guint i = 0; i < run->leftovers->len; i++)
        (void)remove(run->leftovers->pdata[i]); /* one that stays does no harm */
    json_object_update(result, json_object_get(run->results, task_at(tasks->asked[0])->name));
    if (tasks->count > 1)
        json_object_set(result, "tasks", run->results);
    return EMO_OK;
}

static emo_status check_encoder_is_spared(const settings *options, const task_list *tasks,
                                          emo_error *error) {
    for (int i = 0; options->encoder && i < tasks->count; i++) {
        g_autofree char *path = g_build_filename(
            options->output, tasks->count > 1 ? task_at(tasks->asked[i])->name : NULL, NULL);
        if (file_same(options->encoder, path))
            return FAIL(error, EMO_BAD_INPUT,
                        "the encoder %s would be overwritten: choose another -o", options->encoder);
    }
    return EMO_OK;
}

emo_status study_train(const settings *options, const progress *listener, study_output *output,
                       emo_error *error) {
    AUTO(train_rows) rows = NULL;
    AUTO(folder) place = NULL;
    AUTO(classifier) chosen = NULL;
    AUTO(classifier_inputs) inputs = NULL;
    AUTO(debiasing) fix = NULL;
    TRY(debias_check_options(options, error));
    TRY(train_rows_read(options, listener, &rows, error));
    TRY(check_encoder_is_spared(options, &rows->tasks, error));
    TRY(folder_claim(options->output, "train", &place, error));
    TRY(tasks_open(&rows->tasks, options, CLASSIFIER_FINETUNE, rows->data, listener, &chosen,
                   error));
    TRY(train_rows_divide(rows, validation_share(options, chosen), error));
    if (rows->tasks.reads_texts) {
        TRY(classifier_read(chosen, rows->texts, rows->text_count, NULL, listener, &inputs, error));
        note_cut_texts(listener, inputs->cut);
    }
    json_auto_t *results = json_object();
    g_autoptr(GPtrArray) leftovers = g_ptr_array_new_with_free_func(g_free);
    if (options->debias) {
        const debias_request request = {options, rows, chosen, inputs, place, leftovers};
        TRY(debiasing_new(&request, listener, &fix, error));
        debiasing_summarise(fix, output->summary);
    }
    training_run run = {
        options,
        listener,
        rows,
        {rows->data, &rows->info, &rows->job, chosen, fix ? fix->setup.material.inputs : inputs},
        place,
        results,
        output->summary,
        leftovers,
        fix ? fix->record : NULL};
    corpus_describe(rows->data, inputs ? inputs->cut : 0, output->result);
    return train_all(&run, output->result, error);
}
