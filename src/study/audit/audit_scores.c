#include "study/audit/audit_scores.h"

#include <math.h>

#include "stats/reliance.h"
#include "study/audit/audit_rows.h"

static const estimate NO_ESTIMATE = {NAN, NAN};

static scoring plain_scoring(const audit_subject *subject, row_list rows) {
    return (scoring){&subject->data, rows, NULL};
}

static scoring balanced_scoring(const audit_subject *subject, row_list rows) {
    return (scoring){&subject->data, rows, subject->weights};
}

static emo_status score_answers(const audit_subject *subject, const audit_plan *plan,
                                answer_scores *scores, emo_error *error) {
    AUTO_FREE int32_t *against = NULL;
    TRY_ALLOC(against, plan->tested.count, error);
    for (size_t i = 0; i < plan->tested.count; i++)
        if (topic_table_is_against(subject->topics.headline, (size_t)plan->tested.rows[i]))
            against[scores->against_topic_rows++] = plan->tested.rows[i];

    const scoring plain = plain_scoring(subject, plan->tested);
    const scoring balanced = balanced_scoring(subject, plan->tested);
    const scoring rare = plain_scoring(subject, (row_list){against, scores->against_topic_rows});
    scores->plain = score_of(&plain, scores->answers);
    scores->balanced = score_of(&balanced, scores->answers);
    scores->against_topic = score_of(&rare, scores->answers);
    const answer_sheet sheet = scoring_sheet(&plain, scores->answers);
    return metrics_new(&sheet, &scores->metrics, error);
}

static void clear_answer_scores(answer_scores *scores) {
    free(scores->answers);
    metrics_free(scores->metrics);
}

static emo_status matrix_of_run(const audit_subject *subject, const audit_plan *plan, size_t run,
                                gap_matrix **out, emo_error *error) {
    const size_t rows = subject->data.rows;
    AUTO_FREE int32_t *columns = NULL;
    TRY_ALLOC(columns, rows, error);
    for (size_t row = 0; row < rows; row++)
        columns[row] = plan_tests(plan, row) ? plan->columns[run * rows + row] : -1;
    return gap_matrix_new(&subject->data, columns, plan->held_out, plan->counted, out, error);
}

static emo_status score_constant_by_topic(const audit_subject *subject, const audit_plan *plan,
                                          constant_scores *constant, emo_error *error) {
    AUTO(gap_matrix) matrix = NULL;
    TRY(matrix_of_run(subject, plan, 0, &matrix, error));
    for (size_t column = 0; column < plan->held_out; column++) {
        TRY(gap_matrix_fill(matrix, column, constant->scores.answers, error));
        constant->by_topic[column] = matrix->scores[column];
    }
    constant->in_topic = gap_mean(matrix, matrix->scores, plan->counted).in_topic;
    return EMO_OK;
}

emo_status constant_scores_new(const audit_subject *subject, const audit_plan *plan,
                               constant_scores **out, emo_error *error) {
    AUTO(constant_scores) constant = NULL;
    TRY_ALLOC(constant, 1, error);
    constant->in_topic = NAN;
    const scoring plain = plain_scoring(subject, plan->tested);
    const answer_sheet sheet = scoring_sheet(&plain, NULL);
    TRY(constant_answers_new(&sheet, &constant->scores.answers, error));
    TRY(score_answers(subject, plan, &constant->scores, error));
    /* Mean ratings explain none of the variance, but for rounding. */
    if (fabs(constant->scores.plain) < 1e-6)
        constant->scores.plain = 0;
    if (plan->runs)
        TRY(score_constant_by_topic(subject, plan, constant, error));
    *out = TAKE(constant);
    return EMO_OK;
}

void constant_scores_free(constant_scores *constant) {
    if (constant)
        clear_answer_scores(&constant->scores);
    free(constant);
}

