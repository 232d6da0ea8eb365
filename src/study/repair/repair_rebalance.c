/* The `rebalance` study: row weights, or a resampled corpus, in which topic says nothing about the
 * label. */
#include <math.h>

#include "base/random.h"
#include "corpus/canonical.h"
#include "stats/balance.h"
#include "store/json_value.h"
#include "study/repair/repair.h"

/* Row i is the corpus's row order[i]. */
typedef struct balancing {
    const repair *source;
    int32_t *order;
    sample data;
    float *truth, *present_above;
    topic_table *table;
    float *weights; /* or, once resampled, each row's number of copies */
} balancing;

static void balancing_clear(balancing *self) {
    free(self->order);
    free(self->truth);
    free(self->present_above);
    topic_table_free(self->table);
    free(self->weights);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(balancing, balancing_clear)

static int compare_other_cells(const void *left, const void *right, void *user) {
    const corpus *data = user;
    copied_row a =
        table_copy_row(data->copy, (size_t)data->row_numbers[*(const int32_t *)left] - 1);
    copied_row b =
        table_copy_row(data->copy, (size_t)data->row_numbers[*(const int32_t *)right] - 1);
    int order = 0;
    for (size_t c = 0; order == 0 && c < MIN(a.count, b.count); c++) {
        order = strcmp(a.cells, b.cells);
        a.cells += strlen(a.cells) + 1;
        b.cells += strlen(b.cells) + 1;
    }
    return order;
}

static void take_label(balancing *self, size_t label) {
    const label_set *labels = &self->source->data->labels;
    float lowest = INFINITY, highest = -INFINITY;
    for (size_t row = 0; row < self->data.rows; row++) {
        lowest = fminf(lowest, labels->values[row * labels->count + label]);
        highest = fmaxf(highest, labels->values[row * labels->count + label]);
    }
    for (size_t i = 0; highest > lowest && i < self->data.rows; i++)
        self->truth[i * labels->count + label] =
            (labels->values[(size_t)self->order[i] * labels->count + label] - lowest) /
            (highest - lowest);
    self->present_above[label] = 0.5F;
}

static emo_status count_cells(balancing *self, emo_error *error) {
    const corpus *data = self->source->data;
    AUTO_FREE int32_t *row_topics = NULL;
    TRY(canonical_break_ties(data, compare_other_cells, (void *)data, &self->order, error));
    TRY_ALLOC(self->truth, data->rows * data->labels.count, error);
    TRY_ALLOC(self->present_above, data->labels.count, error);
    TRY_ALLOC(row_topics, data->rows, error);
    /* Weights do not depend on units, so any numbering of them does. */
    self->data = (sample){.task = data->labels.task,
                          .rows = data->rows,
                          .labels = (int)data->labels.count,
                          .truth = self->truth,
                          .present_above = self->present_above,
                          .units = data->units,
                          .unit_count = data->unit_count};
    for (size_t label = 0; label < data->labels.count; label++)
        take_label(self, label);
    for (size_t i = 0; i < data->rows; i++)
        row_topics[i] = self->source->row_topics[self->order[i]];
    TRY(topic_table_new(&self->data, row_topics, self->source->set->count, &self->table, error));
    if (topic_table_used(self->table) < 2)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: rebalancing takes at least two topics, and it has %zu. Add rows, lower "
                    "--min-topic-size, or pass your own topics with --topic COL",
                    data->path, topic_table_used(self->table));
    if (data->labels.task == TASK_SINGLE && data->labels.count < 2)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: every row has the same label; name the right column with --label",
                    data->path);
    return EMO_OK;
}

