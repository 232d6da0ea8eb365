/* Intervals and verdicts.
 *
 * Each statistic is, to first order, a sum of one term for each row: the row's influence. Adding
 * those up within units and squaring gives the cluster-robust variance (Liang and Zeger 1986).
 * Subtracting two statistics' influences first makes the interval a paired one. */
#ifndef EMO_STATS_INTERVAL_H
#define EMO_STATS_INTERVAL_H

#include <stddef.h>

/* A difference between models varies with their training as well as with the rows scored. */
#define TRAINING_SPREAD 1.3

/* A value with half the width of its 95% interval. Both are NaN when there is none. */
typedef struct estimate {
    double value, radius;
} estimate;

/* The 97.5% point of Student's t. */
double t_quantile(double freedom);

/* From each unit's summed influence. With few units it widens as Student's t does. */
double interval_radius(const double *influence, size_t units);

typedef enum verdict {
    VERDICT_FOUND,
    VERDICT_NEGLIGIBLE,
    VERDICT_INCONCLUSIVE,
    VERDICT_INVALID,
} verdict;

typedef enum verdict_reason {
    REASON_NONE,
    REASON_WIDE_INTERVAL,
    REASON_REVERSED,
    REASON_NO_ASSOCIATION,
    REASON_MISSING_COVERAGE,
    REASON_TOPICS_ARE_LABELS,
    REASON_INSEPARABLE,
    REASON_TOPICS_TOO_SMALL,
    REASON_TOO_FEW_TOPICS,
    REASON_NO_CONTROL,
    REASON_NONE_HELD_OUT,
    REASON_NO_BETTER_THAN_CONSTANT,
    REASON_COLLAPSED_FITS,
    REASON_NOT_TRAINED,
    REASON_TRAINED_ON_ROWS,
} verdict_reason;

typedef struct finding {
    estimate estimate;
    verdict verdict;
    verdict_reason reason;
    double more_rows; /* that would settle a wide interval if the value stayed; else NaN */
} finding;

/* The verdict of an estimate from a corpus of `rows` rows. */
finding finding_judge(estimate measured, double margin, size_t rows);

/* An inconclusive finding without numbers. */
finding finding_without_value(verdict_reason reason);

/* The same numbers under another verdict. */
finding finding_overruled(finding original, verdict ruling, verdict_reason reason);

#endif
