#include "stats/association.h"

#include <math.h>
#include <string.h>

#include "stats/shuffle.h"
#include "stats/significance.h"

/* A shuffle that gives the observed table again must count as a tie, despite rounding. */
#define TIE 1e-9

typedef struct permutation_test {
    const topic_table *table;
    int shuffles;
    partition *positives;                 /* for each label, the rows with a topic that have it */
    double *label_scales;                 /* what turns a label's summed log lift into points */
    size_t *sizes, *counts;               /* of the latest shuffle */
    double *excess_sums, *excess_squares; /* of each cell, over shuffles */
} permutation_test;

static void permutation_test_free(permutation_test *test) {
    if (!test)
        return;
    partition_free(test->positives);
    free(test->label_scales);
    free(test->sizes);
    free(test->counts);
    free(test->excess_sums);
    free(test->excess_squares);
    free(test);
}
DEFINE_AUTO(permutation_test)

/* The rows times one outcome's term of the entropy. */
static double surprise(size_t count, size_t rows) {
    return count ? (double)count * log((double)rows / (double)count) : 0;
}

/* A single label is one variable; otherwise each label is one, unless it never varies. */
static void scale_labels(const topic_table *table, double *scales) {
    const int labels = table->data->labels;
    double joint = 0;
    int varying = 0;
    for (int label = 0; label < labels; label++) {
        const double own = surprise(table->totals[label], table->rows);
        scales[label] = own + surprise(table->rows - table->totals[label], table->rows);
        joint += own;
        varying += scales[label] > 0;
    }
    for (int label = 0; label < labels; label++) {
        const double entropy = table->data->task == TASK_SINGLE ? joint : scales[label] * varying;
        scales[label] = entropy > 0 ? 100 / entropy : 0;
    }
}

static emo_status list_positives(const topic_table *table, partition **out, emo_error *error) {
    const sample *data = table->data;
    AUTO(partition) positives = NULL;
    TRY_ALLOC(positives, 1, error);
    positives->classes = (size_t)data->labels;
    TRY_ALLOC(positives->starts, data->labels + 1, error);
    for (int label = 0; label < data->labels; label++)
        positives->starts[label + 1] = positives->starts[label] + table->totals[label];
    TRY_ALLOC(positives->rows, positives->starts[data->labels], error);
    int32_t *next = positives->rows;
    for (int label = 0; label < data->labels; label++)
        for (size_t row = 0; row < data->rows; row++)
            if (table->row_topics[row] >= 0 && sample_has(data, row, label))
                *next++ = (int32_t)row;
    *out = TAKE(positives);
    return EMO_OK;
}

static emo_status permutation_test_new(const topic_table *table, permutation_test **out,
                                       emo_error *error) {
    const size_t cells = table->topics * table->data->labels;
    AUTO(permutation_test) test = NULL;
    TRY_ALLOC(test, 1, error);
    test->table = table;
    test->shuffles = table->rows > FEWER_ABOVE_ROWS ? FEWER_PERMUTATIONS : PERMUTATIONS;
    TRY_ALLOC(test->label_scales, table->data->labels, error);
    TRY_ALLOC(test->sizes, table->topics, error);
    TRY_ALLOC(test->counts, cells, error);
    TRY_ALLOC(test->excess_sums, cells, error);
    TRY_ALLOC(test->excess_squares, cells, error);
    TRY(list_positives(table, &test->positives, error));
    scale_labels(table, test->label_scales);
    *out = TAKE(test);
    return EMO_OK;
}

static double log_lift(size_t count, size_t size, size_t total, size_t rows) {
    return count ? log((double)count * (double)rows / ((double)size * (double)total)) : 0;
}

/* Mutual information over entropy, in points. */
static double explained_share(const permutation_test *test, const size_t *sizes,
                              const size_t *counts) {
    const topic_table *table = test->table;
    const int labels = table->data->labels;
    double share = 0;
    for (size_t cell = 0; cell < table->topics * labels; cell++) {
        const size_t size = sizes[cell / labels], total = table->totals[cell % labels];
        const size_t with = counts[cell], without = size - with;
        double sum = (double)with * log_lift(with, size, total, table->rows);
        if (table->data->task != TASK_SINGLE)
            sum += (double)without * log_lift(without, size, table->rows - total, table->rows);
        share += test->label_scales[cell % labels] * sum;
    }
    return share;
}

/* The row's own term of that sum. */
static double row_share(const permutation_test *test, size_t row) {
    const topic_table *table = test->table;
    const size_t topic = (size_t)table->row_topics[row], size = table->sizes[topic];
    double share = 0;
    for (int label = 0; label < table->data->labels; label++) {
        const size_t with = table->counts[topic * table->data->labels + label];
        const size_t total = table->totals[label];
        if (sample_has(table->data, row, label))
            share += test->label_scales[label] * log_lift(with, size, total, table->rows);
        else if (table->data->task != TASK_SINGLE)
            share += test->label_scales[label] *
                     log_lift(size - with, size, table->rows - total, table->rows);
    }
    return share;
}

static emo_status share_radius(const permutation_test *test, double observed, double *radius,
                               emo_error *error) {
    const topic_table *table = test->table;
    const sample *data = table->data;
    AUTO_FREE double *influence = NULL;
    TRY_ALLOC(influence, data->unit_count, error);
    for (size_t row = 0; row < data->rows; row++)
        if (table->row_topics[row] >= 0)
            influence[data->units[row]] += row_share(test, row) - observed / (double)table->rows;
    *radius = interval_radius(influence, data->unit_count);
    return EMO_OK;
}