/* Each topic keeps all of its heaviest rows, and the others in proportion. */
static emo_status scale_to_one(balancing *self, emo_error *error) {
    const int32_t *topics = self->table->row_topics;
    AUTO_FREE float *heaviest = NULL;
    TRY_ALLOC(heaviest, self->table->topics, error);
    for (size_t i = 0; i < self->data.rows; i++)
        if (topics[i] != OUTLIER)
            heaviest[topics[i]] = fmaxf(heaviest[topics[i]], self->weights[i]);
    for (size_t i = 0; i < self->data.rows; i++)
        if (topics[i] != OUTLIER)
            self->weights[i] /= heaviest[topics[i]];
    return EMO_OK;
}

static int compare_cells(const void *left, const void *right, void *user) {
    const balancing *self = user;
    const size_t a = (size_t) * (const int32_t *)left, b = (size_t) * (const int32_t *)right;
    const size_t labels = (size_t)self->data.labels;
    if (self->table->row_topics[a] != self->table->row_topics[b])
        return self->table->row_topics[a] - self->table->row_topics[b];
    for (size_t label = 0; label < labels; label++)
        if (self->truth[a * labels + label] != self->truth[b * labels + label])
            return self->truth[a * labels + label] < self->truth[b * labels + label] ? -1 : 1;
    return 0;
}

/* Systematic sampling (Madow 1949) along the rows, cell by cell: every row, and every cell, gets
 * its weight rounded up or down. */
static emo_status draw_copies(balancing *self, emo_error *error) {
    AUTO_FREE int32_t *rows = NULL;
    TRY_ALLOC(rows, self->data.rows, error);
    for (size_t i = 0; i < self->data.rows; i++)
        rows[i] = (int32_t)i;
    rng draws = rng_derive((uint64_t)self->source->options->seed, "resample", 0);
    rng_shuffle(&draws, rows, self->data.rows);
    g_qsort_with_data(rows, (int)self->data.rows, sizeof *rows, compare_cells, self);
    double carried = rng_uniform(&draws);
    for (size_t i = 0; i < self->data.rows; i++) {
        carried += self->weights[rows[i]];
        self->weights[rows[i]] = (float)floor(carried);
        carried -= floor(carried);
    }
    return EMO_OK;
}

static char *unused_name(const table_copy *copy) {
    char *name = g_strdup("weight");
    for (int number = 2; label_find(copy->names, copy->width, name) >= 0; number++) {
        g_free(name);
        name = g_strdup_printf("weight_%d", number);
    }
    return name;
}

/* With a weight column, rows that could not be used stay in their places and weigh 0. */
static emo_status write_rows(const balancing *self, table_output *output, emo_error *error) {
    const corpus *data = self->source->data;
    AUTO_FREE float *values = NULL;
    g_auto(buffer) rows = {0};
    TRY_ALLOC(values, data->copy->rows, error);
    for (size_t i = 0; i < data->rows; i++)
        values[data->row_numbers[self->order[i]] - 1] = self->weights[i];
    for (int32_t row = 0; row < (int32_t)data->copy->rows; row++) {
        const int copies = output->added_name
                               ? !table_copy_row(data->copy, (size_t)row).repeats_header
                               : (int)values[row];
        for (int i = 0; i < copies; i++)
            TRY(buffer_append(&rows, &row, sizeof row, error));
    }
    output->count = rows.size / sizeof(int32_t);
    table_output whole = *output;
    whole.rows = rows.data;
    whole.added = values;
    return table_write(&whole, self->source->options->output, error);
}

static json_t *empty_cells_json(const balancing *self) {
    const topic_table *cells = self->table;
    json_t *list = json_array();
    for (size_t id = 0; self->data.task != TASK_RATING && id < cells->topics; id++)
        for (int label = 0; cells->sizes[id] && label < self->data.labels; label++)
            if (cells->counts[id * self->data.labels + label] == 0 && cells->totals[label] > 0)
                json_array_append_new(list, json_pack("{sI ss}", "topic", (json_int_t)id, "label",
                                                      self->source->data->labels.names[label]));
    return list;
}

