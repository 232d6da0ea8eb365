#include "study/audit/given/answer_table.h"

#include "corpus/cell.h"
#include "corpus/suggest.h"
#include "study/audit/given/answer_match.h"

void answer_table_free(answer_table *self) {
    if (!self)
        return;
    table_copy_free(self->own_cells);
    free(self->columns);
    free(self->row_of);
    g_free(self->matched_by);
    free(self);
}

char *answer_table_columns(const answer_table *self) {
    if (self->count == 0 || !self->cells->has_header)
        return NULL;
    GString *names = g_string_new(NULL);
    for (size_t i = 0; i < self->count; i++)
        g_string_append_printf(names, "%s%s", i ? "," : "", self->cells->names[self->columns[i]]);
    return g_string_free(names, FALSE);
}

/* The label in a name such as "joy", "pred_joy" or "joy (model)"; the longest if there are two. */
static int label_in_name(const answer_reader *reader, const char *name) {
    enum { LONGEST = 200 };
    static const char BREAKS[] = "_-.: ()/";
    const size_t size = MIN(strlen(name), LONGEST);
    for (size_t length = size; length > 0; length--) {
        for (size_t start = 0; start + length <= size; start++) {
            if ((start > 0 && !strchr(BREAKS, name[start - 1])) ||
                !strchr(BREAKS, name[start + length]))
                continue;
            g_autofree char *part = g_strndup(name + start, length);
            const int label = answer_label(reader, part);
            if (label >= 0)
                return label;
        }
    }
    return -1;
}

/* Keeps, in the labels' order, the columns that are named after them, if each has exactly one. */
static bool order_by_names(answer_table *self, const answer_reader *reader, size_t labels) {
    g_autofree size_t *column_of = g_new(size_t, labels);
    g_autofree size_t *matches = g_new0(size_t, labels);
    for (size_t i = 0; i < self->count; i++) {
        const int label = label_in_name(reader, self->cells->names[self->columns[i]]);
        if (label >= 0) {
            column_of[label] = self->columns[i];
            matches[label]++;
        }
    }
    for (size_t label = 0; label < labels; label++)
        if (matches[label] != 1)
            return false;
    memcpy(self->columns, column_of, labels * sizeof *column_of);
    self->count = labels;
    return true;
}

/* Without the labels' names, only the order of the corpus's own label columns can be meant. */
static emo_status line_up(answer_table *self, const corpus *data, const answer_reader *reader,
                          emo_error *error) {
    const label_set *labels = &data->labels;
    if (self->count == 1)
        return EMO_OK;
    g_autofree char *names = g_strjoinv(",", labels->names);
    bool in_order = self->count == labels->count && g_str_equal(names, data->columns.label);
    if (self->count == labels->count && order_by_names(self, reader, labels->count))
        return EMO_OK;
    for (size_t i = 0; in_order && i < self->count; i++) {
        const int label = label_in_name(reader, self->cells->names[self->columns[i]]);
        in_order = label < 0 || (size_t)label == i;
    }
    if (in_order)
        return EMO_OK;
    g_autofree char *list = suggest_list((const char *const *)labels->names, labels->count);
    return FAIL(error, EMO_BAD_INPUT,
                "cannot match %zu columns of predictions to the %zu labels. Give one column with "
                "the whole answer, or one for each label with that label in its name: %s",
                self->count, labels->count, list);
}

static emo_status open_columns(answer_table *self, const corpus *data, const settings *options,
                               emo_error *error) {
    if (options->answer)
        return FAIL(error, EMO_BAD_INPUT,
                    "--answer names a column of a file of predictions, but --predictions %s is a "
                    "column of the data; leave out --answer",
                    options->reading.predictions);
    self->cells = data->copy;
    self->count = data->prediction_count;
    TRY_ALLOC(self->columns, self->count, error);
    memcpy(self->columns, data->prediction_columns, self->count * sizeof *self->columns);
    for (size_t row = 0; row < data->rows; row++)
        self->row_of[row] = data->row_numbers[row] - 1;
    return EMO_OK;
}

/* A table of one column is read as lines, since a blank line there is an empty answer. */
static emo_status read_file(const char *path, const settings *options, const progress *listener,
                            table_copy **out, emo_error *error) {
    data_options reading = {.predictions = options->answer,
                            .header = options->answer ? "yes" : NULL};
    AUTO(table) source = NULL;
    TRY(table_open(path, &reading, false, listener, &source, error));
    if (source->names->len == 1 &&
        (source->format == &csv_format || source->format == &tsv_format) &&
        !g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_clear_pointer(&source, table_free);
        TRY(table_open(path, &(data_options){.format = "lines"}, false, listener, &source, error));
    }
    return table_copy_read(source, out, error);
}

