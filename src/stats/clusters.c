#include "stats/clusters.h"

#include <math.h>

typedef struct division {
    double entropy;
    double pairs; /* of items in one group */
} division;

static int compare_keys(const void *first, const void *second) {
    const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* Items are in one group here if they are in `first` and in `second`. `keys` is room for them. */
static division divide(const int32_t *first, const int32_t *second, size_t count, uint64_t *keys) {
    for (size_t i = 0; i < count; i++)
        keys[i] = (uint64_t)(uint32_t)first[i] << 32 | (uint32_t)second[i];
    qsort(keys, count, sizeof *keys, compare_keys);
    division sums = {0};
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && keys[end] == keys[start])
            end++;
        const double size = (double)(end - start), share = size / (double)count;
        sums.entropy -= share * log(share);
        sums.pairs += size * (size - 1) / 2;
    }
    return sums;
}

static double points(double part, double whole, double if_none) {
    return whole > 0 ? 100 * part / whole : if_none;
}

emo_status clusters_compare(const int32_t *gold, const int32_t *found, size_t count,
                            cluster_scores *out, emo_error *error) {
    AUTO_FREE uint64_t *keys = NULL;
    TRY_ALLOC(keys, count, error);
    const division a = divide(gold, gold, count, keys), b = divide(found, found, count, keys);
    const division both = divide(gold, found, count, keys);
    const double shared = fmax(a.entropy + b.entropy - both.entropy, 0);
    out->homogeneity = points(shared, a.entropy, 100);
    out->completeness = points(shared, b.entropy, 100);
    out->v_measure = points(2 * shared, a.entropy + b.entropy, 100);

    const double all = (double)count * ((double)count - 1) / 2;
    const double disputed = a.pairs + b.pairs - 2 * both.pairs;
    const double by_chance = a.pairs * b.pairs / fmax(all, 1);
    out->rand = points(all - disputed, all, 100);
    out->adjusted_rand =
        disputed > 0 ? points(both.pairs - by_chance, (a.pairs + b.pairs) / 2 - by_chance, 0) : 100;
    out->pairwise_f1 = points(2 * both.pairs, a.pairs + b.pairs, 100);
    return EMO_OK;
}
