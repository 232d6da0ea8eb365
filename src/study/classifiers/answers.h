/* From a classifier's logits to its scores and answers, and the numbers that tune that step. */
#ifndef EMO_STUDY_ANSWERS_H
#define EMO_STUDY_ANSWERS_H

#include "store/classifier_info.h"

/* One row of one target. `scores` become probabilities or ratings, and `answers` one-hot, 0 or 1,
 * or ratings. It reads the target's task, count, thresholds and temperature. */
void answer_row(const target_info *meaning, const float *logits, float *scores, float *answers);

/* One text's answer from the logits of all targets, as a new object: `label` or `labels`, `scores`,
 * and the same for any further target under its name. */
json_t *answer_json(const classifier_info *info, const float *logits);

/* One target's logits for several rows, within those of all targets. */
typedef struct logit_rows {
    const float *first;
    size_t rows;
    int stride; /* floats from one row to the next */
} logit_rows;

logit_rows target_logits(const classifier_info *info, int target_index, const float *logits,
                         size_t rows);

/* `answers` receives [rows, labels], released with free(). */
emo_status answer_rows(const target_info *meaning, logit_rows logits, float **answers,
                       emo_error *error);

/* The same for the scores. */
emo_status score_rows(const target_info *meaning, logit_rows logits, float **scores,
                      emo_error *error);

/* The log-odds of one label, or its rating. Unlike a probability, it does not saturate. */
double answer_strength(const target_info *meaning, const float *logits, int label);

/* Fits the target's temperature to validation rows with the labels `truth`, [rows, labels]; and for
 * TASK_MULTI its thresholds, which it writes to `thresholds` and makes the target's. */
emo_status calibrate_target(target_info *meaning, logit_rows logits, const float *truth,
                            float *thresholds, emo_error *error);

#endif
