/* The `crossval` study: one fit for each fold, scored together on the rows that each left out. */
#include "study/training.h"

#include "study/runner.h"
#include "study/scorecard.h"
#include "study/targets.h"

enum { USUAL_FOLDS = 5 };

typedef struct fold_plan {
    const corpus *data;
    classifier_info info;
    fit_material material;
    int folds;
    int32_t *rows; /* for each fold, all rows: to train on, for validation, to test */
    fit *fits;
    float *answers[MAX_LABEL_SETS]; /* [rows, labels], in input order */
} fold_plan;

static void fold_plan_clear(fold_plan *plan) {
    free(plan->rows);
    free(plan->fits);
    for (int t = 0; t < MAX_LABEL_SETS; t++)
        free(plan->answers[t]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fold_plan, fold_plan_clear)

/* `fold_of` is in canonical order. */
static emo_status divide_rows(fold_plan *plan, const int32_t *fold_of, int fold,
                              const settings *options, emo_error *error) {
    const corpus *data = plan->data;
    int32_t *rows = plan->rows + (size_t)fold * data->rows;
    size_t others = 0;
    for (size_t i = 0; i < data->rows; i++)
        if (fold_of[i] != fold)
            rows[others++] = data->order[i];
    for (size_t i = 0, next = others; i < data->rows; i++)
        if (fold_of[i] == fold)
            rows[next++] = data->order[i];
    train_data split;
    TRY(hold_out_validation(data, rows, others, options->validation_share,
                            rng_derive((uint64_t)options->seed, "validation", (uint64_t)fold),
                            &split, error));
    plan->fits[fold].rows = (fit_rows){
        .train = {.rows = rows, .count = split.train_count},
        .validation = {.rows = rows + split.train_count, .count = split.validation_count},
        .test = {.rows = rows + others, .count = data->rows - others}};
    return EMO_OK;
}

static emo_status plan_rows(fold_plan *plan, const settings *options, emo_error *error) {
    const corpus *data = plan->data;
    AUTO_FREE int32_t *fold_of = NULL;
    TRY_ALLOC(fold_of, data->rows, error);
    TRY(split_folds(&(split_rows){data, data->order, data->rows, NULL}, plan->folds,
                    rng_derive((uint64_t)options->seed, "folds", 0), fold_of, error));
    TRY_ALLOC(plan->rows, plan->folds * data->rows, error);
    TRY_ALLOC(plan->fits, plan->folds, error);
    for (int fold = 0; fold < plan->folds; fold++)
        TRY(divide_rows(plan, fold_of, fold, options, error));
    return EMO_OK;
}

static void plan_fits(fold_plan *plan, const classifier *chosen, const classifier_inputs *inputs,
                      const fit_job *job) {
    plan->material = (fit_material){.model = chosen,
                                    .inputs = inputs,
                                    .rows = job->rows,
                                    .input_of = job->data.input_of,
                                    .goal = job->data.targets[0],
                                    .second_goal = job->data.targets[1],
                                    .calibrate = true,
                                    .topics = job->data.topics,
                                    .topic_count = job->topics,
                                    .lambda = job->lambda,
                                    .ramp_lambda = job->ramp_lambda};
    const content_key key = fit_material_key(&plan->material);
    for (int fold = 0; fold < plan->folds; fold++) {
        rng seeds = rng_derive(job->seed, "fold", (uint64_t)fold);
        plan->fits[fold] = fit_plan(&plan->material, &key, plan->fits[fold].rows, rng_next(&seeds));
    }
}

/* A fold's own headline scores, which show the spread between folds. */
static emo_status describe_fold(const fold_plan *plan, const fit *planned, const fit_result *result,
                                json_t *folds, emo_error *error) {
    const target_info *meaning = &plan->info.targets[0];
    const row_list test = planned->rows.test;
    AUTO_FREE float *truth = NULL;
    TRY(rows_gather(plan->material.goal.values, meaning->count, test.rows, test.count, &truth,
                    error));
    json_auto_t *card = json_pack("{s:I, s:I}", "rows", (json_int_t)test.count, "best_epoch",
                                  (json_int_t)result->facts.epoch);
    TRY(scorecard_add(card, meaning, truth,
                      result->answers + planned->rows.validation.count * meaning->count, test.count,
                      error));
    json_object_set_new(card, "collapsed", json_boolean(fit_collapsed(planned, result)));
    if (plan->material.topic_count)
        json_object_set_new(card, "adversary_accuracy",
                            json_float(100 * result->facts.adversary_accuracy));
    json_object_del(card, "task");
    json_object_del(card, "labels");
    json_object_del(card, "confusion");
    json_array_append(folds, card);
    return EMO_OK;
}

static emo_status summarise(fold_plan *plan, finished_fits *finished, json_t *result,
                            emo_error *error) {
    const target *goals[MAX_LABEL_SETS] = {&plan->material.goal, &plan->material.second_goal};
    for (int t = 0; t < MAX_LABEL_SETS; t++)
        TRY_ALLOC(plan->answers[t], plan->data->rows * goals[t]->labels, error);
    json_auto_t *folds = json_array();
    json_int_t collapsed = 0;
    for (int fold = 0; fold < plan->folds; fold++) {
        const fit *planned = &plan->fits[fold];
        AUTO(fit_result) answered = NULL;
        TRY(finished_fits_take(finished, (size_t)fold, &answered, error));
        fit_scatter(planned, answered, NULL, plan->answers[0]);
        fit_scatter_second(planned, answered, plan->answers[1]);
        collapsed += fit_collapsed(planned, answered);
        TRY(describe_fold(plan, planned, answered, folds, error));
    }
    for (int t = 0; t < MAX_LABEL_SETS && goals[t]->labels; t++)
        TRY(scorecard_add(result, &plan->info.targets[t], goals[t]->values, plan->answers[t],
                          plan->data->rows, error));
    json_object_set_new(result, "collapsed_folds", json_integer(collapsed));
    json_object_set(result, "folds", folds);
    return EMO_OK;
}

static void print_result(const fold_plan *plan, const json_t *result, GString *summary) {
    const classifier *chosen = plan->material.model;
    g_string_append_printf(summary, "%d-fold cross-validation on %zu rows (%s):\n\n", plan->folds,
                           plan->data->rows, chosen->description);
    scorecard_print(result, summary);
    const bool rated = plan->material.goal.kind == TASK_RATING;
    g_string_append_printf(summary, "\n%s by fold:", rated ? "RMSE" : "Micro-F1");
    for (int fold = 0; fold < plan->folds; fold++) {
        const json_t *card = json_array_get(json_object_get(result, "folds"), (size_t)fold);
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(digits, sizeof digits, rated ? "%.3f" : "%.1f",
                        json_number_value(json_object_get(card, rated ? "rmse" : "micro_f1")));
        g_string_append_printf(summary, " %s%s", digits,
                               json_is_true(json_object_get(card, "collapsed")) ? " (collapsed)"
                                                                                : "");
    }
    g_string_append_c(summary, '\n');
}

emo_status study_crossval(const settings *options, const progress *listener, study_output *output,
                          emo_error *error) {
    AUTO(corpus) data = NULL;
    TRY(corpus_read(options->data, &options->reading, CORPUS_LABELS, listener, &data, error));
    g_auto(fold_plan) plan = {.data = data, .folds = options->folds ? options->folds : USUAL_FOLDS};
    fit_job job;
    TRY(corpus_fit_job(data, options, &plan.info, &job, error));
    TRY(plan_rows(&plan, options, error));

    AUTO(folder) place = NULL;
    AUTO(classifier) chosen = NULL;
    AUTO(classifier_inputs) inputs = NULL;
    if (options->output)
        TRY(folder_claim(options->output, "crossval", &place, error));
    TRY(classifier_open(options, CLASSIFIER_FROZEN, NULL, listener, &chosen, error));
    TRY(classifier_read(chosen, data->texts, data->text_count, NULL, listener, &inputs, error));
    note_cut_texts(listener, inputs->cut);
    plan_fits(&plan, chosen, inputs, &job);

    AUTO(finished_fits) finished = NULL;
    TRY(runner_run(plan.fits, (size_t)plan.folds, place, listener, &finished, error));
    corpus_describe(data, inputs->cut, output->result);
    json_object_set_new(output->result, "classifier", classifier_json(chosen));
    json_object_set_new(output->result, "seed", json_integer(options->seed));
    TRY(summarise(&plan, finished, output->result, error));
    print_result(&plan, output->result, output->summary);
    if (!place)
        return EMO_OK;
    g_autofree char *path = folder_file(place, "result.json");
    return json_file_save(path, FILE_DURABLE, output->result, error);
}