/* The scoring of one method. */
typedef struct scoring_job {
    const audit_scorer *scorer;
    size_t method;
    method_scores *scores;
    float *validation; /* [rows, labels]: the latest model's answers */
} scoring_job;

/* A rating outside the scale is sure to be wrong. One that never varies has the scale 0 to 0. */
static void keep_to_scale(const audit_subject *subject, float *answers, size_t count) {
    for (size_t at = 0; at < count; at++) {
        const size_t label = at % (size_t)subject->data.labels;
        const float top = subject->highest[label] > subject->lowest[label] ? 1 : 0;
        answers[at] = fminf(top, fmaxf(0, answers[at]));
    }
}

static void add_facts(const fit_facts *facts, double share, method_scores *scores) {
    scores->adversary_accuracy += 100 * share * facts->adversary_accuracy;
    scores->probe.accuracy += share * facts->probe.accuracy;
    scores->probe.from_labels += share * facts->probe.from_labels;
}

/* Puts the answers of a model's folds together. */
static emo_status gather_model(const scoring_job *job, size_t nth_model, float *test,
                               emo_error *error) {
    const audit_scorer *scorer = job->scorer;
    const audit_plan *plan = scorer->plan;
    for (size_t i = nth_model * plan->folds_run; i < (nth_model + 1) * plan->folds_run; i++) {
        const size_t index = job->method * plan->fits + i;
        const fit *planned = &scorer->fits[index];
        AUTO(fit_result) result = NULL;
        TRY(finished_fits_take(scorer->finished, index, &result, error));
        job->scores->collapsed[i] = fit_collapsed(planned, result);
        job->scores->collapsed_count += job->scores->collapsed[i];
        job->scores->restarted += result->facts.restarted;
        if (nth_model == 0)
            add_facts(&result->facts, 1.0 / plan->folds_run, job->scores);
        keep_to_scale(scorer->subject, result->answers, fit_answer_count(planned));
        fit_scatter(planned, result, job->validation, test);
        const scoring validating = balanced_scoring(scorer->subject, planned->rows.validation);
        job->scores->validation_by_fit[i] = score_of(&validating, job->validation);
    }
    return EMO_OK;
}

static emo_status score_seen_model(const scoring_job *job, emo_error *error) {
    const audit_scorer *scorer = job->scorer;
    const audit_subject *subject = scorer->subject;
    method_scores *scores = job->scores;
    const size_t cells = subject->data.rows * subject->data.labels;
    TRY_ALLOC(scores->seen.answers, cells, error);
    scores->in_sample = scorer->in_sample;
    if (scorer->given)
        keep_to_scale(subject, memcpy(scores->seen.answers, scorer->given, cells * sizeof(float)),
                      cells);
    else
        TRY(gather_model(job, 0, scores->seen.answers, error));
    audit_rows_answer(scorer->details, subject, job->method, MODEL_SEEN, scores->seen.answers);

    const scoring validating = balanced_scoring(subject, scorer->plan->validating);
    scores->validation_balanced = score_of(&validating, job->validation);
    estimate leaning = NO_ESTIMATE;
    if (validating.rows.count)
        TRY(reliance_measure(subject->topics.headline, validating.rows, job->validation, &leaning,
                             NULL, error));
    scores->validation_reliance = leaning.value;
    TRY(score_answers(subject, scorer->plan, &scores->seen, error));
    const scoring plain = plain_scoring(subject, scorer->plan->tested);
    return score_difference(&plain, scores->seen.answers, scorer->constant->scores.answers,
                            &scores->over_constant, error);
}

