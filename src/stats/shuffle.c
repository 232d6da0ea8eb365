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

enum { SWAP_ROUNDS = 10 };

typedef struct placed_row {
    double place;
    int32_t row;
} placed_row;

typedef struct stratifier {
    const sample *data;
    size_t topics;
    rng random;
    uint64_t block_salt;
    const int32_t *real_topics;
    int32_t *row_topics;
    int32_t *scratch;   /* [rows] */
    placed_row *placed; /* [rows] */
    double *sums;       /* [topics + 1, labels + 1]: the truth and the rows of each, then of all */
} stratifier;

static int by_place(const void *left, const void *right) {
    const placed_row *a = left, *b = right;
    return a->place != b->place ? (a->place > b->place ? 1 : -1) : a->row - b->row;
}

static int by_topic(const void *left, const void *right) {
    return *(const int32_t *)left - *(const int32_t *)right;
}

/* A block is the rows of one unit and one real topic. Puts those that are not alone in their block
 * into `placed`, block by block in a random order, and returns their number. */
static size_t list_blocks(stratifier *job, row_list rows) {
    placed_row *placed = job->placed;
    for (size_t i = 0; i < rows.count; i++) {
        const int32_t row = rows.rows[i];
        rng lot = {job->block_salt + job->data->units[row] * job->topics + job->real_topics[row]};
        placed[i] = (placed_row){rng_uniform(&lot), row};
    }
    qsort(placed, rows.count, sizeof *placed, by_place);
    size_t count = 0;
    for (size_t i = 0; i < rows.count; i++)
        if ((count > 0 && placed[count - 1].place == placed[i].place) ||
            (i + 1 < rows.count && placed[i + 1].place == placed[i].place))
            placed[count++] = placed[i];
    return count;
}

/* Holding out a real topic takes every copy of its texts. Were copies scattered, the control would
 * keep nearly every text and lose less, so the blocks' topics are dealt again in unbroken runs. */
static void shuffle_stratum(stratifier *job, row_list rows) {
    shuffled_topics(rows, job->row_topics, &job->random, job->scratch);
    for (size_t i = 0; i < rows.count; i++)
        job->row_topics[rows.rows[i]] = job->scratch[i];

    const size_t in_blocks = list_blocks(job, rows);
    for (size_t i = 0; i < in_blocks; i++)
        job->scratch[i] = job->row_topics[job->placed[i].row];
    qsort(job->scratch, in_blocks, sizeof *job->scratch, by_topic);
    for (size_t i = 0; i < in_blocks; i++)
        job->row_topics[job->placed[i].row] = job->scratch[i];
}

/* Among these rows, the [labels] direction in which one topic departs most from the mean. */
static const double *strongest_leaning(stratifier *job, row_list rows) {
    const size_t labels = (size_t)job->data->labels, width = labels + 1;
    double *all = job->sums + job->topics * width;
    memset(job->sums, 0, (job->topics + 1) * width * sizeof *job->sums);
    for (size_t i = 0; i < rows.count; i++) {
        double *own = job->sums + job->row_topics[rows.rows[i]] * width;
        own[labels]++;
        for (size_t label = 0; label < labels; label++) {
            own[label] += job->data->truth[rows.rows[i] * labels + label];
            all[label] += job->data->truth[rows.rows[i] * labels + label];
        }
    }
    const double *strongest = all;
    double most = 0;
    for (double *own = job->sums; own < all; own += width) {
        double squares = 0;
        for (size_t label = 0; label < labels; label++) {
            own[label] -= own[labels] * all[label] / (double)rows.count;
            squares += own[label] * own[label];
        }
        if (squares > most * own[labels]) {
            most = squares / own[labels];
            strongest = own;
        }
    }
    return strongest;
}

/* Halves the rows by their labels until they are a stratum. Cutting where the topics differ keeps
 * far more of each topic's label mix than cutting where the labels vary most. */