static emo_status describe(const balancing *self, const table_output *written, study_output *output,
                           emo_error *error) {
    const repair *source = self->source;
    double before, after, sum = 0, squares = 0, heaviest = 0;
    size_t unused = 0;
    TRY(balance_distance(self->table, NULL, &before, error));
    TRY(balance_distance(self->table, self->weights, &after, error));
    for (size_t i = 0; i < self->data.rows; i++) {
        sum += self->weights[i];
        squares += (double)self->weights[i] * self->weights[i];
        heaviest = fmax(heaviest, self->weights[i]);
        unused += self->weights[i] == 0;
    }
    const double effective = round(sum * sum / squares); /* Kish 1965 */
    json_t *result = output->result, *empty = empty_cells_json(self);
    repair_describe(source, written->format, result);
    json_object_update_new(
        result,
        json_pack("{ss ss? sI sI sI so s{so so} so}", "mode", source->options->rebalance_mode,
                  "weight_column", written->added_name, "written", (json_int_t)written->count,
                  "unused", (json_int_t)unused, "effective_rows", (json_int_t)effective,
                  "largest_weight", json_float(heaviest), "imbalance", "before", json_float(before),
                  "after", json_float(after), "empty_cells", empty));
    if (json_array_size(empty))
        repair_caveat(
            result,
            json_sprintf(
                "No row stands for %zu of the pairs of topic and label, and no weight can make "
                "up for that. `emotopic audit` lists the texts to collect.",
                json_array_size(empty)));
    if (source->data->dropped_count)
        repair_caveat(result,
                      json_sprintf("Rows without a text or a label (%zu) %s.",
                                   source->data->dropped_count,
                                   written->added_name ? "have the weight 0" : "were not written"));

    char from[G_ASCII_DTOSTR_BUF_SIZE], to[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(output->summary,
                           "Balanced the labels over %zu topics; %zu of the %zu rows are in none "
                           "and stay as they are.\n"
                           "A topic's labels were %s points from the overall mix, and are now %s.\n"
                           "The rows are worth %.0f of equal weight.\n",
                           topic_table_used(self->table), self->data.rows - self->table->rows,
                           self->data.rows, g_ascii_formatd(from, sizeof from, "%.1f", before),
                           g_ascii_formatd(to, sizeof to, "%.1f", after), effective);
    repair_print_caveats(result, output->summary);
    g_string_append_printf(output->summary, "\nWrote %zu rows to %s", written->count,
                           source->options->output);
    if (written->added_name)
        g_string_append_printf(output->summary, ", with their weights in a last column, %s\n",
                               written->added_name);
    else
        g_string_append_printf(output->summary, "; %zu of the input's are not among them\n",
                               unused);
    return EMO_OK;
}

emo_status study_rebalance(const settings *options, const progress *listener, study_output *output,
                           emo_error *error) {
    g_auto(repair) source = {0};
    g_auto(balancing) self = {.source = &source};
    if (g_str_has_suffix(options->output, ".gz"))
        return FAIL(error, EMO_BAD_INPUT, "%s would not be compressed; leave out the .gz",
                    options->output);
    TRY(repair_open(options, listener, &source, error));
    TRY(repair_spare_inputs(&source, options->output, error));
    TRY(file_check_writable(options->output, error));
    TRY(repair_find_topics(&source, error));
    TRY(count_cells(&self, error));
    TRY(balance_rows(self.table, &self.weights, error));

    const table_copy *copy = source.data->copy;
    g_autofree char *column =
        g_str_equal(options->rebalance_mode, "weights") ? unused_name(copy) : NULL;
    if (g_str_equal(options->rebalance_mode, "undersample"))
        TRY(scale_to_one(&self, error));
    if (!column)
        TRY(draw_copies(&self, error));
    table_output written = {
        .copy = copy, .format = table_output_format(copy, options->output), .added_name = column};
    TRY(write_rows(&self, &written, error));
    return describe(&self, &written, output, error);
}
