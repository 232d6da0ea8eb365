#include "study/training/train_rows.h"

#include <string.h>

static emo_status join_targets(train_rows *self, emo_error *error) {
    const label_set *sets[MAX_LABEL_SETS];
    if (corpus_label_sets(self->validation, sets) < self->info.target_count)
        return FAIL(error, EMO_BAD_INPUT, "%s must have the same label and appraisal columns as %s",
                    self->validation->path, self->data->path);
    for (int t = 0; t < self->info.target_count; t++) {
        target *goal = &self->job.data.targets[t];
        const size_t own = self->data->rows * goal->labels;
        TRY_ALLOC(self->values[t], self->job.rows * goal->labels, error);
        memcpy(self->values[t], goal->values, own * sizeof(float));
        TRY(labels_align(self->validation, sets[t], &self->info.targets[t], "the training data",
                         self->values[t] + own, error));
        goal->values = self->values[t];
    }
    return EMO_OK;
}

static void note_shared_texts(const train_rows *self, const progress *listener) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t t = 0; t < self->data->text_count; t++)
        g_hash_table_add(seen, (char *)self->data->texts[t]);
    size_t shared = 0;
    for (size_t row = 0; row < self->validation->rows; row++)
        shared += g_hash_table_contains(seen, corpus_text(self->validation, row));
    if (shared > 0)
        progress_note(listener,
                      "%zu of %zu validation rows have a text that is also trained on, which "
                      "flatters their scores",
                      shared, self->validation->rows);
}

/* Puts the validation file's rows after DATA's. */
static emo_status join_validation(train_rows *self, emo_error *error) {
    const corpus *own = self->data;
    const corpus *other = self->validation;
    TRY_ALLOC(self->input_of, self->job.rows, error);
    TRY_ALLOC(self->topics, self->job.rows, error);
    memcpy(self->texts + own->text_count, other->texts, other->text_count * sizeof *self->texts);
    for (size_t row = 0; row < own->rows; row++) {
        self->input_of[row] = own->text_ids[row];
        self->topics[row] = own->topics.ids ? own->topics.ids[row] : -1;
    }
    for (size_t row = 0; row < other->rows; row++) {
        self->rows[own->rows + row] = (int32_t)own->rows + other->order[row];
        self->input_of[own->rows + row] = (int32_t)own->text_count + other->text_ids[row];
        self->topics[own->rows + row] = -1;
    }
    train_data *split = &self->job.data;
    split->input_of = self->input_of;
    split->topics = self->topics;
    split->train_rows = self->rows;
    split->train_count = own->rows;
    split->validation_rows = self->rows + own->rows;
    split->validation_count = other->rows;
    return join_targets(self, error);
}

static emo_status read_validation(train_rows *self, const settings *options,
                                  const progress *listener, emo_error *error) {
    data_options reading = options->reading;
    reading.topic = reading.group = NULL; /* validation needs neither */
    json_auto_t *columns = corpus_columns_json(self->data);
    TRY(corpus_read_like(options->validation, &reading, columns, listener, &self->validation,
                         error));
    self->job.rows += self->validation->rows;
    self->text_count += self->validation->text_count;
    note_shared_texts(self, listener);
    return EMO_OK;
}

emo_status train_rows_read(const settings *options, const progress *listener, train_rows **out,
                           emo_error *error) {
    AUTO(train_rows) self = NULL;
    TRY_ALLOC(self, 1, error);
    TRY(corpus_read(options->data, &options->reading, CORPUS_LABELS, listener, &self->data, error));
    const corpus *data = self->data;
    TRY(tasks_choose(options, data, true, &self->tasks, error));
    TRY(corpus_fit_job(data, options, self->tasks.uses_appraisals, &self->info, &self->job, error));
    self->text_count = data->text_count;
    if (options->validation)
        TRY(read_validation(self, options, listener, error));

    TRY_ALLOC(self->texts, self->text_count, error);
    TRY_ALLOC(self->rows, self->job.rows, error);
    memcpy(self->texts, data->texts, data->text_count * sizeof *self->texts);
    memcpy(self->rows, data->order, data->rows * sizeof *self->rows);
    *out = TAKE(self);
    return EMO_OK;
}

emo_status train_rows_divide(train_rows *self, double share, emo_error *error) {
    if (self->validation)
        return join_validation(self, error);
    return hold_out_validation(self->data, self->rows, self->data->rows, share,
                               rng_derive(self->job.seed, "validation", 0), &self->job.data, error);
}

void train_rows_free(train_rows *self) {
    if (!self)
        return;
    corpus_free(self->data);
    corpus_free(self->validation);
    free(self->texts);
    free(self->rows);
    free(self->input_of);
    free(self->topics);
    for (int t = 0; t < MAX_LABEL_SETS; t++)
        free(self->values[t]);
    free(self);
}
