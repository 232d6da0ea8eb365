/* The losses, for every back end. Each function takes one row's columns, writes their gradient and
 * returns the loss. It compiles as C and as CUDA. */
#ifndef EMO_COMPUTE_LOSSES_H
#define EMO_COMPUTE_LOSSES_H

#include "compute/compute.h"
#include "compute/scalar.h"

typedef struct loss_row {
    int count;
    const float *logits, *targets, *weights;
    float *gradient;
} loss_row;

SCALAR int index_of_largest(const float *values, int count) {
    int best = 0;
    float largest = values[0];
    for (int i = 1; i < count; i++) {
        /* As arithmetic, since a branch here is mispredicted in most rows. */
        best += (values[i] > largest) * (i - best);
        largest = values[i] > largest ? values[i] : largest;
    }
    return best;
}

SCALAR float cross_entropy(const loss_row *row, loss_totals *totals) {
    const float weight = row->weights[0];
    if (weight == 0) {
        memset(row->gradient, 0, row->count * sizeof *row->gradient);
        return 0;
    }
    const int answer = index_of_largest(row->logits, row->count);
    totals->hits += answer == index_of_largest(row->targets, row->count);
    totals->tries += 1;
    float sum = 0, mass = 0, fit = 0;
    for (int i = 0; i < row->count; i++) {
        const float shifted = row->logits[i] - row->logits[answer];
        row->gradient[i] = expf(shifted);
        sum += row->gradient[i];
        mass += row->targets[i];
        fit += row->targets[i] * shifted;
    }
    const float share = mass / sum;
    for (int i = 0; i < row->count; i++)
        row->gradient[i] = weight * (row->gradient[i] * share - row->targets[i]);
    return weight * (mass * logf(sum) - fit);
}

SCALAR float binary_cross_entropy(const loss_row *row) {
    float loss = 0;
    for (int i = 0; i < row->count; i++) {
        const float logit = row->logits[i], odds = expf(-fabsf(logit));
        const float chance = (logit > 0 ? 1 : odds) / (1 + odds);
        row->gradient[i] = row->weights[i] * (chance - row->targets[i]);
        loss += row->weights[i] * (logit * ((logit > 0) - row->targets[i]) + logf(1 + odds));
    }
    return loss;
}

SCALAR float squared_error(const loss_row *row) {
    float loss = 0;
    for (int i = 0; i < row->count; i++) {
        const float miss = row->logits[i] - row->targets[i];
        row->gradient[i] = 2 * row->weights[i] * miss;
        loss += row->weights[i] * miss * miss;
    }
    return loss;
}

/* Counts the row in the hits and tries of `totals`. */
SCALAR float row_loss(const loss_op *op, int index, loss_totals *totals) {
    const size_t at = (size_t)index * op->columns + op->first;
    const loss_row row = {op->count, op->logits + at, op->targets + at, op->weights + at,
                          op->gradient + at};
    if (op->kind == TASK_SINGLE)
        return cross_entropy(&row, totals);
    return op->kind == TASK_MULTI ? binary_cross_entropy(&row) : squared_error(&row);
}

#endif
