/* The step from appraisals to the emotion: what it reads, and how a joint model listens to it. */
#ifndef EMO_STUDY_SECOND_STEP_H
#define EMO_STUDY_SECOND_STEP_H

#include "study/tasks/task.h"

/* A joint model's logits, from `count` of the text's probabilities and the second step's. `logits`
 * may be either of those. */
void joint_logits(const float *text, const float *step, size_t count, float *logits);

/* The step reads appraisals mapped from this range to 0 to 1. */
typedef struct appraisal_scale {
    float low, high;
} appraisal_scale;

static inline appraisal_scale appraisal_scale_of(const corpus *data) {
    return (appraisal_scale){data->appraisals.low, data->appraisals.high};
}

static inline float appraisal_feature(appraisal_scale scale, float value) {
    return (value - scale.low) / (scale.high - scale.low);
}

/* The gold appraisals of all rows, as the step reads them. */
emo_status step_inputs_new(const task_basis *basis, classifier_inputs **out, emo_error *error);

/* Puts `values`, [rows.count, appraisals], in the place of these rows' appraisals. */
void step_inputs_replace(const task_basis *basis, row_list rows, const float *values,
                         classifier_inputs *inputs);

/* To train the step on predictions, each training row needs one from a model that did not see it:
 * a model's answers on its own training rows are far better than those that the step will meet. */
enum { INNER_FOLDS = 3 };

/* Plans fits like `whole` that each test a part of its training rows. `rows` is room for
 * INNER_FOLDS times as many rows as those. */
emo_status inner_fits_plan(const corpus *data, const fit *whole, const content_key *material_key,
                           int32_t *rows, fit inner[INNER_FOLDS], emo_error *error);

/* Lists all of `rows` in `out`: first those that are not in part `part`, whose number it returns.
 * part_of[i] is that of rows.rows[i]. */
size_t rows_put_last(row_list rows, const int32_t *part_of, int part, int32_t *out);

#endif
