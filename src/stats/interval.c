#include "stats/interval.h"

#include <math.h>

/* Past this many times the corpus, "collect more rows" is no advice. */
#define MOST_GROWTH 1000

/* Abramowitz and Stegun 26.7.5. The series falls short at one degree of freedom. */
double t_quantile(double freedom) {
    if (freedom < 2)
        return 12.7062;
    const double x = 1 / freedom;
    return 1.959964 + x * (2.372272 + x * (2.822499 + x * (2.555851 + x * 1.589535)));
}

double interval_radius(const double *influence, size_t units) {
    double squares = 0, contributing = 0;
    for (size_t unit = 0; unit < units; unit++) {
        squares += influence[unit] * influence[unit];
        contributing += influence[unit] != 0;
    }
    contributing = fmax(contributing, 2);
    return t_quantile(contributing - 1) * sqrt(squares * contributing / (contributing - 1));
}

/* The radius falls with the root of the rows. Two digits are all that the guess deserves. */
static double rows_to_settle(estimate measured, double margin, size_t rows) {
    const double room = measured.value >= margin ? measured.value : margin - fabs(measured.value);
    const double growth = pow(measured.radius / room, 2);
    if (!(growth <= MOST_GROWTH))
        return NAN;
    const double more = fmax(10, (growth - 1) * (double)rows);
    const double step = pow(10, floor(log10(more)) - 1);
    return ceil(more / step) * step;
}

finding finding_judge(estimate measured, double margin, size_t rows) {
    const double low = measured.value - measured.radius, high = measured.value + measured.radius;
    if (low > 0 && measured.value >= margin)
        return (finding){measured, VERDICT_FOUND, REASON_NONE, NAN};
    if (low >= -margin && high <= margin)
        return (finding){measured, VERDICT_NEGLIGIBLE, REASON_NONE, NAN};
    if (high < 0 && measured.value <= -margin)
        return (finding){measured, VERDICT_INCONCLUSIVE, REASON_REVERSED, NAN};
    /* A value below minus the margin is settled, as reversed, like its mirror image. */
    const estimate size = {fabs(measured.value), measured.radius};
    return (finding){measured, VERDICT_INCONCLUSIVE, REASON_WIDE_INTERVAL,
                     rows_to_settle(size, margin, rows)};
}

finding finding_without_value(verdict_reason reason) {
    return (finding){{NAN, NAN}, VERDICT_INCONCLUSIVE, reason, NAN};
}

finding finding_overruled(finding original, verdict ruling, verdict_reason reason) {
    return (finding){original.estimate, ruling, reason, NAN};
}
