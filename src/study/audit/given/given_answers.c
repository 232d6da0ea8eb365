#include "study/audit/given/given_answers.h"

#include "corpus/canonical.h"
#include "corpus/suggest.h"
#include "study/audit/given/answer_table.h"
#include "study/audit/given/answer_tally.h"
#include "study/classifiers/answers.h"
#include "study/classifiers/seen_texts.h"
#include "study/manifest.h"
#include "study/tasks/task_model.h"

/* A model that has learnt a tenth of the rows by heart hides about that share of its reliance. */
#define MOST_SEEN_SHARE 0.1

emo_status given_answers_check_options(const settings *options, emo_error *error) {
    const char *predictions = options->reading.predictions;
    if (options->model && predictions)
        return FAIL(error, EMO_BAD_INPUT, "pass --model or --predictions, not both");
    if (options->answer && !predictions)
        return FAIL(error, EMO_BAD_INPUT,
                    "--answer names a column of --predictions FILE; pass that");
    if (!answers_are_given(options))
        return options->rename_answers
                   ? FAIL(error, EMO_BAD_INPUT, "--rename-answers needs --predictions or --model")
                   : EMO_OK;
    if (g_strcmp0(predictions, "-") == 0 && g_strcmp0(options->data, "-") == 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "only one of DATA and --predictions can be standard input");
    const char *training = options->classifier     ? "--classifier"
                           : options->recipe       ? "--recipe"
                           : options->lambda_sweep ? "--lambda-sweep"
                           : options->epochs       ? "--epochs"
                           : options->folds        ? "--folds"
                                                   : NULL;
    if (training)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s trains nothing, so %s does not apply: leave out one or the other",
                    options->model ? "--model" : "--predictions", training);
    return EMO_OK;
}

typedef struct answer_job {
    const settings *options;
    const corpus *data;
    const progress *listener;
    answer_reader *reader;
    answer_tally *tally;
    given_answers *answers;
} answer_job;

static float *values_of(const answer_job *job, size_t row) {
    return job->answers->values + row * job->data->labels.count;
}

static void settle(const answer_job *job, size_t row, answer_state state, const char *written) {
    job->answers->states[row] = state;
    if (!answer_is_usable(state))
        memset(values_of(job, row), 0, job->data->labels.count * sizeof(float));
    answer_tally_add(job->tally, state, written, (size_t)job->data->row_numbers[row]);
}

/* A record is listed by its label, or its scores would make each one a kind of its own. */
static void read_record(const answer_job *job, size_t row, const json_t *answer) {
    const answer_state state = answer_read_record(job->reader, answer, values_of(job, row));
    settle(job, row, state, json_text_or(answer, "label", ""));
}

static void read_row(const answer_job *job, const answer_table *source, size_t row,
                     const char **cells, const char **picked) {
    if (source->row_of[row] < 0) {
        settle(job, row, ANSWER_MISSING, "");
        return;
    }
    if (source->count == 0) {
        const copied_row line = table_copy_row(source->cells, (size_t)source->row_of[row]);
        json_auto_t *answer = json_loads(line.source, 0, NULL);
        read_record(job, row, answer);
        return;
    }
    table_copy_cells(source->cells, (size_t)source->row_of[row], cells);
    for (size_t i = 0; i < source->count; i++)
        picked[i] = cells[source->columns[i]];
    const answer_state state = source->count == 1
                                   ? answer_read_text(job->reader, picked[0], values_of(job, row))
                                   : answer_read_cells(job->reader, picked, values_of(job, row));
    g_autofree char *written = answer_is_usable(state) ? NULL : g_strjoinv(", ", (char **)picked);
    settle(job, row, state, written);
}

static json_t *describe_table(const answer_job *job, const answer_table *source) {
    g_autofree char *columns = answer_table_columns(source);
    const char *path = job->options->reading.predictions;
    g_autofree char *name = !source->matched_by      ? g_strdup(job->data->columns.predictions)
                            : g_str_equal(path, "-") ? g_strdup("standard input")
                                                     : g_filename_display_basename(path);
    json_object_update_new(job->answers->account,
                           json_pack("{ss ss ss? ss? sI}", "source",
                                     source->matched_by ? "file" : "column", "name", name,
                                     "columns", columns, "matched_by", source->matched_by,
                                     "unmatched", (json_int_t)source->unmatched));
    if (source->matched_by)
        progress_note(job->listener, "Taking the answers from %s%s%s, matched to the rows by %s",
                      name, columns ? ", column " : "", columns ? columns : "", source->matched_by);
    if (source->unmatched)
        json_array_append_new(job->answers->caveats,
                              json_sprintf("%zu of the answers in %s belong to no row of the data, "
                                           "or repeat one.",
                                           source->unmatched, name));
    return json_pack("{ss so}", "kind", "predictions", "description",
                     json_sprintf("the one whose answers are in %s%s",
                                  source->matched_by  ? ""
                                  : source->count > 1 ? "the columns "
                                                      : "the column ",
                                  name));
}

static emo_status read_predictions(const answer_job *job, emo_error *error) {
    AUTO(answer_table) source = NULL;
    TRY(answer_table_open(job->data, job->options, job->reader, job->listener, &source, error));
    g_autofree const char **cells = g_new(const char *, source->cells->width);
    g_autofree const char **picked = g_new0(const char *, source->count + 1);
    for (size_t row = 0; row < job->data->rows; row++)
        read_row(job, source, row, cells, picked);
    job->answers->classifier = describe_table(job, source);
    return EMO_OK;
}

