#include "study/audit/audit_collect.h"

#include <math.h>

typedef struct scarce_cell {
    size_t topic;
    int label;
    bool present; /* false: texts without the label are wanted */
    double rows, expected, collect;
} scarce_cell;

static scarce_cell cell_at(const topic_table *table, size_t id, int label, bool present) {
    const double size = (double)table->sizes[id];
    const double count = (double)table->counts[id * table->data->labels + label];
    const double expected = size * (double)table->totals[label] / (double)table->rows;
    return (scarce_cell){
        id, label, present, present ? count : size - count, present ? expected : size - expected,
        0};
}

/* Rows are only added, so the commoner side of a lopsided cell stays as it is, and the topic grows
 * by this factor until that side has its overall share. */
static double growth_to_even(const topic_table *table, size_t id, int label) {
    const scarce_cell with = cell_at(table, id, label, true),
                      without = cell_at(table, id, label, false);
    return with.rows > with.expected ? with.rows / with.expected
           : without.expected > 0    ? without.rows / without.expected
                                     : 1;
}

static void add_cell(GArray *cells, scarce_cell cell, double growth) {
    cell.collect = round(growth * cell.expected - cell.rows);
    if (cell.collect >= 1)
        g_array_append_val(cells, cell);
}

/* Only cells that are unlikely to be chance make a topic grow. Single labels share the topic's
 * rows; each label of a set, and each rating, is evened out on its own. */
static void add_topic(const audit_subject *subject, size_t id, GArray *cells) {
    const topic_table *table = subject->listed;
    const sample *data = &subject->data;
    double most = 1;
    for (int label = 0; label < data->labels; label++) {
        if (!subject->significant[id * data->labels + label])
            continue;
        const scarce_cell with = cell_at(table, id, label, true);
        const double growth = growth_to_even(table, id, label);
        most = fmax(most, growth);
        if (data->task != TASK_SINGLE)
            add_cell(cells, cell_at(table, id, label, with.rows < with.expected), growth);
    }
    for (int label = 0; data->task == TASK_SINGLE && most > 1 && label < data->labels; label++)
        add_cell(cells, cell_at(table, id, label, true), most);
}

static int scarcest_first(const void *left, const void *right) {
    const scarce_cell *a = left, *b = right;
    const double difference = (b->expected - b->rows) - (a->expected - a->rows);
    return (difference > 0) - (difference < 0);
}

json_t *cells_to_collect_json(const audit_subject *subject) {
    const topic_set *set = subject->topics.set;
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(scarce_cell));
    for (size_t id = 0; id < set->count; id++)
        if (!set->topics[id].names_feelings)
            add_topic(subject, id, cells);
    g_array_sort(cells, scarcest_first);
    json_t *list = json_array();
    for (size_t i = 0; i < cells->len; i++) {
        const scarce_cell *cell = &g_array_index(cells, scarce_cell, i);
        json_array_append_new(list,
                              json_pack("{sI ss sb sI sI sI}", "topic", (json_int_t)cell->topic,
                                        "label", subject->source->labels.names[cell->label],
                                        "present", cell->present, "rows", (json_int_t)cell->rows,
                                        "expected", (json_int_t)round(cell->expected), "collect",
                                        (json_int_t)cell->collect));
    }
    return list;
}
