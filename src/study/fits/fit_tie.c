#include "study/fits/fit_tie.h"

#include <lapacke.h>
#include <math.h>

#include "stats/metrics.h"

/* Added to a cell's count and to what chance would put there, so that a small topic or a rare label
 * moves little. */
static const double PRIOR_ROWS = 0.5;
static const double MOST_WEIGHT = 20;

/* One-hot labels sum to the intercept, so their moments are singular. */
static const double RANK_TOLERANCE = 1e-10;

/* Sums over the training rows of one topic, or of all, for one output. */
typedef struct cell {
    double rows, sum;
    double present; /* rows that have the label, or a rating above its mean */
} cell;

typedef struct tie_table {
    const fit_job *job;
    int outputs;
    cell *overall; /* [outputs] */
    cell *cells;   /* [topics, outputs] */
} tie_table;

static void tie_table_free(tie_table *table) {
    if (!table)
        return;
    free(table->overall);
    free(table->cells);
    free(table);
}
DEFINE_AUTO(tie_table)

static const float *labels_of(const target *goal, size_t row) {
    return goal->values + row * goal->labels;
}

/* A label's mean lies between 0 and 1, so one rule serves labels and ratings. */
static bool is_present(const cell *overall, float value) {
    return value * overall->rows > overall->sum;
}

/* The first pass finds the means, which the second needs. */
static void count_row(tie_table *table, size_t row, bool first_pass) {
    const train_data *data = &table->job->data;
    cell *own = table->cells + (size_t)table->job->fix.topics[row] * table->outputs;
    cell *overall = table->overall;
    for (const target *goal = data->targets; goal < data->targets + data->target_count; goal++)
        for (int label = 0; label < goal->labels; label++, own++, overall++) {
            const float value = labels_of(goal, row)[label];
            if (first_pass) {
                own->rows++, own->sum += value;
                overall->rows++, overall->sum += value;
            } else if (is_present(overall, value)) {
                own->present++, overall->present++;
            }
        }
}

static emo_status tie_table_new(const fit_job *job, tie_table **out, emo_error *error) {
    AUTO(tie_table) table = NULL;
    TRY_ALLOC(table, 1, error);
    *table = (tie_table){.job = job, .outputs = output_count(&job->data)};
    TRY_ALLOC(table->overall, table->outputs, error);
    TRY_ALLOC(table->cells, (size_t)job->fix.topic_count * table->outputs, error);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < job->data.train_count; i++)
            if (job->fix.topics[job->data.train_rows[i]] >= 0)
                count_row(table, (size_t)job->data.train_rows[i], pass == 0);
    *out = TAKE(table);
    return EMO_OK;
}

/* How many times more of the topic's rows have the label, or lack it, than chance would give. */
static double lift(const cell *own, const cell *overall, bool present) {
    const double expected = own->rows * overall->present / fmax(overall->rows, 1);
    return present ? (own->present + PRIOR_ROWS) / (expected + PRIOR_ROWS)
                   : (own->rows - own->present + PRIOR_ROWS) / (own->rows - expected + PRIOR_ROWS);
}

/* One row's value for one label. `own` and `overall` start at the target's first label. */
typedef float cell_value(const target *goal, const float *truth, int label, const cell *own,
                         const cell *overall, double strength);

static float weight_value(const target *goal, const float *truth, int label, const cell *own,
                          const cell *overall, double strength) {
    const int at = goal->kind == TASK_SINGLE ? argmax(truth, goal->labels) : label;
    const double ratio = lift(own + at, overall + at, is_present(overall + at, truth[at]));
    return (float)fmin(MOST_WEIGHT, pow(ratio, -strength));
}

