#include "stats/simulation.h"

simulation *simulation_new(task_kind task, int labels, size_t topics) {
    simulation *self = array_new(1, sizeof *self);
    assert_non_null(self);
    self->data = (sample){task, 0, labels, self->truth, self->present_above, self->units, 0, 0.08};
    self->topic_count = topics;
    for (int label = 0; label < labels; label++)
        self->present_above[label] = 0.5F;
    return self;
}

size_t simulation_add(simulation *self, int32_t topic) {
    const size_t row = self->data.rows++;
    assert_true(row < MOST_ROWS);
    self->data.unit_count = self->data.rows;
    self->units[row] = self->all[row] = (int32_t)row;
    self->topics[row] = topic;
    return row;
}

size_t simulation_add_single(simulation *self, int32_t topic, size_t label, size_t answer) {
    const size_t row = simulation_add(self, topic);
    self->truth[row * self->data.labels + label] = 1;
    self->answers[row * self->data.labels + answer] = 1;
    return row;
}

simulation *simulation_pattern(task_kind task) {
    enum { ROWS = 600, LABELS = 4, TOPICS = 3 };
    simulation *self = simulation_new(task, LABELS, TOPICS);
    for (size_t i = 0; i < ROWS; i++) {
        const size_t topic = i % TOPICS;
        if (task == TASK_SINGLE) {
            const size_t label = i % 5 < 2 ? topic : i % 7 % LABELS;
            simulation_add_single(self, (int32_t)topic, label, i % 11 < 3 ? topic : label);
            continue;
        }
        simulation_add(self, (int32_t)topic);
        for (size_t label = 0; label < LABELS; label++) {
            const size_t usual = label == topic ? 4 : 0, level = i * (label + 2) % 13 + usual;
            const size_t guess = level + i % 7 + usual;
            const bool multi = task == TASK_MULTI;
            self->truth[i * LABELS + label] = multi ? (float)(level > 8) : (float)level / 16;
            self->answers[i * LABELS + label] = multi ? (float)(guess > 12) : (float)guess / 32;
        }
    }
    return self;
}

topic_table *simulation_table(const simulation *self) {
    topic_table *table = NULL;
    assert_ok(topic_table_new(&self->data, self->topics, self->topic_count, &table, &error));
    return table;
}
