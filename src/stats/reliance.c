#include "stats/reliance.h"

#include <lapacke.h>
#include <math.h>

/* One-hot labels sum to 1, so their covariance is singular: directions below this are dropped. */
#define RANK_TOLERANCE 1e-10

/* Reliance on ratings varies this much more between samples than its rows suggest; see
 * docs/calibration.md. */
#define RATING_SPREAD 1.2

/* The regression's columns are [truth, answers, leanings], each `labels` wide. */
typedef struct regression {
    const topic_table *table;
    const float *answers;
    int32_t *rows;
    size_t count;
    double *means;  /* [3 labels] */
    double *slopes; /* [labels, 2 labels]: of the answers and the leanings, on the truth */
} regression;

static void regression_free(regression *fit) {
    if (!fit)
        return;
    free(fit->rows);
    free(fit->means);
    free(fit->slopes);
    free(fit);
}
DEFINE_AUTO(regression)

static const double *row_leanings(const topic_table *table, size_t row) {
    return table->leanings + (size_t)table->row_topics[row] * table->data->labels;
}

static void centred_row(const regression *fit, size_t i, double *values) {
    const sample *data = fit->table->data;
    const size_t row = (size_t)fit->rows[i], labels = (size_t)data->labels;
    for (size_t label = 0; label < labels; label++) {
        values[label] = data->truth[row * labels + label];
        values[labels + label] = fit->answers[row * labels + label];
        values[2 * labels + label] = row_leanings(fit->table, row)[label];
    }
    for (size_t column = 0; column < 3 * labels; column++)
        values[column] -= fit->means[column];
}

static emo_status find_means(regression *fit, emo_error *error) {
    const size_t columns = 3 * (size_t)fit->table->data->labels;
    AUTO_FREE double *values = NULL, *sums = NULL;
    TRY_ALLOC(values, columns, error);
    TRY_ALLOC(sums, columns, error);
    for (size_t i = 0; i < fit->count; i++) {
        centred_row(fit, i, values);
        for (size_t column = 0; column < columns; column++)
            sums[column] += values[column];
    }
    for (size_t column = 0; column < columns; column++)
        fit->means[column] = sums[column] / (double)fit->count;
    return EMO_OK;
}

static emo_status find_slopes(regression *fit, emo_error *error) {
    const int labels = fit->table->data->labels;
    AUTO_FREE double *values = NULL, *gram = NULL, *singular = NULL;
    TRY_ALLOC(values, 3 * (size_t)labels, error);
    TRY_ALLOC(gram, (size_t)labels * labels, error);
    TRY_ALLOC(singular, labels, error);
    for (size_t i = 0; i < fit->count; i++) {
        centred_row(fit, i, values);
        for (size_t label = 0; label < (size_t)labels; label++) {
            for (int column = 0; column < labels; column++)
                gram[label * labels + column] += values[label] * values[column];
            for (int column = 0; column < 2 * labels; column++)
                fit->slopes[label * 2 * labels + column] += values[label] * values[labels + column];
        }
    }
    lapack_int rank;
    if (LAPACKE_dgelss(LAPACK_ROW_MAJOR, labels, labels, 2 * labels, gram, labels, fit->slopes,
                       2 * labels, singular, RANK_TOLERANCE, &rank))
        return FAIL(error, EMO_FAILED, "the regression behind reliance has no solution");
    return EMO_OK;
}

static emo_status regression_new(const topic_table *table, row_list rows, const float *answers,
                                 regression **out, emo_error *error) {
    const size_t labels = (size_t)table->data->labels;
    AUTO(regression) fit = NULL;
    TRY_ALLOC(fit, 1, error);
    *fit = (regression){.table = table, .answers = answers};
    TRY_ALLOC(fit->rows, rows.count, error);
    TRY_ALLOC(fit->means, 3 * labels, error);
    TRY_ALLOC(fit->slopes, 2 * labels * labels, error);
    for (size_t i = 0; i < rows.count; i++)
        if (table->row_topics[rows.rows[i]] >= 0)
            fit->rows[fit->count++] = rows.rows[i];
    TRY(find_means(fit, error));
    TRY(find_slopes(fit, error));
    *out = TAKE(fit);
    return EMO_OK;
}

/* One row's part in the statistic, for one label or summed over all. */
typedef struct row_terms {
    double product;   /* of the two residuals */
    double size;      /* of the leaning */
    double agreement; /* of the truth with the leaning; its noise is the table's own */
} row_terms;

/* `column` counts from the first of the answers. */
static double residual(const regression *fit, const double *values, size_t column) {
    const size_t labels = (size_t)fit->table->data->labels;
    double rest = values[labels + column];
    for (size_t given = 0; given < labels; given++)
        rest -= values[given] * fit->slopes[given * 2 * labels + column];
    return rest;
}

