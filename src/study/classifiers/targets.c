#include "study/classifiers/targets.h"

#include <string.h>

#include "base/arrays.h"
#include "corpus/suggest.h"
#include "store/json_value.h"

enum { FEWEST_VALIDATION_ROWS = 5, LABELS_LISTED = 30 };

int corpus_label_sets(const corpus *data, const label_set *sets[MAX_LABEL_SETS]) {
    int count = 0;
    if (data->labels.count)
        sets[count++] = &data->labels;
    if (data->appraisals.count)
        sets[count++] = &data->appraisals;
    return count;
}

json_t *corpus_columns_json(const corpus *data) {
    return json_pack("{s:s?, s:s?, s:s?, s:s?, s:s*, s:s*}", "text", data->columns.text, "label",
                     data->columns.label, "label_type",
                     data->labels.count ? task_name(data->labels.task) : NULL, "appraisal",
                     data->columns.appraisal, "scheme", data->scheme, "threshold", data->threshold);
}

json_t *label_names_json(const label_set *set) {
    return json_strings(set->names, set->count);
}

data_options options_like(const data_options *given, const json_t *columns) {
    data_options options = *given;
    if (!given->corpus) {
        options.trained_text = json_text_or(columns, "text", NULL);
        options.trained_label = given->appraisal ? NULL : json_text_or(columns, "label", NULL);
    }
    return options;
}

emo_status corpus_read_like(const char *path, const data_options *given, const json_t *columns,
                            const progress *listener, corpus **out, emo_error *error) {
    const char *label = json_text_or(columns, "label", NULL);
    const data_options plain = options_like(given, columns);
    data_options mapped = plain;
    if (!given->scheme && !given->threshold) {
        mapped.scheme = json_text_or(columns, "scheme", NULL);
        mapped.threshold = json_text_or(columns, "threshold", NULL);
    }
    const bool maps = mapped.scheme || mapped.threshold;
    data_options alike = mapped;
    if (!given->text)
        alike.text = json_text_or(columns, "text", NULL);
    if (!given->label && !given->appraisal) {
        alike.label = label;
        alike.appraisal = json_text_or(columns, "appraisal", NULL);
    }
    if (!given->label_type && !maps && g_strcmp0(alike.label, label) == 0)
        alike.label_type = json_text_or(columns, "label_type", NULL);
    /* A pipe cannot be read twice, and a known corpus says its own columns. */
    if (given->corpus || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return corpus_read(path, &mapped, CORPUS_LABELS, listener, out, error);
    if (columns) {
        const emo_status status = corpus_read(path, &alike, CORPUS_LABELS, listener, out, error);
        if (status != EMO_BAD_INPUT)
            return status;
    }
    return corpus_read(path, &plain, CORPUS_LABELS, listener, out, error);
}

emo_status corpus_fit_job(const corpus *data, const settings *options, bool appraisals,
                          classifier_info *info, fit_job *job, emo_error *error) {
    const label_set *sets[MAX_LABEL_SETS];
    const int available = corpus_label_sets(data, sets);
    info->target_count = appraisals ? available : MIN(available, 1);
    *job = (fit_job){.data = {.input_of = data->text_ids,
                              .target_count = info->target_count,
                              .topics = data->topics.ids},
                     .rows = data->rows,
                     .topics = (int)data->topics.count,
                     .lambda = (float)options->lambda,
                     .ramp_lambda = options->ramp_lambda,
                     .seed = (uint64_t)options->seed};
    for (int t = 0; t < info->target_count; t++) {
        const label_set *set = sets[t];
        const char *name = set == &data->labels ? "label" : "appraisal";
        if (!rows_differ(set->values, data->rows, set->count))
            return FAIL(error, EMO_BAD_INPUT,
                        "%s: every row has the same %s, so there is nothing to learn; a classifier "
                        "needs at least two different ones. Check --%s",
                        data->path, name, name);
        info->targets[t] = (target_info){name, set->task, (int)set->count, set->names, NULL, 1};
        job->data.targets[t] = (target){set->task, (int)set->count, set->values, 1, NULL};
    }
    if (data->topics.ids && data->topics.count < 2)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: the adversary needs at least two topics in the column \"%s\"; check "
                    "--topic, or leave it out",
                    data->path, data->columns.topic);
    return EMO_OK;
}

