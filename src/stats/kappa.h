/* Agreement between annotators. Each one's judgments are [rows, labels]; NaN is no judgment. */
#ifndef EMO_STATS_KAPPA_H
#define EMO_STATS_KAPPA_H

#include <stddef.h>

#include "base/task.h"

typedef struct judgment_shape {
    task_kind task;
    size_t rows, labels;
} judgment_shape;

/* Cohen's kappa, with quadratic weights for ratings: kappas[l] for each label, then kappas[labels]
 * for all. That is over the classes for TASK_SINGLE, and otherwise pooled over all judgments, as
 * in Hofmann et al. 2020, Table 2. NaN where both annotators always give the same one value. */
void kappa_measure(judgment_shape shape, const float *first, const float *second, double *kappas);

/* What over half of the annotators say, or NaN; for ratings, their median. `judgments` is
 * [annotators, rows, labels], and `scratch` has room for one float for each annotator. */
void kappa_majority(judgment_shape shape, const float *judgments, size_t annotators, float *scratch,
                    float *majority);

#endif
