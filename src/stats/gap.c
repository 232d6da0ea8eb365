#include "stats/gap.h"

#include <math.h>

emo_status gap_matrix_new(const sample *data, const int32_t *column_of, size_t topics,
                          const bool *counted, gap_matrix **out, emo_error *error) {
    AUTO(gap_matrix) matrix = NULL;
    TRY_ALLOC(matrix, 1, error);
    *matrix = (gap_matrix){.data = data, .topics = topics, .counted = counted};
    TRY(partition_new(column_of, data->rows, topics, &matrix->columns, error));
    TRY_ALLOC(matrix->scores, topics * topics, error);
    TRY_ALLOC(matrix->macro_f1, topics * topics, error);
    TRY_ALLOC(matrix->influence, data->unit_count, error);
    *out = TAKE(matrix);
    return EMO_OK;
}

void gap_matrix_free(gap_matrix *matrix) {
    if (!matrix)
        return;
    partition_free(matrix->columns);
    free(matrix->scores);
    free(matrix->macro_f1);
    free(matrix->influence);
    free(matrix);
}

static bool takes_part(const gap_matrix *matrix, const bool *counted, size_t topic) {
    return (!counted || counted[topic]) && partition_class(matrix->columns, topic).count > 0;
}

static double topics_taking_part(const gap_matrix *matrix, const bool *counted) {
    double count = 0;
    for (size_t topic = 0; topic < matrix->topics; topic++)
        count += takes_part(matrix, counted, topic);
    return count;
}

/* What a cell is multiplied by in the mean gap. Its rows' variance is taken about their own mean,
 * hence Bessel's correction. */
static double cell_factor(const gap_matrix *matrix, size_t held_out, size_t topic) {
    if (!takes_part(matrix, matrix->counted, topic))
        return 0;
    const double rows = (double)partition_class(matrix->columns, topic).count;
    const double share = held_out == topic ? -1 : 1 / (double)(matrix->topics - 1);
    return share / topics_taking_part(matrix, matrix->counted) * sqrt(rows / fmax(1, rows - 1));
}

emo_status gap_matrix_fill(gap_matrix *matrix, size_t held_out, const float *answers,
                           emo_error *error) {
    for (size_t topic = 0; topic < matrix->topics; topic++) {
        const scoring test = {matrix->data, partition_class(matrix->columns, topic), NULL};
        const size_t cell = held_out * matrix->topics + topic;
        matrix->scores[cell] = score_with_influence(
            &test, answers, cell_factor(matrix, held_out, topic), matrix->influence);

        const answer_sheet sheet = scoring_sheet(&test, answers);
        AUTO(metrics) scores = NULL;
        TRY(metrics_new(&sheet, &scores, error));
        matrix->macro_f1[cell] = scores->macro_f1;
    }
    return EMO_OK;
}

topic_scores gap_of_topic(const gap_matrix *matrix, const double *cells, size_t topic) {
    double seen = 0;
    for (size_t held_out = 0; held_out < matrix->topics; held_out++)
        if (held_out != topic)
            seen += cells[held_out * matrix->topics + topic];
    return (topic_scores){seen / (double)(matrix->topics - 1),
                          cells[topic * matrix->topics + topic]};
}

topic_scores gap_mean(const gap_matrix *matrix, const double *cells, const bool *counted) {
    topic_scores sum = {0, 0};
    for (size_t topic = 0; topic < matrix->topics; topic++) {
        if (!takes_part(matrix, counted, topic))
            continue;
        const topic_scores own = gap_of_topic(matrix, cells, topic);
        sum.in_topic += own.in_topic;
        sum.cross_topic += own.cross_topic;
    }
    const double count = topics_taking_part(matrix, counted);
    return (topic_scores){sum.in_topic / count, sum.cross_topic / count};
}

static double add_gap(const gap_matrix *matrix, double factor, double *influence) {
    for (size_t unit = 0; unit < matrix->data->unit_count; unit++)
        influence[unit] += factor * matrix->influence[unit];
    const topic_scores mean = gap_mean(matrix, matrix->scores, matrix->counted);
    return factor * (mean.in_topic - mean.cross_topic);
}

emo_status gap_beyond_controls(const gap_matrix *real, gap_matrix *const *controls, size_t count,
                               estimate *out, emo_error *error) {
    AUTO_FREE double *influence = NULL;
    TRY_ALLOC(influence, real->data->unit_count, error);
    out->value = add_gap(real, 1, influence);
    for (size_t i = 0; i < count; i++)
        out->value += add_gap(controls[i], -1 / (double)count, influence);
    out->radius = TRAINING_SPREAD * interval_radius(influence, real->data->unit_count);
    return EMO_OK;
}