emo_status hold_out_validation(const corpus *data, int32_t *rows, size_t count, double share,
                               rng draws, train_data *split, emo_error *error) {
    size_t kept = count;
    if ((double)count * share >= FEWEST_VALIDATION_ROWS) {
        AUTO_FREE int32_t *held = NULL;
        TRY_ALLOC(held, count, error);
        const emo_status status =
            split_hold_out(&(split_rows){data, rows, count, NULL}, share, draws, held, error);
        if (status != EMO_OK) {
            error_prefix(error,
                         "setting validation rows aside (--validation-share 0 does without)");
            return status;
        }
        kept = 0;
        for (size_t i = 0, moved = 0; i < count; i++) {
            if (held[i])
                held[moved++] = rows[i]; /* `moved` never passes `i` */
            else
                rows[kept++] = rows[i];
        }
        memcpy(rows + kept, held, (count - kept) * sizeof *rows);
    }
    split->train_rows = rows;
    split->train_count = kept;
    split->validation_rows = rows + kept;
    split->validation_count = count - kept;
    return EMO_OK;
}

/* A hub model whose author named no labels has LABEL_0, LABEL_1 for the data's 0, 1. */
static int find_label(const target_info *meaning, const char *name) {
    g_autofree char *numbered = g_strconcat("LABEL_", name, NULL);
    const int found = label_find(meaning->labels, (size_t)meaning->count, name);
    return found >= 0 ? found : label_find(meaning->labels, (size_t)meaning->count, numbered);
}

size_t labels_in_common(const label_set *set, const target_info *meaning) {
    size_t common = 0;
    for (size_t label = 0; label < set->count; label++)
        common += find_label(meaning, set->names[label]) >= 0;
    return common;
}

static char *list_labels(const target_info *meaning) {
    GString *list = g_string_new(NULL);
    for (int label = 0; label < MIN(meaning->count, LABELS_LISTED); label++)
        g_string_append_printf(list, "%s%s", label ? ", " : "", meaning->labels[label]);
    if (meaning->count > LABELS_LISTED)
        g_string_append_printf(list, " and %d more", meaning->count - LABELS_LISTED);
    return g_string_free(list, FALSE);
}

static emo_status check_names(const corpus *data, const label_set *set, const target_info *meaning,
                              const char *owner, emo_error *error) {
    g_autofree char *known = list_labels(meaning);
    if ((set->task == TASK_RATING) != (meaning->task == TASK_RATING))
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: its labels are of the type \"%s\" but %s has \"%s\" (%s); check --label "
                    "and --label-type",
                    data->path, task_name(set->task), owner, task_name(meaning->task), known);
    for (size_t label = 0; label < set->count; label++) {
        if (find_label(meaning, set->names[label]) >= 0)
            continue;
        g_autofree char *advice = suggest(set->names[label], (const char *const *)meaning->labels,
                                          (size_t)meaning->count);
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: %s has no label \"%s\"; %s. Rename it, drop its rows or check --label",
                    data->path, owner, set->names[label], advice);
    }
    /* A label that no cell names is absent from every row; one without a column is unknown. */
    g_autofree char *names = g_strjoinv(",", set->names);
    const char *columns = set == &data->labels ? data->columns.label : data->columns.appraisal;
    if (g_str_equal(names, columns) && set->count < (size_t)meaning->count)
        return FAIL(error, EMO_BAD_INPUT, "%s: it needs a column for each label of %s: %s",
                    data->path, owner, known);
    return EMO_OK;
}

emo_status labels_align(const corpus *data, const label_set *set, const target_info *meaning,
                        const char *owner, float *values, emo_error *error) {
    TRY(check_names(data, set, meaning, owner, error));
    memset(values, 0, data->rows * meaning->count * sizeof *values);
    for (size_t label = 0; label < set->count; label++) {
        const int place = find_label(meaning, set->names[label]);
        for (size_t row = 0; row < data->rows; row++)
            if (set->values[row * set->count + label] != 0)
                values[row * meaning->count + place] = set->values[row * set->count + label];
    }
    for (size_t row = 0; meaning->task == TASK_SINGLE && row < data->rows; row++) {
        int given = 0;
        for (int label = 0; label < meaning->count; label++)
            given += values[row * meaning->count + label] != 0;
        if (given != 1)
            return FAIL(error, EMO_BAD_INPUT,
                        "%s, row %d: it has %d labels, but %s has exactly one for each text",
                        data->path, data->row_numbers[row], given, owner);
    }
    return EMO_OK;
}

emo_status rows_gather(const float *table, int width, const int32_t *rows, size_t count,
                       float **out, emo_error *error) {
    TRY_ALLOC(*out, count * width, error);
    for (size_t i = 0; i < count; i++)
        memcpy(*out + i * width, table + (size_t)rows[i] * width, width * sizeof *table);
    return EMO_OK;
}
