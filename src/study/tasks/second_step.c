#include "study/tasks/second_step.h"

#include <float.h>
#include <math.h>

#include "corpus/split.h"

/* Chosen on validation rows by bench/joint_candidates.py. */
static const float JOINT_WEIGHT = 0.25F;

/* A product of experts (Hinton 2002), in which the second counts for less. */
void joint_logits(const float *text, const float *step, size_t count, float *logits) {
    for (size_t i = 0; i < count; i++)
        logits[i] = logf(fmaxf(text[i], FLT_MIN)) + JOINT_WEIGHT * logf(fmaxf(step[i], FLT_MIN));
}

emo_status step_inputs_new(const task_basis *basis, classifier_inputs **out, emo_error *error) {
    const target *gold = &basis->job->data.targets[1];
    const classifier step = classifier_for_features(basis->chosen, gold->labels);
    TRY(classifier_read_features(&step, gold->values, basis->job->rows, out, error));
    for (size_t at = 0; at < basis->job->rows * gold->labels; at++)
        (*out)->features[at] = appraisal_feature(appraisal_scale_of(basis->data), gold->values[at]);
    return EMO_OK;
}

void step_inputs_replace(const task_basis *basis, row_list rows, const float *values,
                         classifier_inputs *inputs) {
    const size_t width = basis->data->appraisals.count;
    for (size_t i = 0; i < rows.count; i++)
        for (size_t a = 0; a < width; a++)
            inputs->features[rows.rows[i] * width + a] =
                appraisal_feature(appraisal_scale_of(basis->data), *values++);
}

size_t rows_put_last(row_list rows, const int32_t *part_of, int part, int32_t *out) {
    size_t others = 0;
    for (size_t i = 0; i < rows.count; i++)
        if (part_of[i] != part)
            out[others++] = rows.rows[i];
    for (size_t i = 0, next = others; i < rows.count; i++)
        if (part_of[i] == part)
            out[next++] = rows.rows[i];
    return others;
}

emo_status inner_fits_plan(const corpus *data, const fit *whole, const content_key *material_key,
                           int32_t *rows, fit inner[INNER_FOLDS], emo_error *error) {
    const row_list train = whole->rows.train;
    AUTO_FREE int32_t *part_of = NULL;
    TRY_ALLOC(part_of, train.count, error);
    rng draws = rng_derive(whole->seed, "inner folds", 0);
    TRY(split_folds(&(split_rows){data, train.rows, train.count, NULL}, INNER_FOLDS, draws, part_of,
                    error));
    for (int part = 0; part < INNER_FOLDS; part++, rows += train.count) {
        const size_t kept = rows_put_last(train, part_of, part, rows);
        const fit_rows own = {.train = {rows, kept},
                              .validation = whole->rows.validation,
                              .test = {rows + kept, train.count - kept}};
        inner[part] = fit_plan(whole->material, material_key, own, rng_next(&draws));
    }
    return EMO_OK;
}
