/* Each row has a few traits: its label or labels, its ratings' bins, its stratum, and being a row
 * at all. Units are dealt out one by one, the hardest to place first (after Sechidis et al. 2011),
 * each to the part that has had the least of the unit's traits for its share. */
#include "corpus/split.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { RATING_BINS = 5, MAX_PAIR_TRAITS = 1 << 16 };

typedef struct unit {
    size_t start, size; /* in `members` */
    int32_t rarest;     /* trait */
    int32_t rarity;     /* the rows that have it */
    uint64_t lot;
} unit;

typedef struct dealer {
    const split_rows *subset;
    size_t label_traits, strata, traits;
    bool pairs;       /* whether stratum × class is a trait too */
    int32_t *members; /* positions in `subset->rows`, unit by unit */
    unit *units;
    size_t unit_count;
    int32_t *row_traits; /* scratch for one row */
    int32_t *totals;     /* for each trait */
    int64_t *weights;    /* for each trait; whole numbers, so that sums do not depend on order */
    int32_t *in_unit;    /* for each trait */
    int32_t *in_part;    /* parts × traits */
    int64_t *costs;      /* for each part */
} dealer;

static void dealer_clear(dealer *deal) {
    free(deal->members);
    free(deal->units);
    free(deal->row_traits);
    free(deal->totals);
    free(deal->weights);
    free(deal->in_unit);
    free(deal->in_part);
    free(deal->costs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(dealer, dealer_clear)

/* Fills `row_traits` and returns their number. Trait 0 is that of every row. */
static size_t list_traits(const dealer *deal, size_t position) {
    const label_set *labels = &deal->subset->data->labels;
    const int32_t row = deal->subset->rows[position];
    int32_t *traits = deal->row_traits;
    size_t count = 0;
    traits[count++] = 0;
    for (size_t i = 0; i < labels->count; i++) {
        const double value = labels->values[row * labels->count + i];
        if (labels->task == TASK_RATING && labels->high > labels->low) {
            const double level = (value - labels->low) / ((double)labels->high - labels->low);
            traits[count++] = 1 + i * RATING_BINS + lround(level * (RATING_BINS - 1));
        } else if (value != 0) {
            traits[count++] = 1 + i;
        }
    }
    if (deal->strata > 0) {
        const size_t stratum = deal->subset->strata[row] + 1, first = 1 + deal->label_traits;
        traits[count++] = first + stratum;
        if (deal->pairs)
            traits[count++] = first + deal->strata * (1 + labels->classes[row]) + stratum;
    }
    return count;
}

static emo_status count_traits(dealer *deal, size_t parts, emo_error *error) {
    const split_rows *subset = deal->subset;
    const label_set *labels = &subset->data->labels;
    for (size_t i = 0; subset->strata && i < subset->count; i++)
        deal->strata = MAX(deal->strata, (size_t)(subset->strata[subset->rows[i]] + 2));
    deal->label_traits = labels->count * (labels->task == TASK_RATING ? RATING_BINS : 1);
    deal->pairs = labels->classes && deal->strata * labels->count <= MAX_PAIR_TRAITS;
    deal->traits = 1 + deal->label_traits + deal->strata * (1 + (deal->pairs ? labels->count : 0));
    TRY_ALLOC(deal->row_traits, labels->count + 3, error);
    TRY_ALLOC(deal->totals, deal->traits, error);
    TRY_ALLOC(deal->weights, deal->traits, error);
    TRY_ALLOC(deal->in_unit, deal->traits, error);
    TRY_ALLOC(deal->in_part, parts * deal->traits, error);
    TRY_ALLOC(deal->costs, parts, error);
    for (size_t i = 0; i < subset->count; i++)
        for (size_t t = list_traits(deal, i); t-- > 0;)
            deal->totals[deal->row_traits[t]]++;
    /* A row too many matters more to a rare trait. */
    for (size_t t = 0; t < deal->traits; t++)
        deal->weights[t] = lround(ceil(4096 / sqrt(MAX(deal->totals[t], 1))));
    return EMO_OK;
}

static void find_rarest(const dealer *deal, unit *block) {
    block->rarity = INT32_MAX;
    for (size_t m = block->start; m < block->start + block->size; m++) {
        for (size_t t = list_traits(deal, deal->members[m]); t-- > 0;) {
            const int32_t trait = deal->row_traits[t], total = deal->totals[trait];
            if (total < block->rarity || (total == block->rarity && trait > block->rarest)) {
                block->rarest = trait;
                block->rarity = total;
            }
        }
    }
}

static int compare_units(const void *left, const void *right) {
    const unit *a = left, *b = right;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    if (a->rarity != b->rarity)
        return a->rarity - b->rarity;
    if (a->rarest != b->rarest)
        return a->rarest - b->rarest;
    return (a->lot > b->lot) - (a->lot < b->lot);
}

static emo_status gather_units(dealer *deal, rng *stream, emo_error *error) {
    const split_rows *subset = deal->subset;
    const corpus *data = subset->data;
    TRY_ALLOC(deal->units, data->unit_count, error);
    TRY_ALLOC(deal->members, subset->count, error);
    for (size_t i = 0; i < subset->count; i++)
        deal->units[data->units[subset->rows[i]]].size++;
    for (size_t u = 0, end = 0; u < data->unit_count; u++)
        deal->units[u].start = end += deal->units[u].size;
    for (size_t i = 0; i < subset->count; i++)
        deal->members[--deal->units[data->units[subset->rows[i]]].start] = (int32_t)i;
    for (size_t u = 0; u < data->unit_count; u++) {
        if (deal->units[u].size == 0)
            continue;
        unit *block = &deal->units[deal->unit_count++];
        *block = deal->units[u];
        block->lot = rng_next(stream);
        find_rarest(deal, block);
    }
    qsort(deal->units, deal->unit_count, sizeof *deal->units, compare_units);
    return EMO_OK;
}

static void add_traits(const dealer *deal, const unit *block, int32_t *counts, int32_t step) {
    for (size_t m = block->start; m < block->start + block->size; m++)
        for (size_t t = list_traits(deal, deal->members[m]); t-- > 0;)
            counts[deal->row_traits[t]] += step;
}

/* How much the unit would add to each part's weighted sum of squared counts. */
static void price_parts(const dealer *deal, const unit *block, size_t parts) {
    memset(deal->costs, 0, parts * sizeof *deal->costs);
    add_traits(deal, block, deal->in_unit, 1);
    for (size_t m = block->start; m < block->start + block->size; m++) {
        for (size_t t = list_traits(deal, deal->members[m]); t-- > 0;) {
            const int32_t trait = deal->row_traits[t];
            for (size_t p = 0; p < parts; p++)
                deal->costs[p] +=
                    deal->weights[trait] *
                    (2 * deal->in_part[p * deal->traits + trait] + deal->in_unit[trait]);
        }
    }
    add_traits(deal, block, deal->in_unit, -1);
}

/* Ties go to the first part from `start`. */
static size_t cheapest_part(const dealer *deal, const double *shares, size_t parts, size_t start,
                            bool must_be_empty) {
    size_t best = 0;
    double least = INFINITY;
    for (size_t i = 0; i < parts; i++) {
        const size_t p = (start + i) % parts;
        const double cost = (double)deal->costs[p] / shares[p];
        if (cost < least && (!must_be_empty || deal->in_part[p * deal->traits] == 0)) {
            least = cost;
            best = p;
        }
    }
    return best;
}

emo_status split_shares(const split_rows *subset, const double *shares, size_t parts, rng stream,
                        int32_t *part_of, emo_error *error) {
    g_auto(dealer) deal = {.subset = subset};
    TRY(count_traits(&deal, parts, error));
    TRY(gather_units(&deal, &stream, error));
    if (deal.unit_count < parts)
        return FAIL(error, EMO_BAD_INPUT,
                    "cannot split %zu rows into %zu parts: that takes at least %zu different %s, "
                    "and there are %zu",
                    subset->count, parts, parts,
                    subset->data->groups.ids ? "groups with no text in common" : "texts",
                    deal.unit_count);
    size_t empty = parts;
    for (size_t u = 0; u < deal.unit_count; u++) {
        const unit *block = &deal.units[u];
        price_parts(&deal, block, parts);
        const size_t p = cheapest_part(&deal, shares, parts, rng_below(&stream, parts),
                                       deal.unit_count - u == empty);
        empty -= deal.in_part[p * deal.traits] == 0;
        add_traits(&deal, block, deal.in_part + p * deal.traits, 1);
        for (size_t m = block->start; m < block->start + block->size; m++)
            part_of[deal.members[m]] = (int32_t)p;
    }
    return EMO_OK;
}

emo_status split_folds(const split_rows *subset, int folds, rng stream, int32_t *fold,
                       emo_error *error) {
    if (folds < 2)
        return FAIL(error, EMO_BAD_INPUT, "a split takes at least 2 folds, not %d", folds);
    AUTO_FREE double *shares = NULL;
    TRY_ALLOC(shares, folds, error);
    for (int f = 0; f < folds; f++)
        shares[f] = 1;
    return split_shares(subset, shares, folds, stream, fold, error);
}

emo_status split_hold_out(const split_rows *subset, double share, rng stream, int32_t *held_out,
                          emo_error *error) {
    if (!(share > 0 && share < 1))
        return FAIL(error, EMO_BAD_INPUT, "the share of rows held out must lie between 0 and 1");
    return split_shares(subset, (const double[]){1 - share, share}, 2, stream, held_out, error);
}