/* Before the model runs. A classifier of stars may answer a rating, whatever its labels' names. */
static emo_status check_model(const answer_job *job, const task_model *saved, emo_error *error) {
    const label_set *labels = &job->data->labels;
    const classifier_info *info = &saved->info;
    if (!saved->text)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s reads appraisals, not texts; run `emotopic predict` with it and pass the "
                    "output as --predictions",
                    job->options->model);
    const bool rated = labels->task == TASK_RATING;
    bool fits = rated && labels->count == 1 && info->targets[0].task == TASK_SINGLE;
    for (const target_info *own = info->targets; own < info->targets + info->target_count; own++)
        for (int label = 0; label < own->count; label++)
            fits |= (own->task == TASK_RATING) == rated &&
                    answer_label(job->reader, own->labels[label]) >= 0;
    if (fits)
        return EMO_OK;
    g_autofree char *its =
        suggest_list((const char *const *)info->targets[0].labels, (size_t)info->targets[0].count);
    g_autofree char *ours = suggest_list((const char *const *)labels->names, labels->count);
    return FAIL(error, EMO_BAD_INPUT,
                "%s answers %s (type %s), but the labels of %s are %s (type %s); check --label and "
                "--label-type, or pair them with --rename-answers ANSWER=LABEL,...",
                job->options->model, its, task_name(info->targets[0].task), job->data->path, ours,
                task_name(labels->task));
}

static emo_status check_training_rows(const answer_job *job, emo_error *error) {
    given_answers *answers = job->answers;
    int64_t seen;
    TRY(seen_texts_count(job->options->model, job->data, &seen, error));
    json_object_set_new(answers->account, "trained_on",
                        seen < 0 ? json_null() : json_integer(seen));
    answers->in_sample = (double)seen > MOST_SEEN_SHARE * (double)job->data->rows;
    if (seen <= 0)
        return EMO_OK;
    json_t *warning =
        json_sprintf("The model was trained on %zu of these %zu rows. It has seen their labels, "
                     "which raises its "
                     "scores and hides reliance; audit it on rows that it has not seen.",
                     (size_t)seen, job->data->rows);
    progress_note(job->listener, "Warning: %s", json_string_value(warning));
    json_array_append_new(answers->caveats, warning);
    return EMO_OK;
}

static emo_status run_model(const answer_job *job, emo_error *error) {
    const corpus *data = job->data;
    AUTO(task_model) saved = NULL;
    AUTO_FREE float *logits = NULL;
    TRY(task_model_open(job->options, job->listener, &saved, error));
    TRY(check_model(job, saved, error));
    json_auto_t *shown = manifest_name(job->options->model);
    const char *name = json_string_value(shown);
    json_object_update_new(job->answers->account,
                           json_pack("{ss ss}", "source", "model", "name", name));
    job->answers->classifier =
        json_pack("{ss so}", "kind", "model", "description", json_sprintf("the model %s", name));
    TRY(check_training_rows(job, error));

    const embed_request request = {data->texts, data->text_count, .stage = "Predicting"};
    TRY(task_model_run(saved, request, job->listener, &logits, NULL, &job->answers->cut, error));
    for (size_t row = 0; row < data->rows; row++) {
        json_auto_t *answer =
            answer_json(&saved->info, logits + (size_t)data->text_ids[row] * saved->outputs);
        read_record(job, row, answer);
    }
    return EMO_OK;
}

static int compare_answers(const void *left, const void *right, void *user) {
    const answer_job *job = user;
    const int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    const int order = (int)job->answers->states[a] - (int)job->answers->states[b];
    return order ? order
                 : memcmp((const char *)values_of(job, a), (const char *)values_of(job, b),
                          job->data->labels.count * sizeof(float));
}

emo_status given_answers_new(const settings *options, const corpus *data, const progress *listener,
                             given_answers **out, emo_error *error) {
    AUTO(given_answers) self = NULL;
    AUTO(answer_reader) reader = NULL;
    AUTO(answer_tally) tally = answer_tally_new();
    TRY_ALLOC(self, 1, error);
    TRY_ALLOC(self->values, data->rows * data->labels.count, error);
    TRY_ALLOC(self->states, data->rows, error);
    self->account = json_pack("{sn sn sn sn si sn}", "source", "name", "columns", "matched_by",
                              "unmatched", 0, "trained_on");
    self->caveats = json_array();
    TRY(answer_reader_new(data, options, &reader, error));
    answer_job job = {options, data, listener, reader, tally, self};
    TRY((options->model ? run_model : read_predictions)(&job, error));
    json_object_set_new(self->account, "ignored_labels", answer_reader_ignored(reader));
    TRY(answer_tally_settle(tally, data, self, error));
    TRY(canonical_break_ties(data, compare_answers, &job, &self->order, error));
    *out = TAKE(self);
    return EMO_OK;
}

void given_answers_free(given_answers *self) {
    if (!self)
        return;
    free(self->values);
    free(self->states);
    free(self->order);
    json_decref(self->classifier);
    json_decref(self->account);
    json_decref(self->caveats);
    free(self);
}