static void shuffle_halves(stratifier *job, int32_t *rows, size_t count) {
    if (count / 2 < LEAST_STRATUM) {
        shuffle_stratum(job, (row_list){rows, count});
        return;
    }
    const size_t labels = (size_t)job->data->labels;
    const double *direction = strongest_leaning(job, (row_list){rows, count});
    for (size_t i = 0; i < count; i++) {
        job->placed[i] = (placed_row){0, rows[i]};
        for (size_t label = 0; label < labels; label++)
            job->placed[i].place += direction[label] * job->data->truth[rows[i] * labels + label];
    }
    qsort(job->placed, count, sizeof *job->placed, by_place);
    for (size_t i = 0; i < count; i++)
        rows[i] = job->placed[i].row;
    shuffle_halves(job, rows, count / 2);
    shuffle_halves(job, rows + count / 2, count - count / 2);
}

/* Swaps the topics of two rows if that brings both topics' label sums nearer to the real ones.
 * `surplus` is [topics, labels]: the sums now, less the real ones. */
static void swap_if_nearer(stratifier *job, double *surplus, size_t a, size_t b) {
    const size_t labels = (size_t)job->data->labels;
    const float *truth = job->data->truth;
    const int32_t topic_a = job->row_topics[a], topic_b = job->row_topics[b];
    double *of_a = surplus + topic_a * labels, *of_b = surplus + topic_b * labels;
    double change = 0;
    for (size_t label = 0; label < labels; label++) {
        const double step = truth[b * labels + label] - truth[a * labels + label];
        change += step * (step + of_a[label] - of_b[label]);
    }
    if (change >= 0)
        return;
    for (size_t label = 0; label < labels; label++) {
        const double step = truth[b * labels + label] - truth[a * labels + label];
        of_a[label] += step;
        of_b[label] -= step;
    }
    job->row_topics[a] = topic_b;
    job->row_topics[b] = topic_a;
}

/* With many labels even a stratum's rows differ, and the shuffle evens out part of each topic's
 * mix. What the control then fails to explain would pass for an excess gap. */
static void restore_label_mix(stratifier *job, row_list rows) {
    const size_t labels = (size_t)job->data->labels;
    double *surplus = memset(job->sums, 0, job->topics * labels * sizeof *job->sums);
    for (size_t i = 0; i < rows.count; i++) {
        const size_t row = (size_t)rows.rows[i];
        for (size_t label = 0; label < labels; label++) {
            surplus[job->row_topics[row] * labels + label] +=
                job->data->truth[row * labels + label];
            surplus[job->real_topics[row] * labels + label] -=
                job->data->truth[row * labels + label];
        }
    }
    for (size_t i = 0; i < SWAP_ROUNDS * rows.count; i++)
        swap_if_nearer(job, surplus, (size_t)rows.rows[i % rows.count],
                       (size_t)rows.rows[rng_below(&job->random, rows.count)]);
}

emo_status shuffle_within_labels(const topic_table *table, rng random, int32_t *shuffled,
                                 emo_error *error) {
    const sample *data = table->data;
    AUTO_FREE int32_t *scratch = NULL;
    AUTO_FREE placed_row *placed = NULL;
    AUTO_FREE double *sums = NULL;
    TRY_ALLOC(scratch, data->rows, error);
    TRY_ALLOC(placed, data->rows, error);
    TRY_ALLOC(sums, (table->topics + 1) * (data->labels + 1), error);
    const bool single = data->task == TASK_SINGLE;
    for (size_t row = 0; row < data->rows; row++) {
        const int label = single ? argmax(data->truth + row * data->labels, data->labels) : 0;
        shuffled[row] = table->row_topics[row];
        scratch[row] = shuffled[row] < 0 ? -1 : label;
    }
    AUTO(partition) strata = NULL;
    TRY(partition_new(scratch, data->rows, (size_t)data->labels, &strata, error));

    const uint64_t salt = rng_derive(random.state, "blocks", 0).state;
    stratifier job = {data,     table->topics, random, salt, table->row_topics,
                      shuffled, scratch,       placed, sums};
    if (single) {
        for (size_t label = 0; label < strata->classes; label++)
            shuffle_stratum(&job, partition_class(strata, label));
    } else {
        shuffle_halves(&job, strata->rows, partition_rows(strata).count);
        restore_label_mix(&job, partition_rows(strata));
    }
    return EMO_OK;
}
