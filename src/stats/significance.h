/* Tests of single cells of a table, and their correction for being many. */
#ifndef EMO_STATS_SIGNIFICANCE_H
#define EMO_STATS_SIGNIFICANCE_H

#include "base/memory.h"

/* Fisher's exact test, as twice the smaller tail: of `rows` rows, `size` are in the topic, `total`
 * have the label, and `count` do both. */
double fisher_p(size_t count, size_t size, size_t total, size_t rows);

/* Marks the p-values that keep the false-discovery rate at `rate` (Benjamini and Hochberg 1995). */
emo_status mark_discoveries(const double *p, size_t count, double rate, bool *marks,
                            emo_error *error);

#endif
