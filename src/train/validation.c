#include "train/validation.h"

#include <math.h>

#include "compute/losses.h"

/* Ratings that differ by less than this count as one answer. */
static const float SAME_RATING = 1e-3F;

/* One target's part of the validation rows' logits. */
typedef struct judged {
    const train_data *data;
    const target *goal;
    const float *logits;
    int first, stride;
} judged;

static const float *labels_of(const train_data *data, const target *goal, size_t row) {
    return goal->values + (size_t)data->validation_rows[row] * goal->labels;
}

static double weight_of(const judged *part, size_t row, int label) {
    const train_data *data = part->data;
    const size_t at = (size_t)data->validation_rows[row] * part->stride + part->first + label;
    return data->row_weights ? data->row_weights[at] : 1;
}

static double loss_of_row(const judged *part, size_t row) {
    const float *x = part->logits + row * part->stride, *y = labels_of(part->data, part->goal, row);
    const int labels = part->goal->labels;
    double sum = 0;
    if (part->goal->kind == TASK_SINGLE) {
        const float largest = x[index_of_largest(x, labels)];
        for (int i = 0; i < labels; i++)
            sum += expf(x[i] - largest);
        return weight_of(part, row, 0) * (log(sum) + largest - x[index_of_largest(y, labels)]);
    }
    for (int i = 0; i < labels; i++)
        sum += weight_of(part, row, i) *
               (part->goal->kind == TASK_MULTI
                    ? fmaxf(x[i], 0) - x[i] * y[i] + log1pf(expf(-fabsf(x[i])))
                    : (x[i] - y[i]) * (x[i] - y[i]));
    return sum / labels;
}

/* Without class weights: they steer training, but are not what the user is after. */
static double mean_loss(const judged *part) {
    double sum = 0;
    for (size_t r = 0; r < part->data->validation_count; r++)
        sum += loss_of_row(part, r);
    return sum / (double)part->data->validation_count;
}

/* For single-label data this is the accuracy. */
static double micro_f1(const judged *part) {
    const target *goal = part->goal;
    double hits = 0, marks = 0;
    for (size_t r = 0; r < part->data->validation_count; r++) {
        const float *x = part->logits + r * part->stride, *y = labels_of(part->data, goal, r);
        const int best = index_of_largest(x, goal->labels);
        for (int i = 0; i < goal->labels; i++) {
            const float said = goal->kind == TASK_SINGLE ? i == best : x[i] > 0;
            hits += weight_of(part, r, i) * said * y[i];
            marks += weight_of(part, r, i) * (said + y[i]);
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

bool validation_labels_differ(const train_data *data) {
    const target *goal = data->targets;
    for (size_t r = 1; r < data->validation_count; r++)
        for (int i = 0; i < goal->labels; i++)
            if (labels_of(data, goal, r)[i] != labels_of(data, goal, 0)[i])
                return true;
    return false;
}

static bool is_collapsed(const train_data *data, const target *goal, const float *logits,
                         int stride) {
    for (size_t r = 1; r < data->validation_count; r++)
        if (!same_answer(goal, logits, logits + r * stride))
            return false;
    return validation_labels_differ(data);
}

void validation_judge(const train_data *data, float *logits, int stride, epoch_record *record) {
    record->collapsed = is_collapsed(data, data->targets, logits, stride);
    for (size_t r = 0; data->offsets && r < data->validation_count; r++)
        for (int i = 0; i < stride; i++)
            logits[r * stride + i] += data->offsets[(size_t)data->validation_rows[r] * stride + i];
    record->validation_loss = 0;
    for (int t = 0, first = 0; t < data->target_count; first += data->targets[t++].labels) {
        const judged part = {data, &data->targets[t], logits + first, first, stride};
        const double loss = mean_loss(&part);
        record->validation_loss += part.goal->weight * loss;
        if (t == 0)
            record->validation_score =
                part.goal->kind == TASK_RATING ? -sqrt(loss) : micro_f1(&part);
    }
}
