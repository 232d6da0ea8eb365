#include "study/fits/fit.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "study/classifiers/answers.h"
#include "study/fits/fit_probe.h"

/* Ratings that differ by less than this count as one answer. */
#define SAME_ANSWER 1e-3F

enum { THRESHOLD_ROUNDS = 4 };

static void key_add_goal(key_builder *key, const target *goal, size_t rows) {
    key_add_integer(key, goal->kind);
    key_add_array(key, goal->values, rows * goal->labels, sizeof *goal->values);
    key_add_real(key, goal->weight);
    key_add_array(key, goal->class_weights, goal->labels, sizeof *goal->class_weights);
}

content_key fit_material_key(const fit_material *material) {
    key_builder key = key_begin("fit material 1");
    key_add_text(&key, EMO_VERSION);
    key_add_classifier(&key, material->model, material->inputs);
    /* Hosts whose usual precisions differ must agree on the key. */
    key_add_integer(&key, material->model->precision_given ? (int)material->model->precision : -1);
    key_add_array(&key, material->input_of, material->rows, sizeof *material->input_of);
    key_add_goal(&key, &material->goal, material->rows);
    key_add_goal(&key, &material->second_goal, material->rows);
    key_add_integer(&key, material->calibrate);
    key_add_array(&key, material->topics, material->rows, sizeof *material->topics);
    key_add_integer(&key, material->topic_count);
    key_add_real(&key, material->lambda);
    key_add_integer(&key, material->ramp_lambda);
    key_add_array(&key, material->fix.topics, material->rows, sizeof *material->fix.topics);
    key_add_fix(&key, &material->fix);
    return key_finish(&key);
}

fit fit_plan(const fit_material *material, const content_key *material_key, fit_rows rows,
             uint64_t seed) {
    key_builder key = key_begin("fit 1");
    key_add_text(&key, material_key->hex);
    key_add_array(&key, rows.train.rows, rows.train.count, sizeof(int32_t));
    key_add_array(&key, rows.validation.rows, rows.validation.count, sizeof(int32_t));
    key_add_array(&key, rows.test.rows, rows.test.count, sizeof(int32_t));
    key_add_integer(&key, (int64_t)seed);
    return (fit){material, rows, seed, key_finish(&key), false};
}

fit fit_with_probe(fit planned) {
    key_builder key = key_begin("probed fit 1");
    key_add_text(&key, planned.key.hex);
    planned.key = key_finish(&key);
    planned.probed = planned.material->fix.topics;
    return planned;
}

emo_status fit_result_new(const fit *planned, fit_result **out, emo_error *error) {
    AUTO(fit_result) result = NULL;
    TRY_ALLOC(result, 1, error);
    TRY_ALLOC(result->answers, fit_value_count(planned), error);
    if (planned->material->calibrate)
        result->scores = result->answers + fit_answer_count(planned);
    *out = TAKE(result);
    return EMO_OK;
}

void fit_result_free(fit_result *result) {
    if (!result)
        return;
    free(result->answers);
    free(result);
}

/* `scores` is room for one row. */
static void decide(const target_info *meaning, const float *logits, size_t rows, float *scores,
                   float *answers) {
    for (size_t at = 0; at < rows * meaning->count; at += meaning->count)
        answer_row(meaning, logits + at, scores, answers + at);
}

static double micro_f1(const target *goal, row_list rows, const float *answers) {
    double hits = 0, marks = 0;
    for (size_t i = 0; i < rows.count; i++)
        for (int label = 0; label < goal->labels; label++) {
            const float truth = goal->values[(size_t)rows.rows[i] * goal->labels + label];
            hits += truth * answers[i * goal->labels + label];
            marks += truth + answers[i * goal->labels + label];
        }
    return marks > 0 ? 2 * hits / marks : 1;
}

/* The threshold that maximises the F1 of calibrated scores is half that F1 (Lipton, Elkan and
 * Narayanaswamy 2014). Iterating this on the validation rows is far steadier than a search. */
static emo_status answer_all(const fit *planned, fitted *trained, float *answers,
                             emo_error *error) {
    const target *goal = &planned->material->goal;
    const row_list validation = planned->rows.validation, test = planned->rows.test;
    AUTO_FREE float *validation_logits = NULL, *test_logits = NULL;
    AUTO_FREE float *scores = NULL, *thresholds = NULL;
    TRY(fitted_logits(trained, validation.rows, validation.count, &validation_logits, error));
    TRY(fitted_logits(trained, test.rows, test.count, &test_logits, error));
    TRY_ALLOC(scores, goal->labels, error);
    TRY_ALLOC(thresholds, goal->labels, error);

    target_info meaning = {.task = goal->kind, .count = goal->labels, .temperature = 1};
    decide(&meaning, validation_logits, validation.count, scores, answers);
    for (int round = 0; goal->kind == TASK_MULTI && round < THRESHOLD_ROUNDS; round++) {
        const float threshold = (float)micro_f1(goal, validation, answers) / 2;
        for (int label = 0; label < goal->labels; label++)
            thresholds[label] = threshold;
        meaning.thresholds = thresholds;
        decide(&meaning, validation_logits, validation.count, scores, answers);
    }
    decide(&meaning, test_logits, test.count, scores, answers + validation.count * goal->labels);
    return EMO_OK;
}

