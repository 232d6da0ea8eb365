/* Small samples for the tests of the statistics. */
#ifndef EMO_TESTS_STATS_SIMULATION_H
#define EMO_TESTS_STATS_SIMULATION_H

#include "base/random.h"
#include "stats/topic_table.h"
#include "support/check.h"

enum { MOST_ROWS = 8000, MOST_LABELS = 6 };

typedef struct simulation {
    sample data;
    size_t topic_count;
    float truth[MOST_ROWS * MOST_LABELS], answers[MOST_ROWS * MOST_LABELS];
    float present_above[MOST_LABELS];
    int32_t units[MOST_ROWS], topics[MOST_ROWS], all[MOST_ROWS];
} simulation;

/* Without rows. Released with free(). */
simulation *simulation_new(task_kind task, int labels, size_t topics);

/* Adds a row that is a unit of its own, and returns its index. Its truth and answer are all 0. */
size_t simulation_add(simulation *self, int32_t topic);

/* Adds a single-label row with its answer. */
size_t simulation_add_single(simulation *self, int32_t topic, size_t label, size_t answer);

/* Rows of a fixed pattern that tests/stats/reference.py repeats. */
simulation *simulation_pattern(task_kind task);

topic_table *simulation_table(const simulation *self);

static inline row_list simulation_rows(const simulation *self) {
    return (row_list){self->all, self->data.rows};
}

#endif
