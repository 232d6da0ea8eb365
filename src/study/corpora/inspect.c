#include "study/corpora/inspect.h"

#include <math.h>

#include "corpus/corpus.h"
#include "study/corpora/inspect_profiles.h"
#include "study/text_table.h"

enum { LISTED = 40, BAR_WIDTH = 24, NAME_WIDTH = 32 };

/* Summed in canonical order, so that the last digit does not depend on the file's. */
static double label_total(const corpus *data, const label_set *labels, size_t label) {
    double total = 0;
    for (size_t i = 0; i < data->rows; i++)
        total += labels->values[data->order[i] * labels->count + label];
    return total;
}

static void add_count(GString *summary, size_t count, size_t rows, size_t largest) {
    const size_t per_mille = lround(1000.0 * (double)count / (double)rows);
    g_string_append_printf(summary, " %8zu %3zu.%zu%% ", count, per_mille / 10, per_mille % 10);
    for (size_t i = 0; i * largest < count * BAR_WIDTH; i++)
        g_string_append_c(summary, '#');
    g_string_append_c(summary, '\n');
}

static int widest_name(const label_set *labels) {
    long width = 0;
    for (size_t i = 0; i < labels->count; i++)
        width = MAX(width, g_utf8_strlen(labels->names[i], -1));
    return (int)MIN(width, NAME_WIDTH);
}

static void report_counts(const corpus *data, const label_set *labels, json_t *counts,
                          GString *summary) {
    g_autofree size_t *totals = g_new0(size_t, labels->count);
    size_t largest = 1;
    for (size_t r = 0; r < data->rows; r++) {
        if (labels->classes)
            totals[labels->classes[r]]++;
        for (size_t i = 0; !labels->classes && i < labels->count; i++)
            totals[i] += labels->values[r * labels->count + i] != 0;
    }
    for (size_t i = 0; i < labels->count; i++)
        largest = MAX(largest, totals[i]);
    const int width = widest_name(labels);
    for (size_t i = 0; i < labels->count; i++) {
        json_object_set_new(counts, labels->names[i], json_integer((json_int_t)totals[i]));
        print_name(g_string_append(summary, "  "), labels->names[i], -width);
        add_count(summary, totals[i], data->rows, largest);
    }
}

static json_t *report_ratings(const corpus *data, const label_set *labels, json_t *counts,
                              GString *summary) {
    json_t *means = json_object();
    const int width = widest_name(labels);
    for (size_t i = 0; i < labels->count; i++) {
        char shown[G_ASCII_DTOSTR_BUF_SIZE];
        const double mean = label_total(data, labels, i) / (double)data->rows;
        json_object_set_new(counts, labels->names[i], json_integer((json_int_t)data->rows));
        json_object_set_new(means, labels->names[i], json_real(mean));
        print_name(g_string_append(summary, "  "), labels->names[i], -width);
        g_string_append_printf(summary, "  mean %s\n",
                               g_ascii_formatd(shown, sizeof shown, "%.4g", mean));
    }
    return json_pack("{sfsfso}", "low", labels->low, "high", labels->high, "means", means);
}

static void report_labels(const corpus *data, bool appraisals, study_output *output) {
    static const char *const kinds[] = {[TASK_SINGLE] = "one for each row",
                                        [TASK_MULTI] = "any number for each row",
                                        [TASK_RATING] = "ratings"};
    const label_set *labels = appraisals ? &data->appraisals : &data->labels;
    if (labels->count == 0)
        return;
    g_string_append_printf(output->summary, "\n%s (%s):\n", appraisals ? "Appraisals" : "Labels",
                           kinds[labels->task]);
    json_t *counts = json_object();
    json_object_set_new(output->result, appraisals ? "appraisals" : "labels", counts);
    if (labels->task == TASK_RATING)
        json_object_set_new(output->result, appraisals ? "appraisal_ratings" : "ratings",
                            report_ratings(data, labels, counts, output->summary));
    else
        report_counts(data, labels, counts, output->summary);
}

static void report_columns(const corpus *data, study_output *output) {
    const char *const roles[] = {"text", "label", "appraisal", "topic", "group"};
    const char *const names[] = {data->columns.text, data->columns.label, data->columns.appraisal,
                                 data->columns.topic, data->columns.group};
    const size_t distinct[] = {data->text_count, 0, 0, data->topics.count, data->groups.count};
    json_t *columns = json_object();
    json_object_set_new(output->result, "columns", columns);
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        if (!names[i])
            continue;
        json_object_set_new(columns, roles[i], json_string(names[i]));
        g_string_append_printf(output->summary, "  --%-10s %s", roles[i], names[i]);
        if (distinct[i] > 0) {
            g_autofree char *key = g_strconcat(roles[i], "s", NULL);
            json_object_set_new(output->result, key, json_integer((json_int_t)distinct[i]));
            g_string_append_printf(output->summary, " (%zu distinct)", distinct[i]);
        }
        g_string_append_c(output->summary, '\n');
    }
}

static emo_status report_units(const corpus *data, study_output *output, emo_error *error) {
    AUTO_FREE uint32_t *sizes = NULL;
    TRY_ALLOC(sizes, data->unit_count, error);
    size_t largest = 0;
    for (size_t r = 0; r < data->rows; r++) {
        const size_t size = ++sizes[data->units[r]];
        largest = MAX(largest, size);
    }
    json_object_set_new(output->result, "units", json_integer((json_int_t)data->unit_count));
    json_object_set_new(output->result, "largest_unit", json_integer((json_int_t)largest));
    if (largest > 1)
        g_string_append_printf(
            output->summary,
            "\nRows that share a text%s stay together in splits: %zu blocks, the "
            "largest of %zu rows.\n",
            data->groups.ids ? " or a group" : "", data->unit_count, largest);
    return EMO_OK;
}

static void report_dropped(const corpus *data, study_output *output) {
    json_t *rows = json_array();
    json_object_set_new(output->result, "dropped", json_integer((json_int_t)data->dropped_count));
    json_object_set_new(output->result, "dropped_rows", rows);
    g_string_append_printf(output->summary, "\nRows dropped: %zu\n", data->dropped_count);
    for (size_t i = 0; i < data->dropped_count; i++) {
        const dropped_row *row = &data->dropped[i];
        json_array_append_new(rows, json_pack("{ss*sIss}", "file", row->file, "line",
                                              (json_int_t)row->line, "reason", row->reason));
        g_autofree char *place = i < LISTED ? dropped_row_place(row) : NULL;
        if (place)
            g_string_append_printf(output->summary, "  %s: %s\n", place, row->reason);
    }
    if (data->dropped_count > LISTED)
        g_string_append(output->summary, "  and more; --json lists them all\n");
}

emo_status study_inspect(const settings *options, const progress *listener, study_output *output,
                         emo_error *error) {
    AUTO(corpus) data = NULL;
    TRY(corpus_read(options->data, &options->reading, CORPUS_LABELS, listener, &data, error));
    json_object_set_new(output->result, "rows", json_integer((json_int_t)data->rows));
    json_object_set_new(output->result, "task", json_string(task_name(data->labels.task)));
    g_string_append_printf(output->summary, "%s: %zu row%s, %s\n", data->path, data->rows,
                           data->rows == 1 ? "" : "s", data->format);
    report_columns(data, output);
    report_labels(data, false, output);
    report_labels(data, true, output);
    TRY(inspect_profiles(data, output, error));
    TRY(report_units(data, output, error));
    report_dropped(data, output);
    return EMO_OK;
}