static emo_status answer_calibrated(const fit *planned, fitted *trained, float *answers,
                                    emo_error *error) {
    const train_data *data = &trained->job.data;
    const size_t counts[2] = {planned->rows.validation.count, planned->rows.test.count};
    classifier_info info = {.target_count = data->target_count};
    for (int t = 0; t < info.target_count; t++)
        info.targets[t] = (target_info){
            .task = data->targets[t].kind, .count = data->targets[t].labels, .temperature = 1};
    AUTO_FREE float *validation_logits = NULL, *test_logits = NULL;
    TRY(fitted_calibrate(trained, &info, &validation_logits, error));
    TRY(fitted_logits(trained, planned->rows.test.rows, counts[1], &test_logits, error));
    for (int t = 0; t < info.target_count; t++)
        for (int part = 0; part < 2; part++) {
            const logit_rows logits =
                target_logits(&info, t, part ? test_logits : validation_logits, counts[part]);
            for (size_t row = 0; row < logits.rows; row++, answers += info.targets[t].count)
                answer_row(&info.targets[t], logits.first + row * logits.stride,
                           answers + fit_answer_count(planned), answers);
        }
    return EMO_OK;
}

fit_job fit_job_of(const fit *planned) {
    const fit_material *material = planned->material;
    return (fit_job){.inputs = material->inputs,
                     .data = {.input_of = material->input_of,
                              .target_count = material->second_goal.labels ? 2 : 1,
                              .targets = {material->goal, material->second_goal},
                              .topics = material->topics,
                              .train_rows = planned->rows.train.rows,
                              .train_count = planned->rows.train.count,
                              .validation_rows = planned->rows.validation.rows,
                              .validation_count = planned->rows.validation.count},
                     .rows = material->rows,
                     .topics = material->topic_count,
                     .lambda = material->lambda,
                     .ramp_lambda = material->ramp_lambda,
                     .fix = material->fix,
                     .seed = planned->seed,
                     .stage = "Training"};
}

emo_status fit_run(const fit *planned, stream *queue, const progress *listener, fit_result **out,
                   emo_error *error) {
    fit_job job = fit_job_of(planned);
    job.queue = queue;
    job.listener = listener;
    AUTO(fitted) trained = NULL;
    AUTO(fit_result) result = NULL;
    TRY(classifier_fit(planned->material->model, &job, &trained, error));
    /* Fine-tuning fails outright with some seeds (Mosbach et al. 2021), and one such fit among
     * dozens moves a study's means by more than the effects that it looks for. */
    const bool restarts =
        trained->collapsed && planned->material->model->kind == CLASSIFIER_FINETUNE;
    if (restarts) {
        progress_note(
            listener,
            "A fit gave every validation row one answer, and starts again with another seed.");
        fitted_free(TAKE(trained));
        job.seed = rng_derive(job.seed, "restart", 0).state;
        TRY(classifier_fit(planned->material->model, &job, &trained, error));
    }
    TRY(fit_result_new(planned, &result, error));
    TRY((planned->material->calibrate ? answer_calibrated : answer_all)(planned, trained,
                                                                        result->answers, error));
    const train_report *report = &trained->report;
    result->facts = (fit_facts){report->history[report->best_epoch].adversary_accuracy,
                                report->seconds,
                                report->tokens,
                                (uint32_t)report->best_epoch + 1,
                                restarts,
                                {NAN, NAN}};
    if (planned->probed)
        TRY(fit_probe(planned, trained, &result->facts.probe, error));
    *out = TAKE(result);
    return EMO_OK;
}

static void scatter(row_list rows, size_t labels, const float *answers, float *table) {
    for (size_t i = 0; i < rows.count; i++)
        memcpy(table + rows.rows[i] * labels, answers + i * labels, labels * sizeof *table);
}

void fit_scatter(const fit *planned, const fit_result *result, float *validation, float *test) {
    const size_t labels = (size_t)planned->material->goal.labels;
    if (validation)
        scatter(planned->rows.validation, labels, result->answers, validation);
    scatter(planned->rows.test, labels, result->answers + planned->rows.validation.count * labels,
            test);
}

fit_tables fit_target(const fit *planned, const fit_result *result, int index) {
    const fit_material *material = planned->material;
    const size_t held = planned->rows.validation.count;
    const size_t first = index ? (held + planned->rows.test.count) * material->goal.labels : 0;
    const size_t test = first + held * (index ? material->second_goal : material->goal).labels;
    return (fit_tables){{result->answers + first, result->scores + first},
                        {result->answers + test, result->scores + test}};
}

bool fit_collapsed(const fit *planned, const fit_result *result) {
    const target *goal = &planned->material->goal;
    const size_t labels = (size_t)goal->labels;
    const row_list test = planned->rows.test;
    const float *answers = result->answers + planned->rows.validation.count * labels;
    bool labels_differ = false;
    for (size_t i = 1; i < test.count; i++)
        for (size_t label = 0; label < labels; label++) {
            if (fabsf(answers[i * labels + label] - answers[label]) > SAME_ANSWER)
                return false;
            labels_differ |= goal->values[test.rows[i] * labels + label] !=
                             goal->values[test.rows[0] * labels + label];
        }
    return labels_differ;
}
