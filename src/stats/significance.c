#include "stats/significance.h"

#include <math.h>
#include <string.h>

static double log_choose(double n, double k) {
    int sign;
    return lgamma_r(n + 1, &sign) - lgamma_r(k + 1, &sign) - lgamma_r(n - k + 1, &sign);
}

/* The hypergeometric chance of `count` or more, where `count` is at least the mean. */
static double upper_tail(size_t count, double size, double total, double rows) {
    double term = exp(log_choose(total, (double)count) +
                      log_choose(rows - total, size - (double)count) - log_choose(rows, size));
    double tail = 0;
    for (; term > tail * 1e-16; count++) {
        const double k = (double)count;
        tail += term;
        term *= (total - k) * (size - k) / ((k + 1) * (rows - total - size + k + 1));
    }
    return tail;
}

double fisher_p(size_t count, size_t size, size_t total, size_t rows) {
    /* Too few rows with the label are too many without it. */
    if ((double)count * (double)rows < (double)size * (double)total) {
        count = size - count;
        total = rows - total;
    }
    return fmin(1, 2 * upper_tail(count, (double)size, (double)total, (double)rows));
}

static int ascending(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

emo_status mark_discoveries(const double *p, size_t count, double rate, bool *marks,
                            emo_error *error) {
    AUTO_FREE double *sorted = NULL;
    TRY_ALLOC(sorted, count, error);
    memcpy(sorted, p, count * sizeof *p);
    qsort(sorted, count, sizeof *sorted, ascending);
    double threshold = -1;
    for (size_t i = 0; i < count; i++)
        if (sorted[i] <= rate * (double)(i + 1) / (double)count)
            threshold = sorted[i];
    for (size_t i = 0; i < count; i++)
        marks[i] = p[i] <= threshold;
    return EMO_OK;
}
