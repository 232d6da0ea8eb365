#include "stats/seeded.h"

#include <math.h>

emo_status seeded_sum_new(size_t seeds, size_t units, seeded_sum **out, emo_error *error) {
    AUTO(seeded_sum) sum = NULL;
    TRY_ALLOC(sum, 1, error);
    *sum = (seeded_sum){.seeds = seeds, .units = units};
    TRY_ALLOC(sum->values, seeds, error);
    TRY_ALLOC(sum->influence, units, error);
    *out = TAKE(sum);
    return EMO_OK;
}

void seeded_sum_free(seeded_sum *sum) {
    if (!sum)
        return;
    free(sum->values);
    free(sum->influence);
    free(sum);
}

void seeded_sum_add(seeded_sum *sum, size_t seed, const scoring *test, const float *answers) {
    sum->values[seed] +=
        score_with_influence(test, answers, 1 / (double)sum->seeds, sum->influence);
}

void seeded_sum_combine(seeded_sum *sum, double factor, const seeded_sum *other) {
    for (size_t seed = 0; seed < sum->seeds; seed++)
        sum->values[seed] += factor * other->values[seed];
    for (size_t unit = 0; unit < sum->units; unit++)
        sum->influence[unit] += factor * other->influence[unit];
}

/* Each source of spread keeps its own t (Banerjee 1960), which errs on the wide side. */
estimate seeded_sum_estimate(const seeded_sum *sum) {
    const double seeds = (double)sum->seeds, rows = interval_radius(sum->influence, sum->units);
    if (sum->seeds == 1)
        return (estimate){sum->values[0], TRAINING_SPREAD * rows};
    double mean = 0, squares = 0;
    for (size_t seed = 0; seed < sum->seeds; seed++)
        mean += sum->values[seed] / seeds;
    for (size_t seed = 0; seed < sum->seeds; seed++)
        squares += pow(sum->values[seed] - mean, 2);
    const double training = t_quantile(seeds - 1) * sqrt(squares / (seeds - 1) / seeds);
    return (estimate){mean, hypot(rows, training)};
}
