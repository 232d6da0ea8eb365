#include "study/audit/audit_given.h"

#include "study/audit/audit_rows.h"

/* One fold of all the rows that have an answer, and no fits. */
static emo_status plan_testing(const audit_subject *subject, const given_answers *given,
                               audit_plan *plan, emo_error *error) {
    TRY_ALLOC(plan->fold_of, subject->data.rows, error);
    TRY_ALLOC(plan->lists, subject->data.rows, error);
    plan->folds = plan->folds_run = 1;
    plan->tested.rows = plan->lists;
    for (size_t row = 0; row < subject->data.rows; row++) {
        if (!subject->surplus[row] && answer_is_usable(given->states[subject->source->order[row]]))
            plan->lists[plan->tested.count++] = (int32_t)row;
        else
            plan->fold_of[row] = plan->folds;
    }
    return EMO_OK;
}

static void scale_answers(const audit_subject *subject, const given_answers *given, float *out) {
    const size_t labels = (size_t)subject->data.labels;
    for (size_t row = 0; row < subject->data.rows; row++) {
        const float *values = given->values + (size_t)subject->source->order[row] * labels;
        for (size_t label = 0; label < labels; label++) {
            const float range = subject->highest[label] - subject->lowest[label];
            out[row * labels + label] =
                range > 0 ? (values[label] - subject->lowest[label]) / range : 0;
        }
    }
}

emo_status audit_given_score(audit_state *state, audit_details **details, emo_error *error) {
    const audit_subject *subject = state->subject = state->whole;
    AUTO_FREE float *answers = NULL;
    state->methods = (method_list){.count = 1, .methods = {&METHOD_BASELINE}};
    state->cut = state->given->cut;
    TRY_ALLOC(state->plan, 1, error);
    TRY_ALLOC(answers, subject->data.rows * subject->data.labels, error);
    TRY(plan_testing(subject, state->given, state->plan, error));
    scale_answers(subject, state->given, answers);
    TRY(constant_scores_new(subject, state->plan, &state->constant, error));
    TRY(audit_rows_new(subject, state->plan, 1, details, error));
    const audit_scorer scorer = {.subject = subject,
                                 .plan = state->plan,
                                 .constant = state->constant,
                                 .details = *details,
                                 .given = answers,
                                 .in_sample = state->given->in_sample};
    return method_scores_new(&scorer, 0, NULL, &state->scores[0], error);
}