static row_terms label_terms(const regression *fit, size_t i, const double *values, int label) {
    const topic_table *table = fit->table;
    const size_t labels = (size_t)table->data->labels, row = (size_t)fit->rows[i];
    const double answer = residual(fit, values, (size_t)label);
    const double leaning = residual(fit, values, labels + label);
    const double usual = row_leanings(table, row)[label];
    /* A single label that moves leaves one place and enters another, which would count twice. */
    const double size = fabs(usual) / (table->data->task == TASK_SINGLE ? 2 : 1);
    return (row_terms){answer * leaning, size, values[label] * usual};
}

static void add_terms(row_terms *sum, row_terms terms) {
    sum->product += terms.product;
    sum->size += terms.size;
    sum->agreement += terms.agreement;
}

/* Over the labels from `first` up to `end`. */
static emo_status reliance_of_labels(const regression *fit, int first, int end, estimate *out,
                                     emo_error *error) {
    const sample *data = fit->table->data;
    AUTO_FREE double *values = NULL, *products = NULL, *agreements = NULL;
    AUTO_FREE row_terms *terms = NULL;
    TRY_ALLOC(values, 3 * (size_t)data->labels, error);
    TRY_ALLOC(products, data->unit_count, error);
    TRY_ALLOC(agreements, data->unit_count, error);
    TRY_ALLOC(terms, fit->count, error);

    row_terms total = {0, 0, 0};
    for (size_t i = 0; i < fit->count; i++) {
        centred_row(fit, i, values);
        for (int label = first; label < end; label++)
            add_terms(&terms[i], label_terms(fit, i, values, label));
        add_terms(&total, terms[i]);
    }
    for (size_t i = 0; i < fit->count; i++) {
        const int32_t unit = data->units[fit->rows[i]];
        products[unit] += terms[i].product - total.product / (double)fit->count;
        agreements[unit] += terms[i].agreement - total.agreement / (double)fit->count;
    }
    out->value = 100 * total.product / total.size;
    out->radius =
        hypot(100 * interval_radius(products, data->unit_count) / total.size,
              out->value * interval_radius(agreements, data->unit_count) / total.agreement);
    out->radius *= data->task == TASK_RATING ? RATING_SPREAD : 1;
    if (!isfinite(out->value) || !isfinite(out->radius))
        *out = (estimate){NAN, NAN};
    return EMO_OK;
}

emo_status reliance_measure(const topic_table *table, row_list rows, const float *answers,
                            estimate *overall, estimate *by_label, emo_error *error) {
    const int labels = table->data->labels;
    AUTO(regression) fit = NULL;
    TRY(regression_new(table, rows, answers, &fit, error));
    for (int label = 0; by_label && label < labels; label++)
        TRY(reliance_of_labels(fit, label, label + 1, &by_label[label], error));
    return reliance_of_labels(fit, 0, labels, overall, error);
}

/* The covariance of the leanings with the answers, summed over labels, and the part of it that the
 * truth leaves unexplained. Without answers, it is the leanings' own variance. */
typedef struct covariance {
    double whole, unexplained;
} covariance;

static emo_status leanings_covariance(const topic_table *table, row_list rows, const float *answers,
                                      covariance *out, emo_error *error) {
    const size_t labels = (size_t)table->data->labels, first = answers ? 0 : labels;
    AUTO(regression) fit = NULL;
    AUTO_FREE double *values = NULL;
    TRY(regression_new(table, rows, answers ? answers : table->data->truth, &fit, error));
    TRY_ALLOC(values, 3 * labels, error);
    *out = (covariance){0, 0};
    for (size_t i = 0; i < fit->count; i++) {
        centred_row(fit, i, values);
        for (size_t label = 0; label < labels; label++) {
            out->whole += values[labels + first + label] * values[2 * labels + label];
            out->unexplained +=
                residual(fit, values, first + label) * residual(fit, values, labels + label);
        }
    }
    return EMO_OK;
}

emo_status reliance_visible_share(const topic_table *table, row_list rows, double *share,
                                  emo_error *error) {
    covariance own;
    TRY(leanings_covariance(table, rows, NULL, &own, error));
    *share = own.whole > 0 ? own.unexplained / own.whole : 1;
    return EMO_OK;
}

/* Random labels on a share e of the rows shrink the label's covariance with all else by 1 - e, and
 * leave its variance as it was. So if answers and topics are tied only through the right labels,
 * those that we have explain (1 - e)² of the tie: Spearman's (1904) attenuation. */
emo_status reliance_noise_share(const topic_table *table, row_list rows, const float *answers,
                                double *share, emo_error *error) {
    covariance tie;
    TRY(leanings_covariance(table, rows, answers, &tie, error));
    *share = tie.unexplained > 0
                 ? 1 - sqrt(fmax(0, tie.whole - tie.unexplained) / fmax(tie.whole, tie.unexplained))
                 : 0;
    return EMO_OK;
}