static emo_status fill_matrix(const scoring_job *job, size_t run, emo_error *error) {
    const audit_scorer *scorer = job->scorer;
    const audit_subject *subject = scorer->subject;
    gap_matrix **matrix = &job->scores->matrices[run];
    AUTO_FREE float *answers = NULL;
    TRY_ALLOC(answers, subject->data.rows * subject->data.labels, error);
    TRY(matrix_of_run(subject, scorer->plan, run, matrix, error));
    for (size_t column = 0; column < scorer->plan->held_out; column++) {
        TRY(gather_model(job, plan_model(scorer->plan, run, column), answers, error));
        TRY(gap_matrix_fill(*matrix, column, answers, error));
        if (run == 0)
            audit_rows_answer(scorer->details, subject, job->method, (int)column, answers);
    }
    return EMO_OK;
}

static emo_status score_gaps(const scoring_job *job, emo_error *error) {
    const audit_plan *plan = job->scorer->plan;
    method_scores *scores = job->scores;
    TRY_ALLOC(scores->matrices, plan->runs, error);
    scores->runs = plan->runs;
    for (size_t run = 0; run < plan->runs; run++)
        TRY(fill_matrix(job, run, error));

    size_t counted = 0;
    for (size_t column = 0; column < plan->held_out; column++)
        counted += plan->counted[column];
    scores->gap = scores->excess_gap = NO_ESTIMATE;
    if (counted >= 2)
        TRY(gap_beyond_controls(scores->matrices[0], NULL, 0, &scores->gap, error));
    if (counted >= 2 && plan->runs > 1)
        TRY(gap_beyond_controls(scores->matrices[0], scores->matrices + 1, plan->runs - 1,
                                &scores->excess_gap, error));
    return EMO_OK;
}

static emo_status score_reliance(const scoring_job *job, emo_error *error) {
    const audit_subject *subject = job->scorer->subject;
    const row_list tested = job->scorer->plan->tested;
    method_scores *scores = job->scores;
    TRY_ALLOC(scores->reliance_by_label, subject->data.labels, error);
    TRY(reliance_measure(subject->topics.headline, tested, scores->seen.answers, &scores->reliance,
                         scores->reliance_by_label, error));
    TRY(reliance_visible_share(subject->topics.headline, tested, &scores->reliance_visible, error));
    TRY(reliance_noise_share(subject->topics.headline, tested, scores->seen.answers,
                             &scores->reliance_noise, error));
    scores->reliance_check = NO_ESTIMATE;
    if (subject->check.set)
        TRY(reliance_measure(subject->check.headline, tested, scores->seen.answers,
                             &scores->reliance_check, NULL, error));
    return EMO_OK;
}

emo_status method_scores_new(const audit_scorer *scorer, size_t method_index,
                             const method_scores *baseline, method_scores **out, emo_error *error) {
    AUTO(method_scores) scores = NULL;
    AUTO_FREE float *validation = NULL;
    TRY_ALLOC(scores, 1, error);
    TRY_ALLOC(scores->collapsed, scorer->plan->fits, error);
    TRY_ALLOC(scores->validation_by_fit, scorer->plan->fits, error);
    TRY_ALLOC(validation, scorer->subject->data.rows * scorer->subject->data.labels, error);
    const scoring_job job = {scorer, method_index, scores, validation};
    TRY(score_seen_model(&job, error));
    TRY(score_gaps(&job, error));
    TRY(score_reliance(&job, error));
    scores->balanced_gain = NO_ESTIMATE;
    if (baseline) {
        const scoring balanced = balanced_scoring(scorer->subject, scorer->plan->tested);
        TRY(score_difference(&balanced, scores->seen.answers, baseline->seen.answers,
                             &scores->balanced_gain, error));
        scores->balanced_gain.radius *= TRAINING_SPREAD;
    }
    *out = TAKE(scores);
    return EMO_OK;
}

void method_scores_free(method_scores *scores) {
    if (!scores)
        return;
    clear_answer_scores(&scores->seen);
    for (size_t run = 0; run < scores->runs; run++)
        gap_matrix_free(scores->matrices[run]);
    free(scores->matrices);
    free(scores->reliance_by_label);
    free(scores->collapsed);
    free(scores->validation_by_fit);
    free(scores);
}
