/* Labelled rows as the audit's statistics see them. */
#ifndef EMO_STATS_SAMPLE_H
#define EMO_STATS_SAMPLE_H

#include <stdint.h>

#include "base/memory.h"
#include "base/task.h"

typedef struct sample {
    task_kind task;
    size_t rows;
    int labels;
    const float *truth; /* [rows, labels]: one-hot, 0 or 1, or ratings scaled to 0-1 */
    /* [labels]. A row "has" a label when its truth exceeds this: 0.5, or a rating's mean. */
    const float *present_above;
    /* Rows of one unit (copies of a text, one author) are not independent evidence. */
    const int32_t *units;
    size_t unit_count;
    double variance; /* of ratings, each about its mean over all rows; the mean over labels */
} sample;

static inline bool sample_has(const sample *data, size_t row, int label) {
    return data->truth[row * (size_t)data->labels + label] > data->present_above[label];
}

/* The rows that have the label. */
size_t sample_count(const sample *data, int label);

typedef struct row_list {
    const int32_t *rows;
    size_t count;
} row_list;

/* Rows sorted into classes, keeping their order within each. */
typedef struct partition {
    size_t classes;
    size_t *starts; /* [classes + 1] */
    int32_t *rows;
} partition;

/* Rows of a negative class are left out. */
emo_status partition_new(const int32_t *class_of, size_t rows, size_t classes, partition **out,
                         emo_error *error);
void partition_free(partition *parts);
DEFINE_AUTO(partition)

static inline row_list partition_class(const partition *parts, size_t index) {
    return (row_list){parts->rows + parts->starts[index],
                      parts->starts[index + 1] - parts->starts[index]};
}

/* The rows of all classes, class by class. */
static inline row_list partition_rows(const partition *parts) {
    return (row_list){parts->rows, parts->starts[parts->classes]};
}

#endif
