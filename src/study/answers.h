/* From a classifier's logits to its scores and answers. */
#ifndef EMO_STUDY_ANSWERS_H
#define EMO_STUDY_ANSWERS_H

#include "store/classifier_info.h"

/* One row of one target. `scores` become probabilities or ratings, and `answers` one-hot, 0 or 1,
 * or ratings. It reads the target's task, count, thresholds and temperature. */
void answer_row(const target_info *meaning, const float *logits, float *scores, float *answers);

#endif
