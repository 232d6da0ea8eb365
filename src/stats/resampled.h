/* Inference from the folds of a repeated cross-validation. Their training sets overlap, so a plain
 * t-test would grow surer with every repeat of the same rows. This is the corrected resampled
 * t-test (Nadeau and Bengio 2003; for repeated k-fold, Bouckaert and Frank 2004). */
#ifndef EMO_STATS_RESAMPLED_H
#define EMO_STATS_RESAMPLED_H

#include "stats/interval.h"

typedef struct fold_values {
    const double *values; /* a score for each fold, or the difference between two models' scores */
    size_t count;
    double test_ratio; /* test rows over training rows */
} fold_values;

/* Half the width of the 95% interval. NaN with fewer than two folds. */
double resampled_radius(fold_values folds);

/* The two-sided p-value of an observed `difference`. NaN with fewer than two folds. */
double resampled_p(fold_values folds, double difference);

/* Holm's (1979) adjustment of p[index] for being one of `count` tests. */
double holm_adjusted(const double *p, size_t count, size_t index);

#endif
