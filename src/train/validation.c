#include "train/validation.h"

#include <math.h>

#include "compute/losses.h"

/* Ratings that differ by less than this count as one answer. */
static const float SAME_RATING = 1e-3F;

static double unweighted_loss(task_kind kind, const float *x, const float *y, int labels) {
    double sum = 0;
    if (kind == TASK_SINGLE) {
        const float largest = x[index_of_largest(x, labels)];
        for (int i = 0; i < labels; i++)
            sum += expf(x[i] - largest);
        return log(sum) + largest - x[index_of_largest(y, labels)];
    }
    for (int i = 0; i < labels; i++)
        sum += kind == TASK_MULTI ? fmaxf(x[i], 0) - x[i] * y[i] + log1pf(expf(-fabsf(x[i])))
                                  : (x[i] - y[i]) * (x[i] - y[i]);
    return sum / labels;
}

static const float *labels_of(const train_data *data, const target *goal, size_t row) {
    return goal->values + (size_t)data->validation_rows[row] * goal->labels;
}

/* Without class weights: they steer training, but are not what the user is after. */
static double mean_loss(const train_data *data, const target *goal, const float *logits,
                        int stride) {
    double sum = 0;
    for (size_t r = 0; r < data->validation_count; r++)
        sum += unweighted_loss(goal->kind, logits + r * stride, labels_of(data, goal, r),
                               goal->labels);
    return sum / (double)data->validation_count;
}

/* For single-label data this is the accuracy. */
static double micro_f1(const train_data *data, const target *goal, const float *logits,
                       int stride) {
    double hits = 0, marks = 0;
    for (size_t r = 0; r < data->validation_count; r++) {
        const float *x = logits + r * stride, *y = labels_of(data, goal, r);
        const int best = index_of_largest(x, goal->labels);
        for (int i = 0; i < goal->labels; i++) {
            const float said = goal->kind == TASK_SINGLE ? i == best : x[i] > 0;
            hits += said * y[i];
            marks += said + y[i];
        }
    }
    return marks > 0 ? 2 * hits / marks : 0;
}

static bool same_answer(const target *goal, const float *a, const float *b) {
    if (goal->kind == TASK_SINGLE)
        return index_of_largest(a, goal->labels) == index_of_largest(b, goal->labels);
    for (int i = 0; i < goal->labels; i++)
        if (goal->kind == TASK_MULTI ? (a[i] > 0) != (b[i] > 0) : fabsf(a[i] - b[i]) > SAME_RATING)
            return false;
    return true;
}

static bool is_collapsed(const train_data *data, const target *goal, const float *logits,
                         int stride) {
    bool labels_differ = false;
    for (size_t r = 1; r < data->validation_count; r++) {
        if (!same_answer(goal, logits, logits + r * stride))
            return false;
        const float *first = labels_of(data, goal, 0), *y = labels_of(data, goal, r);
        for (int i = 0; i < goal->labels; i++)
            labels_differ |= first[i] != y[i];
    }
    return labels_differ;
}

void validation_judge(const train_data *data, const float *logits, int stride,
                      epoch_record *record) {
    record->validation_loss = 0;
    for (int t = 0, first = 0; t < data->target_count; first += data->targets[t++].labels) {
        const target *goal = &data->targets[t];
        const double loss = mean_loss(data, goal, logits + first, stride);
        record->validation_loss += goal->weight * loss;
        if (t > 0)
            continue;
        record->validation_score =
            goal->kind == TASK_RATING ? -sqrt(loss) : micro_f1(data, goal, logits, stride);
        record->collapsed = is_collapsed(data, goal, logits, stride);
    }
}
