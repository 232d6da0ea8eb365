#include "study/repair/repair.h"

#include "corpus/cell.h"
#include "store/sheet.h"

emo_status repair_open(const settings *options, const progress *listener, repair *self,
                       emo_error *error) {
    *self = (repair){.options = options, .listener = listener};
    data_options reading = options->reading;
    reading.copied = true;
    TRY(topics_check_options(options, error));
    return corpus_read(options->data, &reading, CORPUS_LABELS, listener, &self->data, error);
}

void repair_clear(repair *self) {
    corpus_free(self->data);
    topic_set_free(self->set);
    free(self->row_topics);
}

static emo_status spare(const char *input, const char *path, emo_error *error) {
    if (input && file_same(input, path))
        return FAIL(error, EMO_BAD_INPUT,
                    "writing %s would replace %s, which is read: choose another -o", path, input);
    return EMO_OK;
}

emo_status repair_spare_inputs(const repair *self, const char *path, emo_error *error) {
    const settings *options = self->options;
    char *const *files = self->data->copy->paths;
    const char *const others[] = {
        files[0] ? NULL : "/dev/stdin", options->reading.scheme, options->embeddings,
        options->topic_edits,           options->stop_words,     options->emotion_words};
    for (; *files; files++)
        TRY(spare(*files, path, error));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i] && g_file_test(others[i], G_FILE_TEST_IS_REGULAR))
            TRY(spare(others[i], path, error));
    return EMO_OK;
}

/* Only their words would need embeddings, and nothing here shows those. */
static emo_status take_given_topics(const corpus *data, topic_set **out, emo_error *error) {
    AUTO(topic_set) set = NULL;
    TRY_ALLOC(set, 1, error);
    TRY_ALLOC(set->topics, data->topics.count, error);
    TRY_ALLOC(set->row_topics, data->rows, error);
    for (; set->count < data->topics.count; set->count++)
        set->topics[set->count].name = g_strdup(data->topics.names[set->count]);
    for (size_t row = 0; row < data->rows; row++) {
        const int32_t id = set->row_topics[row] = data->topics.ids[row];
        ++*(id == OUTLIER ? &set->outliers : &set->topics[id].size);
    }
    *out = TAKE(set);
    return EMO_OK;
}

emo_status repair_find_topics(repair *self, emo_error *error) {
    const corpus *data = self->data;
    const topic_request request = {.options = self->options, .data = data};
    TRY(data->topics.ids ? take_given_topics(data, &self->set, error)
                         : topics_of_corpus(&request, self->listener, &self->set, error));
    TRY_ALLOC(self->row_topics, data->rows, error);
    size_t feelings = 0;
    for (size_t id = 0; id < self->set->count; id++)
        feelings += self->set->topics[id].names_feelings;
    if (feelings)
        progress_note(self->listener,
                      "Topics whose words name feelings (%zu of %zu) may be labels in disguise, "
                      "and do not count as topics",
                      feelings, self->set->count);
    for (size_t row = 0; row < data->rows; row++) {
        const int32_t id = self->set->row_topics[row];
        self->row_topics[row] =
            id != OUTLIER && self->set->topics[id].names_feelings ? OUTLIER : id;
    }
    return EMO_OK;
}

void repair_caveat(json_t *result, json_t *sentence) {
    json_array_append_new(json_object_get(result, "caveats"), sentence);
}

void repair_print_caveats(const json_t *result, GString *summary) {
    const json_t *caveats = json_object_get(result, "caveats");
    for (size_t i = 0; i < json_array_size(caveats); i++)
        g_string_append_printf(summary, "%sNote: %s\n", i ? "" : "\n",
                               json_string_value(json_array_get(caveats, i)));
}

static size_t count_formulas(const table_copy *copy) {
    size_t count = 0;
    for (size_t row = 0; row < copy->rows; row++) {
        copied_row own = table_copy_row(copy, row);
        double number;
        for (; own.count > 0; own.count--, own.cells += strlen(own.cells) + 1)
            count += sheet_reads_as_formula(own.cells) && !cell_number(own.cells, &number);
    }
    return count;
}

static void describe_topics(const repair *self, json_t *result) {
    const topic_set *set = self->set;
    json_object_update_new(result, topic_set_origin_json(set));
    json_object_update_new(result, json_pack("{sI so}", "outliers", (json_int_t)set->outliers,
                                             "topics", topic_set_json(set)));
    if (set->discovered && !set->saved[0])
        repair_caveat(result,
                      json_string("The topics were found for this run, and texts can cluster by "
                                  "their label. Read them, or check them with `emotopic audit`."));
}

void repair_describe(const repair *self, const char *format, json_t *result) {
    const corpus *data = self->data;
    const size_t formulas = g_str_has_suffix(format, "sv") ? count_formulas(data->copy) : 0;
    json_object_update_new(result,
                           json_pack("{si ss si ss sI sI ss sI s[]}", "format", REPAIR_FORMAT,
                                     "version", EMO_VERSION, "seed", self->options->seed, "task",
                                     task_name(data->labels.task), "rows", (json_int_t)data->rows,
                                     "dropped", (json_int_t)data->dropped_count, "file_format",
                                     format, "formula_cells", (json_int_t)formulas, "caveats"));
    if (self->set)
        describe_topics(self, result);
    if (formulas)
        repair_caveat(
            result,
            json_sprintf(
                "Some cells (%zu) start with =, +, - or @. They are data and were kept as they "
                "are, but a spreadsheet would run them as formulas: for one, write xlsx.",
                formulas));
    if (data->copy->format == COPY_OTHER)
        repair_caveat(result,
                      json_sprintf("The rows were written as an ordinary table with a header. Read "
                                   "it without --corpus, with --text %s --label %s%s%s.",
                                   data->columns.text, data->columns.label,
                                   data->columns.group ? " --group " : "",
                                   data->columns.group ? data->columns.group : ""));
}