/* A cell's rows beyond those that independence would give it. */
static double cell_excess(const topic_table *table, const size_t *sizes, const size_t *counts,
                          size_t cell) {
    const size_t size = sizes[cell / table->data->labels];
    const size_t total = table->totals[cell % table->data->labels];
    return (double)counts[cell] - (double)size * (double)total / (double)table->rows;
}

static void count_shuffle(permutation_test *test, const int32_t *shuffled) {
    const topic_table *table = test->table;
    const size_t labels = (size_t)table->data->labels;
    memset(test->sizes, 0, table->topics * sizeof *test->sizes);
    memset(test->counts, 0, table->topics * labels * sizeof *test->counts);
    for (size_t row = 0; row < table->data->rows; row++)
        if (table->row_topics[row] >= 0)
            test->sizes[shuffled[row]]++;
    for (size_t label = 0; label < labels; label++) {
        const row_list rows = partition_class(test->positives, label);
        for (size_t i = 0; i < rows.count; i++)
            test->counts[shuffled[rows.rows[i]] * labels + label]++;
    }
    for (size_t cell = 0; cell < table->topics * labels; cell++) {
        const double excess = cell_excess(table, test->sizes, test->counts, cell);
        test->excess_sums[cell] += excess;
        test->excess_squares[cell] += excess * excess;
    }
}

/* Fisher's test is exact for small counts but takes rows as independent; the spread over shuffles
 * knows about units but is read through a normal curve. A cell must pass both. */
static double cell_p(const permutation_test *test, size_t cell) {
    const topic_table *table = test->table;
    const int labels = table->data->labels;
    const double mean = test->excess_sums[cell] / test->shuffles;
    const double variance = test->excess_squares[cell] / test->shuffles - mean * mean;
    if (variance < TIE)
        return 1;
    const double distance = fabs(cell_excess(table, table->sizes, table->counts, cell) - mean);
    return fmax(erfc(distance / sqrt(2 * variance)),
                fisher_p(table->counts[cell], table->sizes[cell / labels],
                         table->totals[cell % labels], table->rows));
}

static emo_status mark_cells(const permutation_test *test, bool *significant, emo_error *error) {
    const size_t cells = test->table->topics * test->table->data->labels;
    AUTO_FREE double *p = NULL;
    TRY_ALLOC(p, cells, error);
    for (size_t cell = 0; cell < cells; cell++)
        p[cell] = cell_p(test, cell);
    return mark_discoveries(p, cells, FALSE_DISCOVERY_RATE, significant, error);
}

emo_status association_measure(const topic_table *table, uint64_t seed, const progress *listener,
                               association *out, bool *significant, emo_error *error) {
    *out = (association){{NAN, NAN}, NAN};
    if (significant)
        memset(significant, 0, table->topics * table->data->labels * sizeof *significant);
    if (topic_table_used(table) < 2)
        return EMO_OK;

    AUTO(permutation_test) test = NULL;
    AUTO(unit_shuffler) shuffler = NULL;
    AUTO_FREE int32_t *shuffled = NULL;
    TRY(permutation_test_new(table, &test, error));
    TRY(unit_shuffler_new(table->data, table->row_topics, &shuffler, error));
    TRY_ALLOC(shuffled, table->data->rows, error);

    const double observed = explained_share(test, table->sizes, table->counts);
    rng stream = rng_derive(seed, "association", 0);
    double chance = 0, chance_square = 0;
    int as_large = 0;
    for (int i = 0; i < test->shuffles; i++) {
        unit_shuffler_draw(shuffler, &stream, shuffled);
        count_shuffle(test, shuffled);
        const double share = explained_share(test, test->sizes, test->counts);
        chance += share / test->shuffles;
        chance_square += share * share / test->shuffles;
        as_large += share >= observed - TIE;
        TRY(progress_report(listener, "Testing the association", i + 1, test->shuffles, error));
    }
    out->p = (as_large + 1.0) / (test->shuffles + 1);
    out->explained.value = observed - chance;
    TRY(share_radius(test, observed, &out->explained.radius, error));
    /* The rows' own spread vanishes with the tie, so it is too small for a table that happens to be
     * even. The statistic never varies less than it does by chance. */
    const double chance_spread = sqrt(fmax(0, chance_square - chance * chance));
    out->explained.radius = fmax(out->explained.radius, t_quantile(INFINITY) * chance_spread);
    return significant ? mark_cells(test, significant, error) : EMO_OK;
}

/* The share that the counted topics explain together with `added`, which may be -1. */
static emo_status share_with_topic(const topic_table *counted, const topic_table *all,
                                   int32_t added, double *share, emo_error *error) {
    const sample *data = all->data;
    AUTO_FREE int32_t *row_topics = NULL;
    AUTO(topic_table) table = NULL;
    AUTO(permutation_test) test = NULL;
    TRY_ALLOC(row_topics, data->rows, error);
    for (size_t row = 0; row < data->rows; row++)
        row_topics[row] = all->row_topics[row] == added ? added : counted->row_topics[row];
    TRY(topic_table_new(data, row_topics, all->topics, &table, error));
    TRY(permutation_test_new(table, &test, error));
    *share = explained_share(test, table->sizes, table->counts);
    return EMO_OK;
}

emo_status association_sorting_radius(const topic_table *counted, const topic_table *all,
                                      double slip, double *radius, emo_error *error) {
    double without = 0, squares = 0;
    TRY(share_with_topic(counted, all, -1, &without, error));
    for (size_t topic = 0; topic < all->topics; topic++) {
        double with = without;
        if (all->sizes[topic] > counted->sizes[topic])
            TRY(share_with_topic(counted, all, (int32_t)topic, &with, error));
        squares += pow(with - without, 2);
    }
    *radius = t_quantile(INFINITY) * sqrt(slip * (1 - slip) * squares);
    return EMO_OK;
}
