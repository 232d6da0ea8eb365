#include "corpus/split_topics.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { BIDDING_ROUNDS = 60 };

/* Lists the rows of the topics that are still to be dealt, and returns the number of those. */
static size_t list_open_topics(const topic_split *request, int32_t *rows, size_t *count,
                               int32_t *topic_parts) {
    size_t open = 0;
    memset(topic_parts, -1, request->topics * sizeof *topic_parts);
    for (size_t i = 0; i < request->data->rows; i++) {
        const int32_t row = request->data->order[i], id = request->row_topics[row];
        if (id >= 0 && request->tested && request->tested[id]) {
            topic_parts[id] = (int32_t)request->parts - 1;
        } else if (id >= 0) {
            rows[(*count)++] = row;
            open += topic_parts[id] < 0;
            topic_parts[id] = 0;
        }
    }
    return open;
}

/* Topics are dealt as if they were units, so that the parts get like sizes and label mixes. */
static emo_status deal_topics(const topic_split *request, uint64_t seed, int32_t *topic_parts,
                              emo_error *error) {
    corpus by_topic = *request->data;
    by_topic.units = (int32_t *)request->row_topics;
    by_topic.unit_count = request->topics;
    AUTO_FREE int32_t *rows = NULL, *dealt = NULL;
    TRY_ALLOC(rows, by_topic.rows, error);
    TRY_ALLOC(dealt, by_topic.rows, error);
    split_rows subset = {&by_topic, rows, 0, NULL};
    const size_t open = list_open_topics(request, rows, &subset.count, topic_parts);
    const size_t parts = request->parts - (request->tested != NULL);
    if (open < parts)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: parts with no topic in common take at least %zu topics%s, and it has %zu. "
                    "Ask for more --topics or fewer --shares, or pass --kind stratified",
                    by_topic.path, parts, request->tested ? " besides --test-topics" : "", open);

    g_autofree double *shares = g_memdup2(request->shares, parts * sizeof *shares);
    size_t outliers = 0;
    for (size_t row = 0; row < by_topic.rows; row++)
        outliers += request->row_topics[row] < 0;
    shares[0] = fmax(shares[0] / 10, shares[0] - (double)outliers / (double)by_topic.rows);
    TRY(split_shares(&subset, shares, parts, rng_derive(seed, "topic split", 0), dealt, error));
    for (size_t i = 0; i < subset.count; i++)
        topic_parts[request->row_topics[rows[i]]] = dealt[i];
    return EMO_OK;
}

/* Each unit goes to the part where its rows are worth most, and a part that loses more than its
 * share of rows raises its price. */
typedef struct auction {
    size_t units, parts;
    const int32_t *rows;  /* [units, parts] */
    const double *wanted; /* [parts]: the rows of its topics */
    uint64_t seed;
} auction;

/* Returns the least share of its rows that a part keeps. */
static double award_units(const auction *sale, const double *prices, int32_t *winners,
                          double *kept) {
    rng draws = rng_derive(sale->seed, "unit lots", 0);
    memset(kept, 0, sale->parts * sizeof *kept);
    for (size_t unit = 0; unit < sale->units; unit++) {
        const int32_t *rows = sale->rows + unit * sale->parts;
        double best = 0;
        for (size_t part = 0; part < sale->parts; part++) {
            /* The lot keeps like units from all changing sides at one price. */
            const double bid = rows[part] * prices[part] * (1 + rng_uniform(&draws) / 2);
            if (bid > best) {
                best = bid;
                winners[unit] = (int32_t)part;
            }
        }
        kept[winners[unit]] += rows[winners[unit]] / sale->wanted[winners[unit]];
    }
    double least = 1;
    for (size_t part = 0; part < sale->parts; part++)
        least = fmin(least, kept[part]);
    return least;
}

static void run_auction(const auction *sale, int32_t *winners) {
    g_autofree double *prices = g_new0(double, 3 * sale->parts);
    double *best_prices = prices + sale->parts, *kept = best_prices + sale->parts, best = -1;
    for (size_t part = 0; part < sale->parts; part++)
        prices[part] = 1;
    for (int round = 0; round < BIDDING_ROUNDS && best < 1 - 1e-9; round++) {
        const double least = award_units(sale, prices, winners, kept);
        if (least > best) {
            best = least;
            memcpy(best_prices, prices, sale->parts * sizeof *prices);
        }
        for (size_t part = 0; part < sale->parts; part++)
            prices[part] *= exp((least - kept[part]) / sqrt(1 + round));
    }
    award_units(sale, best_prices, winners, kept);
}

emo_status split_by_topic(const topic_split *request, uint64_t seed, int32_t *topic_parts,
                          int32_t *row_parts, emo_error *error) {
    const corpus *data = request->data;
    AUTO_FREE int32_t *rows = NULL, *winners = NULL;
    AUTO_FREE double *wanted = NULL;
    TRY(deal_topics(request, seed, topic_parts, error));
    TRY_ALLOC(rows, data->unit_count * request->parts, error);
    TRY_ALLOC(winners, data->unit_count, error);
    TRY_ALLOC(wanted, request->parts, error);
    for (size_t row = 0; row < data->rows; row++) {
        const int32_t id = request->row_topics[row];
        row_parts[row] = id < 0 ? 0 : topic_parts[id];
        rows[(size_t)data->units[row] * request->parts + row_parts[row]]++;
        wanted[row_parts[row]]++;
    }
    run_auction(&(auction){data->unit_count, request->parts, rows, wanted, seed}, winners);
    for (size_t row = 0; row < data->rows; row++)
        if (row_parts[row] != winners[data->units[row]])
            row_parts[row] = -1;
    return EMO_OK;
}
