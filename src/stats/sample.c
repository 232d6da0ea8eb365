#include "stats/sample.h"

size_t sample_count(const sample *data, int label) {
    size_t count = 0;
    for (size_t row = 0; row < data->rows; row++)
        count += sample_has(data, row, label);
    return count;
}

emo_status partition_new(const int32_t *class_of, size_t rows, size_t classes, partition **out,
                         emo_error *error) {
    AUTO(partition) parts = NULL;
    TRY_ALLOC(parts, 1, error);
    parts->classes = classes;
    TRY_ALLOC(parts->starts, classes + 2, error);
    TRY_ALLOC(parts->rows, rows, error);
    /* Counted two places ahead, so that filling the classes moves each start into its place. */
    for (size_t row = 0; row < rows; row++)
        if (class_of[row] >= 0)
            parts->starts[class_of[row] + 2]++;
    for (size_t i = 2; i < classes + 2; i++)
        parts->starts[i] += parts->starts[i - 1];
    for (size_t row = 0; row < rows; row++)
        if (class_of[row] >= 0)
            parts->rows[parts->starts[class_of[row] + 1]++] = (int32_t)row;
    *out = TAKE(parts);
    return EMO_OK;
}

void partition_free(partition *parts) {
    if (!parts)
        return;
    free(parts->starts);
    free(parts->rows);
    free(parts);
}
