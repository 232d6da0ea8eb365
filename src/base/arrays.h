/* Small operations on arrays. */
#ifndef EMO_BASE_ARRAYS_H
#define EMO_BASE_ARRAYS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For qsort: rising. */
static inline int compare_floats(const void *left, const void *right) {
    const float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

/* Whether any two rows of a [rows, width] table differ. */
static inline bool rows_differ(const float *table, size_t rows, size_t width) {
    for (size_t at = width; at < rows * width; at++)
        if (table[at] != table[at - width])
            return true;
    return false;
}

/* The root of `item` in a union-find forest, where a root is its own parent. */
static inline int32_t forest_root(int32_t *parents, int32_t item) {
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

#endif
