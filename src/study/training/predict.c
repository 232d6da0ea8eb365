/* The `predict` study: one line of JSON for each text, in constant memory. */
#include "study/training/training.h"

#include <string.h>

#include "corpus/stream.h"
#include "study/classifiers/answers.h"
#include "study/classifiers/scorecard.h"
#include "study/classifiers/targets.h"
#include "study/tasks/explain.h"

/* For each thread: enough that none waits long at the end of a batch, and no more. */
enum { BATCH_TEXTS = 512, BATCH_BYTES = 1 << 17 };

typedef struct waiting_row {
    size_t number;
    bool has_text;
} waiting_row;

typedef struct prediction {
    task_model *saved;
    bool explained;
    text_stream *source;
    const progress *listener;
    const study_output *output;
    size_t threads;

    GArray *waiting;  /* waiting_row */
    GPtrArray *texts; /* of those that have one */
    bool ended;
    double share; /* of the file that has been read; negative for a pipe */
    size_t rows, skipped, cut;
} prediction;

/* A row without text has the same members, empty, and says why. */
static json_t *skipped_json(const target_info *meaning) {
    return json_pack("{s:o*, s:o*, s:{}, s:s}", "label",
                     meaning->task == TASK_SINGLE ? json_null() : NULL, "labels",
                     meaning->task == TASK_MULTI ? json_array() : NULL, "scores", "skipped",
                     "no text");
}

static int append_bytes(const char *bytes, size_t size, void *lines) {
    g_string_append_len(lines, bytes, (gssize)size);
    return 0;
}

static emo_status send_lines(const prediction *job, GString *lines, emo_error *error) {
    if (lines->len > 0 && !job->output->records(job->output->user, lines->str, lines->len))
        return FAIL(error, EMO_INTERRUPTED, "stopped, since the answers are no longer being read");
    g_string_truncate(lines, 0);
    return EMO_OK;
}

/* Appends a row's line; `given` is NULL if it has no text. Explaining is slow, so such a line is
 * sent at once. */
static emo_status write_row(prediction *job, size_t number, const answer_case *given,
                            GString *lines, emo_error *error) {
    const classifier_info *info = &job->saved->info;
    json_auto_t *record = json_pack("{s:I}", "row", (json_int_t)number);
    json_object_update_new(record, given ? answer_json(info, given->logits)
                                         : skipped_json(&info->targets[0]));
    if (given && job->explained) {
        json_t *explanation = json_object();
        json_object_set_new(record, "explanation", explanation);
        TRY(explain(job->saved, *given, explanation, error));
    }
    json_dump_callback(record, append_bytes, lines, JSON_COMPACT | JSON_REAL_PRECISION(6));
    g_string_append_c(lines, '\n');
    job->rows++;
    job->skipped += !given;
    return job->explained ? send_lines(job, lines, error) : EMO_OK;
}

static answer_case case_at(const task_model *saved, size_t index, const char *text,
                           const float *logits, const float *grounds) {
    return (answer_case){saved->text ? text : NULL, logits + index * saved->outputs,
                         grounds ? grounds + index * task_model_grounds(saved) : NULL};
}

static emo_status answer_batch(prediction *job, emo_error *error) {
    AUTO_FREE float *logits = NULL, *grounds = NULL;
    const double before = MAX(job->share, 0);
    job->share = text_stream_share(job->source);
    progress_part part = {job->listener, before, job->share - before, 1};
    const progress whole_file = progress_of_part(&part);
    const embed_request request = {(const char *const *)job->texts->pdata, job->texts->len,
                                   "Predicting", .transient = true};
    if (request.count > 0)
        TRY(task_model_run(job->saved, request, job->share < 0 ? NULL : &whole_file, &logits,
                           &grounds, &job->cut, error));

    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0, next = 0; i < job->waiting->len; i++) {
        const waiting_row row = g_array_index(job->waiting, waiting_row, i);
        if (!row.has_text) {
            TRY(write_row(job, row.number, NULL, lines, error));
            continue;
        }
        const answer_case given = case_at(job->saved, next, request.texts[next], logits, grounds);
        TRY(write_row(job, row.number, &given, lines, error));
        next++;
    }
    return send_lines(job, lines, error);
}

