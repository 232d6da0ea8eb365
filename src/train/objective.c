#include "train/objective.h"

#include <math.h>
#include <string.h>

#include "compute/losses.h"

/* Where the tables of one set of logits, the tasks' or the adversary's, lie in the filled block.
 * Offsets are followed by the 1 that they are scaled by, and take no room if there are none. */
typedef struct tables {
    size_t cells, values, weights, offsets, end;
} tables;

static tables tables_at(size_t start, size_t cells, bool with_offsets) {
    const size_t offsets = start + 2 * cells;
    return (tables){cells, start, start + cells, offsets, offsets + (with_offsets ? cells + 1 : 0)};
}

static tables task_tables(const head_config *head, const train_data *data, int texts) {
    return tables_at(0, (size_t)texts * head->outputs, data->offsets);
}

static tables topic_tables(const head_config *head, const train_data *data, int texts) {
    return tables_at(task_tables(head, data, texts).end, (size_t)texts * head->topics,
                     data->topic_offsets);
}

size_t objective_size(const head_config *head, const train_data *data, int texts) {
    return topic_tables(head, data, texts).end;
}

static void scale_columns(float *matrix, int rows, int stride, int columns, double factor) {
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < columns; c++)
            matrix[(size_t)r * stride + c] *= (float)factor;
}

static void fill_target(const target *goal, const int32_t *rows, int count, int stride,
                        float *values, float *weights) {
    const int labels = goal->labels;
    const float *by_class = goal->kind == TASK_RATING ? NULL : goal->class_weights;
    double total = 0;
    for (int r = 0; r < count; r++) {
        const float *y = goal->values + (size_t)rows[r] * labels;
        float *weight = weights + (size_t)r * stride;
        memcpy(values + (size_t)r * stride, y, labels * sizeof *y);
        if (goal->kind == TASK_SINGLE) {
            total += weight[0] = by_class ? by_class[index_of_largest(y, labels)] : 1;
            continue;
        }
        for (int label = 0; label < labels; label++)
            weight[label] = by_class && y[label] > 0.5F ? by_class[label] : 1;
        total += labels;
    }
    if (total > 0)
        scale_columns(weights, count, stride, labels, goal->weight / total);
}

static void fill_topics(const int32_t *topics, int classes, const int32_t *rows, int count,
                        float *values, float *weights) {
    int known = 0;
    for (int r = 0; r < count; r++) {
        if (topics[rows[r]] < 0)
            continue;
        values[(size_t)r * classes + topics[rows[r]]] = weights[(size_t)r * classes] = 1;
        known++;
    }
    if (known)
        scale_columns(weights, count, classes, 1, 1.0 / known);
}

static void fill_offsets(const float *offsets, int width, const int32_t *rows, int count, tables at,
                         float *host) {
    if (!offsets)
        return;
    for (int r = 0; r < count; r++)
        memcpy(host + at.offsets + (size_t)r * width, offsets + (size_t)rows[r] * width,
               width * sizeof *host);
    host[at.offsets + at.cells] = 1;
}

/* A batch is not normalised by its own row weights, which would undo them in small batches. */
static void weigh_rows(const float *row_weights, int width, const int32_t *rows, int count,
                       float *weights) {
    for (int r = 0; row_weights && r < count; r++)
        for (int c = 0; c < width; c++)
            weights[(size_t)r * width + c] *= row_weights[(size_t)rows[r] * width + c];
}

void objective_fill(const head_config *head, const train_data *data, const int32_t *rows, int count,
                    int texts, float *host) {
    const tables tasks = task_tables(head, data, texts), topics = topic_tables(head, data, texts);
    memset(host, 0, topics.end * sizeof *host);
    for (int t = 0, first = 0; t < data->target_count; first += data->targets[t++].labels)
        fill_target(&data->targets[t], rows, count, head->outputs, host + tasks.values + first,
                    host + tasks.weights + first);
    weigh_rows(data->row_weights, head->outputs, rows, count, host + tasks.weights);
    fill_offsets(data->offsets, head->outputs, rows, count, tasks, host);
    if (!head->topics)
        return;
    fill_topics(data->topics, head->topics, rows, count, host + topics.values,
                host + topics.weights);
    fill_offsets(data->topic_offsets, head->topics, rows, count, topics, host);
}

static void add_offsets(stream *queue, const float *filled, tables at, float *logits) {
    const float *offsets = filled + at.offsets;
    if (at.end > at.offsets)
        queue->ops->add_scaled(queue, logits, offsets, offsets + at.cells, at.cells);
}

void objective_apply(stream *queue, const head_config *head, const train_data *data, int texts,
                     const float *filled, const head_buffers *buffers, loss_totals totals[TOTALS]) {
    const tables tasks = task_tables(head, data, texts), topics = topic_tables(head, data, texts);
    add_offsets(queue, filled, tasks, buffers->logits);
    loss_op loss = {.rows = texts,
                    .columns = head->outputs,
                    .logits = buffers->logits,
                    .targets = filled + tasks.values,
                    .weights = filled + tasks.weights,
                    .gradient = buffers->d_logits,
                    .totals = &totals[TOTAL_TASKS]};
    for (int t = 0; t < data->target_count; t++, loss.first += loss.count) {
        loss.kind = data->targets[t].kind;
        loss.count = data->targets[t].labels;
        queue->ops->loss(queue, &loss);
    }
    if (!head->topics)
        return;
    add_offsets(queue, filled, topics, buffers->topic_logits);
    loss = (loss_op){.kind = TASK_SINGLE,
                     .rows = texts,
                     .columns = head->topics,
                     .count = head->topics,
                     .logits = buffers->topic_logits,
                     .targets = filled + topics.values,
                     .weights = filled + topics.weights,
                     .gradient = buffers->d_topic_logits,
                     .totals = &totals[TOTAL_ADVERSARY]};
    queue->ops->loss(queue, &loss);
}

static double label_sum(const target *goal, const int32_t *rows, size_t count, int label) {
    double sum = 0;
    for (size_t r = 0; r < count; r++)
        sum += goal->values[(size_t)rows[r] * goal->labels + label];
    return sum;
}

void objective_prior(const train_data *data, float *logits) {
    const double rows = (double)data->train_count;
    for (const target *goal = data->targets; goal < data->targets + data->target_count; goal++) {
        for (int label = 0; label < goal->labels; label++) {
            const double sum = label_sum(goal, data->train_rows, data->train_count, label);
            /* Half a row on either side keeps an unseen label's logit finite. */
            const double mass = sum * (goal->class_weights ? goal->class_weights[label] : 1) + 0.5;
            if (goal->kind == TASK_RATING)
                *logits++ = (float)(sum / rows);
            else if (goal->kind == TASK_MULTI)
                *logits++ = (float)log(mass / (rows - sum + 0.5));
            else
                *logits++ = (float)log(mass * goal->labels / rows);
        }
    }
}

void balanced_class_weights(const target *goal, const int32_t *rows, size_t count, float *weights) {
    for (int label = 0; label < goal->labels; label++) {
        const double sum = label_sum(goal, rows, count, label);
        if (goal->kind == TASK_RATING || sum == 0 || sum == (double)count)
            weights[label] = 1;
        else if (goal->kind == TASK_MULTI)
            weights[label] = (float)(((double)count - sum) / sum);
        else
            weights[label] = (float)((double)count / (goal->labels * sum));
    }
}
