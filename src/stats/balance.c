#include "stats/balance.h"

#include <math.h>

enum { MOST_SWEEPS = 100 };

/* A mean that is this near its target, as a share of the scale, is left alone. */
#define CLOSE_ENOUGH 1e-4

/* A label that nearly all or none of a topic's rows have would otherwise weigh the rest to 0. */
#define LEAST_WEIGHT 0.01

/* One Newton step of exponential tilting toward the label's overall mean. False if the topic is
 * there already, or has no row on the other side of that mean. */
static bool tilt(const topic_table *table, row_list rows, int label, float *weights) {
    const sample *data = table->data;
    double total = 0, excess = 0, squares = 0, least = 0, most = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const size_t row = (size_t)rows.rows[i];
        const double offset = data->truth[row * data->labels + label] - table->overall[label];
        total += weights[row];
        excess += weights[row] * offset;
        squares += weights[row] * offset * offset;
        least = fmin(least, offset);
        most = fmax(most, offset);
    }
    if (least == 0 || most == 0 || fabs(excess) < CLOSE_ENOUGH * total)
        return false;
    const double step = fmax(-1, fmin(1, -excess / squares));
    for (size_t i = 0; i < rows.count; i++) {
        const size_t row = (size_t)rows.rows[i];
        const double offset = data->truth[row * data->labels + label] - table->overall[label];
        const double weight = weights[row] * (double)rows.count / total * exp(step * offset);
        weights[row] = (float)fmax(LEAST_WEIGHT, fmin(MOST_BALANCING_WEIGHT, weight));
    }
    return true;
}

/* A row of a label set has one weight for all its labels, so they are balanced together: entropy
 * balancing (Hainmueller 2012), one label at a time. */
static emo_status balance_together(const topic_table *table, float *weights, emo_error *error) {
    AUTO(partition) members = NULL;
    TRY(partition_new(table->row_topics, table->data->rows, table->topics, &members, error));
    for (size_t row = 0; row < table->data->rows; row++)
        weights[row] = 1;
#pragma omp parallel for schedule(dynamic)
    for (size_t topic = 0; topic < table->topics; topic++) {
        bool moved = true;
        for (int sweep = 0; moved && sweep < MOST_SWEEPS; sweep++) {
            moved = false;
            for (int label = 0; label < table->data->labels; label++)
                moved |= tilt(table, partition_class(members, topic), label, weights);
        }
    }
    return EMO_OK;
}

emo_status balance_rows(const topic_table *table, float **out, emo_error *error) {
    const sample *data = table->data;
    AUTO_FREE float *weights = NULL, *by_label = NULL;
    TRY_ALLOC(weights, data->rows, error);
    if (data->task == TASK_SINGLE) {
        TRY(topic_table_weights(table, &by_label, error));
        for (size_t row = 0; row < data->rows; row++)
            weights[row] = by_label[row * data->labels];
    } else {
        TRY(balance_together(table, weights, error));
    }
    *out = TAKE(weights);
    return EMO_OK;
}

emo_status balance_distance(const topic_table *table, const float *weights, double *points,
                            emo_error *error) {
    const sample *data = table->data;
    const size_t labels = (size_t)data->labels, all = table->topics;
    AUTO_FREE double *sums = NULL, *sizes = NULL; /* of each topic, and then of all */
    TRY_ALLOC(sums, (all + 1) * labels, error);
    TRY_ALLOC(sizes, all + 1, error);
    for (size_t row = 0; row < data->rows; row++) {
        if (table->row_topics[row] < 0)
            continue;
        const size_t topic = (size_t)table->row_topics[row];
        const double weight = weights ? weights[row] : 1;
        sizes[topic] += weight;
        sizes[all] += weight;
        for (size_t label = 0; label < labels; label++) {
            sums[topic * labels + label] += weight * data->truth[row * labels + label];
            sums[all * labels + label] += weight * data->truth[row * labels + label];
        }
    }
    double distance = 0;
    for (size_t at = 0; at < all * labels; at++)
        distance +=
            fabs(sums[at] - sizes[at / labels] * sums[all * labels + at % labels] / sizes[all]);
    *points = 100 * distance / sizes[all] / (data->task == TASK_SINGLE ? 2 : (double)labels);
    return EMO_OK;
}