static emo_status take_named(answer_table *self, const char *names, emo_error *error) {
    const table_copy *file = self->cells;
    g_auto(GStrv) parts = g_strsplit(names, ",", (int)file->width);
    for (char **name = parts; *name; name++) {
        guint64 number = (guint64)label_find(file->names, file->width, *name) + 1;
        if (number == 0 && !g_ascii_string_to_unsigned(*name, 10, 1, file->width, &number, NULL)) {
            g_autofree char *advice = suggest(*name, (const char *const *)file->names, file->width);
            return FAIL(error, EMO_BAD_INPUT, "--answer: there is no column \"%s\"; %s", *name,
                        advice);
        }
        self->columns[self->count++] = number - 1;
    }
    return EMO_OK;
}

typedef enum column_kind {
    NAMED_AS_ANSWER,
    NEW_TO_THE_DATA,
    NAMED_AS_LABEL,
    NO_ANSWER
} column_kind;

/* A column that the data has too may be a copy of the true labels, so it comes last. */
static column_kind kind_of(const corpus *data, const char *name, bool headed) {
    static const char *const ANSWERS[] = {
        "prediction",      "predictions", "predicted", "pred",   "preds",
        "predicted_label", "pred_label",  "y_pred",    "answer", "response",
        "output",          "completion",  NULL};
    static const char *const OTHERS[] = {"row",        "id",          "index", "text", "score",
                                         "confidence", "probability", "prob",  NULL};
    if (cell_among(name, OTHERS) || (headed && !*name) || g_str_equal(name, data->columns.text))
        return NO_ANSWER;
    if (!headed || label_find(data->copy->names, data->copy->width, name) < 0)
        return cell_among(name, ANSWERS) ? NAMED_AS_ANSWER : NEW_TO_THE_DATA;
    return g_ascii_strcasecmp(name, data->columns.label) == 0 ||
                   label_find(data->labels.names, data->labels.count, name) >= 0
               ? NAMED_AS_LABEL
               : NO_ANSWER;
}

static emo_status choose_columns(answer_table *self, const corpus *data,
                                 const answer_reader *reader, emo_error *error) {
    const table_copy *file = self->cells;
    for (column_kind kind = NAMED_AS_ANSWER; kind < NO_ANSWER && self->count == 0; kind++)
        for (size_t c = 0; c < file->width; c++)
            if (file->width == 1 || kind_of(data, file->names[c], file->has_header) == kind)
                self->columns[self->count++] = c;
    const size_t labels = data->labels.count;
    if (self->count == 1 ||
        (!file->has_header && data->labels.task != TASK_SINGLE && self->count == labels) ||
        (self->count >= labels && order_by_names(self, reader, labels)))
        return EMO_OK;
    g_autofree char *list = suggest_list((const char *const *)file->names, file->width);
    return FAIL(
        error, EMO_BAD_INPUT, "cannot tell which column holds the answers; pass --answer with %s%s",
        file->has_header ? "one or more of: " : "a column's number", file->has_header ? list : "");
}

static bool is_from_predict(const table_copy *file) {
    const char *const *names = (const char *const *)file->names;
    return table_copy_is_json(file) && g_strv_contains(names, "row") &&
           g_strv_contains(names, "scores");
}

static emo_status open_file(answer_table *self, const corpus *data, const settings *options,
                            const answer_reader *reader, const progress *listener,
                            emo_error *error) {
    TRY(read_file(options->reading.predictions, options, listener, &self->own_cells, error));
    self->cells = self->own_cells;
    TRY_ALLOC(self->columns, self->cells->width, error);
    if (options->answer && self->cells->width > 1)
        TRY(take_named(self, options->answer, error));
    else if (!is_from_predict(self->cells))
        TRY(choose_columns(self, data, reader, error));
    return answer_match_rows(self, data, reader, error);
}

emo_status answer_table_open(const corpus *data, const settings *options,
                             const answer_reader *reader, const progress *listener,
                             answer_table **out, emo_error *error) {
    AUTO(answer_table) self = NULL;
    TRY_ALLOC(self, 1, error);
    TRY_ALLOC(self->row_of, data->rows, error);
    if (data->prediction_count) {
        TRY(open_columns(self, data, options, error));
    } else {
        const emo_status status = open_file(self, data, options, reader, listener, error);
        if (status != EMO_OK)
            return table_blame(NULL, options->reading.predictions, status, error);
    }
    if (self->count)
        TRY(line_up(self, data, reader, error));
    *out = TAKE(self);
    return EMO_OK;
}
