#include "stats/kappa.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/arrays.h"

/* Kappa is 1 - (observed disagreement) / (that expected by chance). With squared differences as
 * the disagreement, one formula serves 0/1 labels, one-hot classes and ratings (Cohen 1968). */
typedef struct pair_sums {
    double count, first, second, squares, products;
} pair_sums;

static void add_pair(pair_sums *sums, double first, double second) {
    sums->count++;
    sums->first += first;
    sums->second += second;
    sums->squares += first * first + second * second;
    sums->products += first * second;
}

static double observed(const pair_sums *sums) {
    return sums->squares - 2 * sums->products;
}

static double by_chance(const pair_sums *sums) {
    return sums->squares - 2 * sums->first * sums->second / sums->count;
}

/* What rounding leaves of no variation at all is far below this share of the squares. */
static double kappa_of(double seen, double expected, double squares) {
    return expected > 1e-10 * squares ? 1 - seen / expected : NAN;
}

void kappa_measure(judgment_shape shape, const float *first, const float *second, double *kappas) {
    pair_sums pooled = {0};
    double expected = 0;
    for (size_t label = 0; label < shape.labels; label++) {
        pair_sums sums = {0};
        for (size_t i = label; i < shape.rows * shape.labels; i += shape.labels) {
            if (isnan(first[i]) || isnan(second[i]))
                continue;
            add_pair(&sums, first[i], second[i]);
            add_pair(&pooled, first[i], second[i]);
        }
        kappas[label] = kappa_of(observed(&sums), by_chance(&sums), sums.squares);
        expected += by_chance(&sums);
    }
    kappas[shape.labels] =
        kappa_of(observed(&pooled), shape.task == TASK_SINGLE ? expected : by_chance(&pooled),
                 pooled.squares);
}

void kappa_majority(judgment_shape shape, const float *judgments, size_t annotators, float *scratch,
                    float *majority) {
    const size_t size = shape.rows * shape.labels;
    for (size_t start = 0; start < size; start += shape.labels) {
        bool has_class = false;
        for (size_t i = start; i < start + shape.labels; i++) {
            for (size_t a = 0; a < annotators; a++)
                scratch[a] = judgments[a * size + i];
            qsort(scratch, annotators, sizeof *scratch, compare_floats);
            const float low = scratch[(annotators - 1) / 2], high = scratch[annotators / 2];
            majority[i] = low == high || shape.task == TASK_RATING ? (low + high) / 2 : NAN;
            has_class |= low == 1;
        }
        for (size_t i = 0; shape.task == TASK_SINGLE && !has_class && i < shape.labels; i++)
            majority[start + i] = NAN;
    }
}