static float offset_value(const target *goal, G_GNUC_UNUSED const float *truth, int label,
                          const cell *own, const cell *overall, double strength) {
    own += label, overall += label;
    if (goal->kind == TASK_RATING)
        return (float)(strength * (own->sum - own->rows * overall->sum / fmax(overall->rows, 1)) /
                       (own->rows + PRIOR_ROWS));
    const double against = goal->kind == TASK_MULTI ? lift(own, overall, false) : 1;
    return (float)(strength * log(lift(own, overall, true) / against));
}

/* A row without a topic gets the value of an empty cell, which is neutral. */
static emo_status tabulate(const fit_job *job, cell_value *value, float **out, emo_error *error) {
    const train_data *data = &job->data;
    AUTO(tie_table) table = NULL;
    AUTO_FREE cell *empty = NULL;
    TRY(tie_table_new(job, &table, error));
    TRY_ALLOC(empty, table->outputs, error);
    TRY_ALLOC(*out, job->rows * table->outputs, error);
    for (size_t row = 0; row < job->rows; row++) {
        const int32_t id = job->fix.topics[row];
        const cell *own = id < 0 ? empty : table->cells + (size_t)id * table->outputs;
        for (int t = 0, first = 0; t < data->target_count; first += data->targets[t++].labels) {
            const target *goal = &data->targets[t];
            for (int label = 0; label < goal->labels; label++)
                (*out)[row * table->outputs + first + label] =
                    value(goal, labels_of(goal, row), label, own + first, table->overall + first,
                          job->fix.strength);
        }
    }
    return EMO_OK;
}

emo_status tie_weights(const fit_job *job, float **weights, emo_error *error) {
    return tabulate(job, weight_value, weights, error);
}

emo_status tie_offsets(const fit_job *job, float **offsets, emo_error *error) {
    return tabulate(job, offset_value, offsets, error);
}

/* The labels, and after them a 1 for the intercept. */
static double regressor(const target *goal, size_t row, int index) {
    return index < goal->labels ? labels_of(goal, row)[index] : 1;
}

/* `slopes` is [labels + 1, topics], and starts at 0. */
static emo_status regress_topics(const fit_job *job, double *slopes, emo_error *error) {
    const target *goal = job->data.targets;
    const int terms = goal->labels + 1, topics = job->fix.topic_count;
    AUTO_FREE double *gram = NULL, *singular = NULL;
    TRY_ALLOC(gram, (size_t)terms * terms, error);
    TRY_ALLOC(singular, terms, error);
    for (size_t i = 0; i < job->data.train_count; i++) {
        const size_t row = (size_t)job->data.train_rows[i];
        for (int a = 0; job->fix.topics[row] >= 0 && a < terms; a++) {
            const double value = regressor(goal, row, a);
            slopes[(size_t)a * topics + job->fix.topics[row]] += value;
            for (int b = 0; value != 0 && b < terms; b++)
                gram[(size_t)a * terms + b] += value * regressor(goal, row, b);
        }
    }
    lapack_int rank;
    if (LAPACKE_dgelss(LAPACK_ROW_MAJOR, terms, terms, topics, gram, terms, slopes, topics,
                       singular, RANK_TOLERANCE, &rank))
        return FAIL(error, EMO_FAILED, "the regression of topics on labels has no solution");
    return EMO_OK;
}

emo_status tie_expected_topics(const fit_job *job, float **expected, emo_error *error) {
    const target *goal = job->data.targets;
    const size_t topics = (size_t)job->fix.topic_count;
    AUTO_FREE double *slopes = NULL;
    TRY_ALLOC(slopes, (goal->labels + 1) * topics, error);
    TRY(regress_topics(job, slopes, error));
    TRY_ALLOC(*expected, job->rows * topics, error);
    for (size_t row = 0; row < job->rows; row++)
        for (int term = 0; term <= goal->labels; term++) {
            const double value = regressor(goal, row, term);
            for (size_t id = 0; value != 0 && id < topics; id++)
                (*expected)[row * topics + id] += (float)(value * slopes[term * topics + id]);
        }
    return EMO_OK;
}
