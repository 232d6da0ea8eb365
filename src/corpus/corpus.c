#include "corpus/corpus.h"

#include "corpus/canonical.h"
#include "corpus/cell.h"
#include "corpus/labels.h"
#include "corpus/rows.h"
#include "corpus/scheme.h"

/* A file on its way to a corpus. */
typedef struct draft {
    table *source;
    scheme *rules;
    column_plan plan;
    row_store rows;
    label_form forms[ROLES];
} draft;

static void draft_clear(draft *work) {
    table_free(work->source);
    scheme_free(work->rules);
    column_plan_clear(&work->plan);
    row_store_clear(&work->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(draft, draft_clear)

static int compare_dropped(const void *left, const void *right) {
    const dropped_row *a = left, *b = right;
    return (a->line > b->line) - (a->line < b->line);
}

/* A spreadsheet's closing row of sums would pass for a text with extreme ratings. */
static bool ends_with_totals(const draft *work) {
    static const char *const words[] = {"total", "totals", "sum", "mean", "average", NULL};
    if (work->rows.count == 0 || work->forms[ROLE_LABEL] != FORM_RATINGS)
        return false;
    const hashed_text *texts = work->rows.texts.data;
    return cell_among(texts[work->rows.count - 1].text, words);
}

static emo_status find_left_out(draft *work, const char **reasons, emo_error *error) {
    const grid *cells = &work->rows.cells[ROLE_LABEL];
    AUTO_FREE bool *left_out = NULL;
    TRY_ALLOC(left_out, cells->values->len, error);
    for (size_t id = 0; id < cells->values->len; id++)
        left_out[id] = scheme_leaves_out(work->rules, grid_value_at(cells, id)->cell);
    for (size_t r = 0; r < work->rows.count; r++)
        if (!reasons[r] && left_out[*grid_row(cells, r)])
            reasons[r] = "left out by the scheme";
    return EMO_OK;
}

static const char *reason_for_lack(const known_corpus *known, int role) {
    if (known && known->bare && known->bare->between_annotators)
        return "the annotators differ";
    return role == ROLE_LABEL ? "no label" : "no appraisal";
}

/* Whether an empty cell is a missing label depends on the form, so this waits for all rows. */
static emo_status drop_incomplete(draft *work, const char *type, emo_error *error) {
    AUTO_FREE const char **reasons = NULL;
    TRY_ALLOC_DENSE(reasons, work->rows.count, error);
    for (int role = ROLE_APPRAISAL; role >= ROLE_LABEL; role--) {
        const grid *cells = &work->rows.cells[role];
        if (cells->columns->count == 0)
            continue;
        const form_hints hints = {.type = role == ROLE_LABEL ? type : NULL,
                                  .per_column = role == ROLE_APPRAISAL,
                                  .decimal_comma = work->source->style.separator == ';'};
        TRY(label_form_find(cells, hints, &work->forms[role], error));
        for (size_t r = 0; r < work->rows.count; r++)
            if (!labels_complete(cells, work->forms[role], r))
                reasons[r] = reason_for_lack(work->source->known, role);
    }
    if (work->plan.of[ROLE_LABEL].count > 0 && work->forms[ROLE_LABEL] == FORM_NAME)
        TRY(find_left_out(work, reasons, error));
    if (ends_with_totals(work))
        reasons[work->rows.count - 1] = "a row of totals";
    return rows_drop(&work->rows, reasons, error);
}

static void locate_dropped(const table *source, corpus *data) {
    data->file_names = g_new0(char *, source->files->len + 1);
    for (size_t i = 0; i < source->files->len; i++)
        data->file_names[i] = g_strdup(table_file_at(source, i)->name);
    for (dropped_row *row = data->dropped; row < data->dropped + data->dropped_count; row++)
        row->file = data->file_names[table_locate(source, &row->line) - table_file_at(source, 0)];
}

char *dropped_row_place(const dropped_row *row) {
    return row->file ? g_strdup_printf("%s, line %zu", row->file, row->line)
                     : g_strdup_printf("line %zu", row->line);
}

static void describe(draft *work, corpus *data) {
    char **names[ROLES] = {
        &data->columns.text,  &data->columns.label, &data->columns.appraisal,  &data->columns.topic,
        &data->columns.group, &data->columns.gold,  &data->columns.predictions};
    for (int role = 0; role < ROLES; role++)
        if (work->plan.of[role].count > 0)
            *names[role] = g_strjoinv(",", work->plan.of[role].names);
    const column_list *answers = &work->plan.of[ROLE_PREDICTION];
    data->text_column = work->plan.of[ROLE_TEXT].indices[0];
    data->prediction_count = answers->count;
    data->prediction_columns = g_memdup2(answers->indices, answers->count * sizeof(size_t));
    data->format = work->source->description;
    data->dropped_count = work->rows.dropped.size / sizeof *data->dropped;
    data->dropped = TAKE(work->rows.dropped.data);
    if (!data->dropped)
        return;
    qsort(data->dropped, data->dropped_count, sizeof *data->dropped, compare_dropped);
    locate_dropped(work->source, data);
}

static emo_status finish(draft *work, corpus *data, emo_error *error) {
    describe(work, data);
    if (work->rows.count == 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "none of its %zu rows can be used (line %zu: %s); check --text and --label",
                    data->dropped_count, data->dropped[0].line, data->dropped[0].reason);
    data->rows = work->rows.count;
    text_pool_take(&data->pool, &work->rows.pool);
    data->row_numbers = TAKE(work->rows.numbers.data);
    const grid *cells = work->rows.cells;
    if (data->columns.label)
        TRY(labels_build(&cells[ROLE_LABEL], work->forms[ROLE_LABEL], &data->labels, error));
    if (data->columns.appraisal)
        TRY(labels_build(&cells[ROLE_APPRAISAL], work->forms[ROLE_APPRAISAL], &data->appraisals,
                         error));
    if (data->columns.topic)
        TRY(categories_build(&cells[ROLE_TOPIC], "-1", &data->topics, error));
    if (data->columns.gold)
        TRY(categories_build(&cells[ROLE_GOLD], NULL, &data->gold, error));
    if (data->columns.group)
        TRY(categories_build(&cells[ROLE_GROUP], NULL, &data->groups, error));
    TRY(scheme_apply(work->rules, work->source->listener, data, error));
    return canonical_arrange(data, work->rows.texts.data, error);
}

static void note_dropped(const corpus *data, const progress *listener) {
    const size_t listed = data->dropped_count > 0 && data->dropped->file ? 2 : 5;
    g_autoptr(GString) list = g_string_new("");
    for (size_t i = 0; i < MIN(data->dropped_count, listed); i++) {
        g_autofree char *place = dropped_row_place(&data->dropped[i]);
        g_string_append_printf(list, "%s%s (%s)", i ? ", " : "", place, data->dropped[i].reason);
    }
    if (data->dropped_count > 0)
        progress_note(listener, "Dropped %zu of %zu rows: %s%s", data->dropped_count,
                      data->dropped_count + data->rows, list->str,
                      data->dropped_count > listed ? " and more; inspect lists them all" : "");
}

/* The two readings of a label column that a user may not expect. */
static void note_form(const corpus *data, label_form form, const progress *listener) {
    const label_set *labels = &data->labels;
    double number;
    if (form_is_list(form))
        progress_note(listener,
                      "The labels are read as lists, and an empty one means that none applies; "
                      "--label-type single takes each cell as one label");
    /* Numbers sort first, so the last name tells whether all are numbers. */
    else if (form == FORM_NAME && labels->count > 2 &&
             cell_number(labels->names[labels->count - 1], &number))
        progress_note(
            listener,
            "The labels are read as %zu classes; --label-type rating takes them as ratings",
            labels->count);
}

/* The kind of label, where the flags or a known corpus tell it; or NULL. */
static const char *label_type(const draft *work, const data_options *options) {
    const known_corpus *known = work->source->known;
    if (options->label_type)
        return options->label_type;
    if (known && !options->label)
        return known->label_type;
    return options->threshold && work->plan.of[ROLE_APPRAISAL].count == 0 ? "rating" : NULL;
}

static emo_status read_into(draft *work, const char *path, const data_options *options,
                            corpus_need need, const progress *listener, corpus *data,
                            emo_error *error) {
    const bool labelled = need == CORPUS_LABELS;
    const bool has_columns =
        labelled || options->label || options->topic || options->group || options->gold;
    TRY(table_open(path, options, has_columns, listener, &work->source, error));
    if (options->copied || options->predictions)
        data->copy = table_copy_new(work->source);
    TRY(scheme_open(options, work->source->known, &work->rules, error));
    TRY(columns_plan(work->source, options, labelled, listener, &work->plan, error));
    TRY(rows_read(work->source, &work->plan, data->copy, &work->rows, error));
    TRY(drop_incomplete(work, label_type(work, options), error));
    return finish(work, data, error);
}

emo_status corpus_read(const char *path, const data_options *options, corpus_need need,
                       const progress *listener, corpus **out, emo_error *error) {
    AUTO(corpus) data = NULL;
    TRY_ALLOC(data, 1, error);
    data->path = g_utf8_make_valid(path, -1);
    data->scheme = g_strdup(options->scheme);
    data->threshold = g_strdup(options->threshold);
    g_auto(draft) work = {0};
    const emo_status status = read_into(&work, path, options, need, listener, data, error);
    if (status != EMO_OK)
        return table_blame(work.source, data->path, status, error);
    if (!label_type(&work, options))
        note_form(data, work.forms[ROLE_LABEL], listener);
    note_dropped(data, listener);
    *out = TAKE(data);
    return EMO_OK;
}

const char *corpus_recognise(const char *path, const data_options *options) {
    AUTO(table) source = NULL;
    emo_error ignored;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        table_open(path, options, true, NULL, &source, &ignored) != EMO_OK)
        return NULL;
    const known_corpus *known = known_corpus_recognise(source->names);
    return known ? known->name : NULL;
}

static void label_set_clear(label_set *labels) {
    g_strfreev(labels->names);
    free(labels->values);
    free(labels->votes);
    free(labels->classes);
}

static void category_set_clear(category_set *set) {
    g_strfreev(set->names);
    free(set->ids);
}

void corpus_free(corpus *data) {
    if (!data)
        return;
    g_free(data->path);
    g_free(data->columns.text);
    g_free(data->columns.label);
    g_free(data->columns.appraisal);
    g_free(data->columns.topic);
    g_free(data->columns.group);
    g_free(data->columns.gold);
    g_free(data->columns.predictions);
    g_free(data->prediction_columns);
    table_copy_free(data->copy);
    free(data->row_numbers);
    free(data->order);
    free(data->texts);
    free(data->text_ids);
    label_set_clear(&data->labels);
    label_set_clear(&data->appraisals);
    category_set_clear(&data->topics);
    category_set_clear(&data->groups);
    category_set_clear(&data->gold);
    free(data->units);
    free(data->dropped);
    g_free(data->scheme);
    g_free(data->threshold);
    text_pool_clear(&data->pool);
    g_strfreev(data->file_names);
    free(data);
}