/* Waits for one row, then takes those that are there already. */
static emo_status read_batch(prediction *job, emo_error *error) {
    g_array_set_size(job->waiting, 0);
    g_ptr_array_set_size(job->texts, 0);
    size_t bytes = 0;
    do {
        streamed_text next;
        TRY(text_stream_next(job->source, &next, error));
        job->ended = !next.text;
        if (job->ended)
            break;
        const waiting_row row = {next.row, *next.text != '\0'};
        g_array_append_val(job->waiting, row);
        if (row.has_text)
            g_ptr_array_add(job->texts, g_strdup(next.text));
        bytes += strlen(next.text);
    } while (job->waiting->len < BATCH_TEXTS * job->threads && bytes < BATCH_BYTES * job->threads &&
             text_stream_ready(job->source));
    return EMO_OK;
}

static emo_status answer_texts(prediction *job, emo_error *error) {
    while (!job->ended) {
        const emo_status reading = read_batch(job, error);
        TRY(answer_batch(job, error)); /* the rows before a bad one still get their answers */
        TRY(reading);
    }
    return EMO_OK;
}

/* For a model that reads appraisals: each line is a row of numbers. */
static emo_status answer_numbers(prediction *job, emo_error *error) {
    g_autofree float *grounds = g_new(float, job->saved->appraisals.count);
    g_autoptr(GString) line = g_string_new(NULL);
    for (;;) {
        streamed_text next;
        TRY(text_stream_next(job->source, &next, error));
        if (!next.text)
            return EMO_OK;
        AUTO_FREE float *logits = NULL;
        if (*next.text) {
            TRY(task_model_parse_grounds(job->saved, next.text, next.line, grounds, error));
            TRY(task_model_decide(job->saved, grounds, 1, &logits, error));
        }
        TRY(write_row(job, next.row, logits ? &(answer_case){NULL, logits, grounds} : NULL, line,
                      error));
        TRY(send_lines(job, line, error));
    }
}

/* For the same model: a file with the columns that it was trained on. */
static emo_status answer_columns(prediction *job, const settings *options, emo_error *error) {
    const json_t *columns = json_object_get(job->saved->info.training, "columns");
    data_options reading = options->reading;
    reading.appraisal = json_text_or(columns, "appraisal", NULL);
    AUTO(corpus) data = NULL;
    AUTO_FREE float *grounds = NULL, *logits = NULL;
    TRY(corpus_read(options->data, &reading, CORPUS_TEXTS, job->listener, &data, error));
    TRY(task_model_read_grounds(job->saved, data, &grounds, error));
    TRY(task_model_decide(job->saved, grounds, data->rows, &logits, error));
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t row = 0; row < data->rows; row++) {
        const answer_case given = case_at(job->saved, row, NULL, logits, grounds);
        TRY(write_row(job, (size_t)data->row_numbers[row], &given, lines, error));
    }
    return send_lines(job, lines, error);
}

emo_status study_predict(const settings *options, const progress *listener, study_output *output,
                         emo_error *error) {
    AUTO(task_model) opened = NULL;
    AUTO(text_stream) source = NULL;
    if (!options->loaded)
        TRY(task_model_open(options, listener, &opened, error));
    task_model *saved = opened ? opened : options->loaded;
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(waiting_row));
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    prediction job = {.saved = saved,
                      .explained = options->explain,
                      .listener = listener,
                      .output = output,
                      .threads = (size_t)options->threads,
                      .waiting = waiting,
                      .texts = texts};
    if (!saved->text && options->data) {
        TRY(answer_columns(&job, options, error));
    } else {
        const data_options reading =
            options_like(&options->reading, json_object_get(saved->info.training, "columns"));
        TRY(text_stream_open(options->data, &reading, listener, &source, error));
        job.source = source;
        TRY((saved->text ? answer_texts : answer_numbers)(&job, error));
    }
    note_cut_texts(listener, job.cut);
    json_object_update_new(output->result,
                           json_pack("{s:i, s:I, s:I, s:I}", "format", TRAINING_FORMAT, "rows",
                                     (json_int_t)job.rows, "skipped", (json_int_t)job.skipped,
                                     "truncated", (json_int_t)job.cut));
    return EMO_OK;
}
