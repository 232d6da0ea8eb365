#include "stats/score.h"

#include <math.h>

/* Micro-F1 and the unexplained variance are both ratios of sums over rows. */
typedef struct ratio {
    double above, below;
} ratio;

static ratio row_ratio(const scoring *test, const float *answers, size_t row) {
    const sample *data = test->data;
    ratio sums = {0, 0};
    for (size_t at = row * data->labels; at < (row + 1) * data->labels; at++) {
        const double weight = test->weights ? test->weights[at] : 1;
        const double y = data->truth[at], p = answers[at];
        sums.above += weight * (data->task == TASK_RATING ? (p - y) * (p - y) : 2 * y * p);
        sums.below += weight * (data->task == TASK_RATING ? data->variance : y + p);
    }
    return sums;
}

double score_with_influence(const scoring *test, const float *answers, double factor,
                            double *influence) {
    const row_list rows = test->rows;
    ratio total = {0, 0};
    for (size_t i = 0; i < rows.count; i++) {
        const ratio term = row_ratio(test, answers, (size_t)rows.rows[i]);
        total.above += term.above;
        total.below += term.below;
    }
    if (total.below == 0)
        return rows.count ? 0 : NAN;

    const bool ratings = test->data->task == TASK_RATING;
    const double value = total.above / total.below;
    if (influence) {
        const double slope = factor * (ratings ? -100 : 100) / total.below;
        for (size_t i = 0; i < rows.count; i++) {
            const ratio term = row_ratio(test, answers, (size_t)rows.rows[i]);
            influence[test->data->units[rows.rows[i]]] += slope * (term.above - value * term.below);
        }
    }
    return 100 * (ratings ? 1 - value : value);
}

double score_of(const scoring *test, const float *answers) {
    return score_with_influence(test, answers, 0, NULL);
}

emo_status score_difference(const scoring *test, const float *answers, const float *rival,
                            estimate *out, emo_error *error) {
    AUTO_FREE double *influence = NULL;
    TRY_ALLOC(influence, test->data->unit_count, error);
    out->value = score_with_influence(test, answers, 1, influence);
    out->value -= score_with_influence(test, rival, -1, influence);
    out->radius = interval_radius(influence, test->data->unit_count);
    return EMO_OK;
}

answer_sheet scoring_sheet(const scoring *test, const float *answers) {
    const sample *data = test->data;
    return (answer_sheet){data->task,  test->rows.count, data->labels,
                          data->truth, answers,          test->rows.rows};
}
