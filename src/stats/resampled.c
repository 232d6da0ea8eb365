#include "stats/resampled.h"

#include <math.h>

static double standard_error(fold_values folds) {
    const double count = (double)folds.count;
    double mean = 0, squares = 0;
    for (size_t i = 0; i < folds.count; i++)
        mean += folds.values[i] / count;
    for (size_t i = 0; i < folds.count; i++)
        squares += pow(folds.values[i] - mean, 2);
    return sqrt((1 / count + folds.test_ratio) * squares / (count - 1));
}

/* P(|T| > t) under Student's distribution (Abramowitz and Stegun 26.7.3 and 26.7.4). */
static double both_tails(double t, size_t freedom) {
    const double angle = atan(t / sqrt((double)freedom)), cosine = cos(angle);
    double term = freedom % 2 ? cosine : 1, sum = 0;
    for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    const double inside = freedom % 2 ? M_2_PI * (angle + sin(angle) * sum) : sin(angle) * sum;
    return fmax(0, 1 - inside);
}

double resampled_radius(fold_values folds) {
    return folds.count < 2 ? NAN : t_quantile((double)folds.count - 1) * standard_error(folds);
}

double resampled_p(fold_values folds, double difference) {
    if (folds.count < 2)
        return NAN;
    return difference == 0 ? 1
                           : both_tails(fabs(difference) / standard_error(folds), folds.count - 1);
}

double holm_adjusted(const double *p, size_t count, size_t index) {
    double adjusted = p[index];
    for (size_t i = 0; i < count; i++) {
        size_t no_smaller = 0;
        for (size_t j = 0; j < count; j++)
            no_smaller += p[j] >= p[i];
        if (p[i] <= p[index])
            adjusted = fmax(adjusted, fmin(1, (double)no_smaller * p[i]));
    }
    return adjusted;
}
