#include "stats/topic_table.h"

#include <math.h>
#include <string.h>

#include "stats/metrics.h"

/* Leanings this small are rounding errors of an exactly even spread. */
#define NO_LEANING 1e-12

static void count_rows(topic_table *table) {
    const sample *data = table->data;
    for (size_t row = 0; row < data->rows; row++) {
        const int32_t topic = table->row_topics[row];
        if (topic < 0)
            continue;
        table->rows++;
        table->sizes[topic]++;
        for (int label = 0; label < data->labels; label++) {
            const size_t cell = (size_t)topic * data->labels + label;
            const float truth = data->truth[row * data->labels + label];
            table->counts[cell] += sample_has(data, row, label);
            table->totals[label] += sample_has(data, row, label);
            table->leanings[cell] += truth;
            table->overall[label] += truth;
        }
    }
}

static emo_status count_units(topic_table *table, emo_error *error) {
    const sample *data = table->data;
    AUTO(partition) members = NULL;
    AUTO_FREE size_t *last_seen_in = NULL;
    TRY(partition_new(table->row_topics, data->rows, table->topics, &members, error));
    TRY_ALLOC(last_seen_in, data->unit_count, error);
    for (size_t topic = 0; topic < table->topics; topic++) {
        const row_list rows = partition_class(members, topic);
        for (size_t i = 0; i < rows.count; i++) {
            size_t *last = &last_seen_in[data->units[rows.rows[i]]];
            table->units[topic] += *last != topic + 1;
            *last = topic + 1;
        }
    }
    return EMO_OK;
}

static void turn_sums_into_means(topic_table *table) {
    const int labels = table->data->labels;
    for (int label = 0; label < labels && table->rows; label++) {
        table->overall[label] /= (double)table->rows;
        for (size_t topic = 0; topic < table->topics; topic++) {
            double *leaning = &table->leanings[topic * labels + label];
            if (table->sizes[topic])
                *leaning = *leaning / (double)table->sizes[topic] - table->overall[label];
            if (fabs(*leaning) < NO_LEANING)
                *leaning = 0;
        }
    }
}

emo_status topic_table_new(const sample *data, const int32_t *row_topics, size_t topics,
                           topic_table **out, emo_error *error) {
    AUTO(topic_table) table = NULL;
    TRY_ALLOC(table, 1, error);
    table->data = data;
    table->topics = topics;
    TRY_ALLOC(table->row_topics, data->rows, error);
    TRY_ALLOC(table->sizes, topics, error);
    TRY_ALLOC(table->units, topics, error);
    TRY_ALLOC(table->totals, data->labels, error);
    TRY_ALLOC(table->counts, topics * data->labels, error);
    TRY_ALLOC(table->overall, data->labels, error);
    TRY_ALLOC(table->leanings, topics * data->labels, error);
    memcpy(table->row_topics, row_topics, data->rows * sizeof *row_topics);
    count_rows(table);
    TRY(count_units(table, error));
    turn_sums_into_means(table);
    *out = TAKE(table);
    return EMO_OK;
}

void topic_table_free(topic_table *table) {
    if (!table)
        return;
    free(table->row_topics);
    free(table->sizes);
    free(table->units);
    free(table->totals);
    free(table->counts);
    free(table->overall);
    free(table->leanings);
    free(table);
}

size_t topic_table_used(const topic_table *table) {
    size_t used = 0;
    for (size_t topic = 0; topic < table->topics; topic++)
        used += table->sizes[topic] > 0;
    return used;
}

double topic_table_npmi(const topic_table *table, size_t topic, int label) {
    const double count = (double)table->counts[topic * table->data->labels + label];
    const double rows = (double)table->rows;
    const double expected = (double)table->sizes[topic] * (double)table->totals[label] / rows;
    if (!(expected > 0) || count == rows)
        return NAN;
    return count > 0 ? log(count / expected) / -log(count / rows) : -1;
}

bool topic_table_is_against(const topic_table *table, size_t row) {
    const sample *data = table->data;
    if (table->row_topics[row] < 0)
        return false;
    const float *truth = data->truth + row * data->labels;
    const double *leanings = table->leanings + (size_t)table->row_topics[row] * data->labels;
    if (data->task == TASK_SINGLE)
        return leanings[argmax(truth, data->labels)] < 0;
    double agreement = 0;
    for (int label = 0; label < data->labels; label++)
        agreement += (truth[label] - table->overall[label]) * leanings[label];
    return agreement < 0;
}

static float balancing_weight(const topic_table *table, size_t row, int label) {
    const int32_t topic = table->row_topics[row];
    if (topic < 0)
        return 1;
    const size_t count = table->counts[(size_t)topic * table->data->labels + label];
    const double here = (double)count / (double)table->sizes[topic];
    const double overall = (double)table->totals[label] / (double)table->rows;
    const bool has = sample_has(table->data, row, label);
    return (float)fmin(MOST_BALANCING_WEIGHT, has ? overall / here : (1 - overall) / (1 - here));
}

emo_status topic_table_weights(const topic_table *table, float **out, emo_error *error) {
    const sample *data = table->data;
    float *weights = NULL;
    TRY_ALLOC(weights, data->rows * data->labels, error);
    for (size_t row = 0; row < data->rows; row++) {
        const int own = argmax(data->truth + row * data->labels, data->labels);
        for (int label = 0; label < data->labels; label++)
            weights[row * data->labels + label] =
                balancing_weight(table, row, data->task == TASK_SINGLE ? own : label);
    }
    *out = weights;
    return EMO_OK;
}
