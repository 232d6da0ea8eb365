#include "stats/shuffle.h"

#include <math.h>
#include <string.h>

#include "stats/metrics.h"

/* Units are alike in size when their sizes lie between the same two powers of 2. */
enum { SIZE_CLASSES = 32 };

struct unit_shuffler {
    const int32_t *row_topics;
    partition *units;   /* of the rows that have a topic */
    partition *classes; /* of the units, by size */
    int32_t *donors;    /* the units in the order of `classes`, shuffled within each */
    int32_t *borrowed;  /* one donor's topics */
};

emo_status unit_shuffler_new(const sample *data, const int32_t *row_topics, unit_shuffler **out,
                             emo_error *error) {
    AUTO(unit_shuffler) shuffler = NULL;
    AUTO_FREE int32_t *class_of = NULL;
    TRY_ALLOC(shuffler, 1, error);
    TRY_ALLOC(class_of, data->rows + data->unit_count, error);
    TRY_ALLOC(shuffler->donors, data->unit_count, error);
    TRY_ALLOC(shuffler->borrowed, data->rows, error);
    shuffler->row_topics = row_topics;

    for (size_t row = 0; row < data->rows; row++)
        class_of[row] = row_topics[row] < 0 ? -1 : data->units[row];
    TRY(partition_new(class_of, data->rows, data->unit_count, &shuffler->units, error));
    for (size_t unit = 0; unit < data->unit_count; unit++) {
        const size_t size = partition_class(shuffler->units, unit).count;
        class_of[unit] = size ? ilogb((double)size) : -1;
    }
    TRY(partition_new(class_of, data->unit_count, SIZE_CLASSES, &shuffler->classes, error));
    memcpy(shuffler->donors, shuffler->classes->rows, data->unit_count * sizeof *shuffler->donors);
    *out = TAKE(shuffler);
    return EMO_OK;
}

void unit_shuffler_free(unit_shuffler *shuffler) {
    if (!shuffler)
        return;
    partition_free(shuffler->units);
    partition_free(shuffler->classes);
    free(shuffler->donors);
    free(shuffler->borrowed);
    free(shuffler);
}

static void shuffled_topics(row_list rows, const int32_t *row_topics, rng *stream, int32_t *out) {
    for (size_t i = 0; i < rows.count; i++)
        out[i] = row_topics[rows.rows[i]];
    rng_shuffle(stream, out, rows.count);
}

void unit_shuffler_draw(unit_shuffler *shuffler, rng *stream, int32_t *shuffled) {
    const partition *classes = shuffler->classes;
    for (size_t size = 0; size < SIZE_CLASSES; size++)
        rng_shuffle(stream, shuffler->donors + classes->starts[size],
                    partition_class(classes, size).count);
    const row_list takers = partition_rows(classes);
    for (size_t i = 0; i < takers.count; i++) {
        const row_list taker = partition_class(shuffler->units, (size_t)takers.rows[i]);
        const row_list donor = partition_class(shuffler->units, (size_t)shuffler->donors[i]);
        shuffled_topics(donor, shuffler->row_topics, stream, shuffler->borrowed);
        /* The taker is less than twice the donor's size. */
        for (size_t j = 0; j < taker.count; j++)
            shuffled[taker.rows[j]] = shuffler->borrowed[j < donor.count ? j : j - donor.count];
    }
}

typedef struct stratifier {
    const sample *data;
    rng stream;
    int32_t *row_topics;
    int32_t *scratch; /* [rows] */
} stratifier;

static void shuffle_stratum(stratifier *job, row_list rows) {
    shuffled_topics(rows, job->row_topics, &job->stream, job->scratch);
    for (size_t i = 0; i < rows.count; i++)
        job->row_topics[rows.rows[i]] = job->scratch[i];
}

typedef struct cut {
    int label;
    double at, spread;
} cut;

/* A cut at the label's mean. Its spread is 0 if either side would be too small a stratum. */
static cut cut_at_mean(const sample *data, row_list rows, int label) {
    const float *column = data->truth + label;
    cut made = {label, 0, 0};
    for (size_t i = 0; i < rows.count; i++)
        made.at += column[(size_t)rows.rows[i] * data->labels];
    made.at /= (double)rows.count;
    size_t above = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const double deviation = column[(size_t)rows.rows[i] * data->labels] - made.at;
        made.spread += deviation * deviation;
        above += deviation > 0;
    }
    if (above < LEAST_STRATUM || rows.count - above < LEAST_STRATUM)
        made.spread = 0;
    return made;
}

static cut widest_cut(const sample *data, row_list rows) {
    cut best = {0, 0, 0};
    for (int label = 0; label < data->labels; label++) {
        const cut candidate = cut_at_mean(data, rows, label);
        if (candidate.spread > best.spread)
            best = candidate;
    }
    return best;
}

/* The strata are the leaves of a k-d tree over the labels. */
static void shuffle_leaves(stratifier *job, int32_t *rows, size_t count) {
    const sample *data = job->data;
    const cut best = widest_cut(data, (row_list){rows, count});
    if (best.spread == 0) {
        shuffle_stratum(job, (row_list){rows, count});
        return;
    }
    size_t above = 0;
    for (size_t i = 0; i < count; i++) {
        const int32_t row = rows[i];
        if (data->truth[(size_t)row * data->labels + best.label] > best.at) {
            rows[i] = rows[above];
            rows[above++] = row;
        }
    }
    shuffle_leaves(job, rows, above);
    shuffle_leaves(job, rows + above, count - above);
}

emo_status shuffle_within_labels(const sample *data, rng stream, int32_t *row_topics,
                                 emo_error *error) {
    AUTO_FREE int32_t *scratch = NULL;
    TRY_ALLOC(scratch, data->rows, error);
    const bool single = data->task == TASK_SINGLE;
    for (size_t row = 0; row < data->rows; row++) {
        const int label = single ? argmax(data->truth + row * data->labels, data->labels) : 0;
        scratch[row] = row_topics[row] < 0 ? -1 : label;
    }
    AUTO(partition) strata = NULL;
    TRY(partition_new(scratch, data->rows, (size_t)data->labels, &strata, error));

    stratifier job = {data, stream, row_topics, scratch};
    if (single)
        for (size_t label = 0; label < strata->classes; label++)
            shuffle_stratum(&job, partition_class(strata, label));
    else
        shuffle_leaves(&job, strata->rows, partition_rows(strata).count);
    return EMO_OK;
}
