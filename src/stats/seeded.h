/* A sum of scores, such as a difference between methods, whose models were each trained with
 * several seeds. It varies with the rows scored and with the seed, and its interval covers both. */
#ifndef EMO_STATS_SEEDED_H
#define EMO_STATS_SEEDED_H

#include "stats/score.h"

typedef struct seeded_sum {
    size_t seeds, units;
    double *values;    /* [seeds] */
    double *influence; /* [units], on the mean over seeds */
} seeded_sum;

emo_status seeded_sum_new(size_t seeds, size_t units, seeded_sum **out, emo_error *error);
void seeded_sum_free(seeded_sum *sum);
DEFINE_AUTO(seeded_sum)

/* Adds the score of one seed's answers. */
void seeded_sum_add(seeded_sum *sum, size_t seed, const scoring *test, const float *answers);

/* Adds `factor` times another sum of the same seeds and units. */
void seeded_sum_combine(seeded_sum *sum, double factor, const seeded_sum *other);

/* The mean over seeds. With one seed, TRAINING_SPREAD stands in for their spread. */
estimate seeded_sum_estimate(const seeded_sum *sum);

#endif
