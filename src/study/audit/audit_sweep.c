#include "study/audit/audit_sweep.h"

#include "base/arrays.h"
#include "corpus/cell.h"
#include "study/audit/audit_rows.h"

enum { GREATEST_LAMBDA = 100 };

emo_status lambdas_parse(const char *text, lambda_list *out, emo_error *error) {
    g_auto(GStrv) parts = g_strsplit(text ? text : "", ",", -1);
    out->count = g_strv_length(parts);
    if (text && (out->count < 2 || out->count > MOST_LAMBDAS))
        return FAIL(error, EMO_BAD_INPUT,
                    "--lambda-sweep takes 2 to %d numbers, such as 0.1,0.3,0.5,1,3, and not %zu",
                    MOST_LAMBDAS, out->count);
    for (size_t i = 0; i < out->count; i++) {
        double value;
        if (!cell_number(g_strstrip(parts[i]), &value) || value < 0 || value > GREATEST_LAMBDA)
            return FAIL(error, EMO_BAD_INPUT,
                        "--lambda-sweep takes numbers from 0 to %d, not \"%s\"", GREATEST_LAMBDA,
                        parts[i]);
        out->values[i] = (float)value;
    }
    qsort(out->values, out->count, sizeof *out->values, compare_floats);
    for (size_t i = 1; i < out->count; i++)
        if (out->values[i] == out->values[i - 1])
            return FAIL(error, EMO_BAD_INPUT, "--lambda-sweep %s names a number twice", text);
    return EMO_OK;
}

/* The weakest of equals. */
static size_t best_for_fit(const audit_sweep *sweep, size_t index) {
    size_t best = 0;
    for (size_t step = 1; step < sweep->count; step++)
        if (sweep->scores[step]->validation_by_fit[index] >
            sweep->scores[best]->validation_by_fit[index])
            best = step;
    return best;
}

emo_status audit_sweep_run(const sweep_request *request, fit *fits, const progress *listener,
                           audit_sweep **out, emo_error *error) {
    const audit_subject *subject = request->subject;
    const audit_plan *plan = request->plan;
    AUTO(audit_sweep) sweep = NULL;
    AUTO_FREE fit *variants = NULL;
    AUTO(finished_fits) finished = NULL;
    AUTO(audit_details) details = NULL;
    lambda_list lambdas;
    TRY(lambdas_parse(subject->options->lambda_sweep, &lambdas, error));
    TRY_ALLOC(sweep, 1, error);
    TRY_ALLOC(variants, lambdas.count * plan->fits, error);
    sweep->count = lambdas.count;
    for (size_t step = 0; step < sweep->count; step++) {
        sweep->materials[step] = *fits[0].material;
        sweep->materials[step].lambda = lambdas.values[step];
        audit_plan_fits(plan, &sweep->materials[step], (uint64_t)subject->options->seed,
                        variants + step * plan->fits);
    }
    TRY(runner_run(variants, sweep->count * plan->fits, request->place, listener, &finished,
                   error));
    TRY(audit_rows_new(subject, plan, sweep->count, &details, error));
    const audit_scorer scorer = {.subject = subject,
                                 .plan = plan,
                                 .constant = request->constant,
                                 .fits = variants,
                                 .finished = finished,
                                 .details = details};
    for (size_t step = 0; step < sweep->count; step++)
        TRY(method_scores_new(&scorer, step, NULL, &sweep->scores[step], error));

    for (size_t i = 0; i < plan->fits; i++) {
        const size_t best = best_for_fit(sweep, i);
        fits[i] = variants[best * plan->fits + i];
        sweep->chosen[best]++;
    }
    for (size_t step = 1; step < sweep->count; step++)
        if (sweep->chosen[step] > sweep->chosen[sweep->commonest])
            sweep->commonest = step;
    *out = TAKE(sweep);
    return EMO_OK;
}

void audit_sweep_free(audit_sweep *sweep) {
    for (size_t step = 0; sweep && step < sweep->count; step++)
        method_scores_free(sweep->scores[step]);
    free(sweep);
}
