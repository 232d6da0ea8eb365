/* The `predict` study: one line of JSON for each text, in constant memory. */
#include "study/training.h"

#include <string.h>

#include "corpus/stream.h"
#include "study/answers.h"
#include "study/saved_classifier.h"
#include "study/scorecard.h"

/* For each thread: enough that none waits long at the end of a batch, and no more. */
enum { BATCH_TEXTS = 512, BATCH_BYTES = 1 << 17 };

typedef struct waiting_row {
    size_t number;
    bool has_text;
} waiting_row;

typedef struct prediction {
    saved_classifier *classifier;
    text_stream *source;
    const progress *listener;
    const study_output *output;
    size_t threads;

    GArray *waiting;  /* waiting_row */
    GPtrArray *texts; /* of those that have one */
    bool ended;
    double share_before, share_after; /* of the file, around the batch in hand */
    size_t rows, skipped, cut;
} prediction;

static json_t *target_json(const target_info *meaning, const float *logits) {
    g_autofree float *scores = g_new(float, 2 * (size_t)meaning->count);
    float *answers = scores + meaning->count;
    answer_row(meaning, logits, scores, answers);
    json_auto_t *chosen = json_array();
    json_t *by_label = json_object();
    for (int label = 0; label < meaning->count; label++) {
        json_object_set_new(by_label, meaning->labels[label], json_real(scores[label]));
        if (meaning->task != TASK_RATING && answers[label] > 0)
            json_array_append_new(chosen, json_string(meaning->labels[label]));
    }
    return json_pack("{s:O*, s:O*, s:o}", "label",
                     meaning->task == TASK_SINGLE ? json_array_get(chosen, 0) : NULL, "labels",
                     meaning->task == TASK_MULTI ? chosen : NULL, "scores", by_label);
}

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

/* Appends the row's line, and returns the logits that follow its own. */
static const float *write_row(const classifier_info *info, waiting_row row, const float *logits,
                              GString *lines) {
    json_auto_t *record = json_pack("{s:I}", "row", (json_int_t)row.number);
    if (!row.has_text)
        json_object_update_new(record, skipped_json(&info->targets[0]));
    for (int t = 0; row.has_text && t < info->target_count; logits += info->targets[t++].count) {
        json_t *answer = target_json(&info->targets[t], logits);
        if (t == 0)
            json_object_update_new(record, answer);
        else
            json_object_set_new(record, info->targets[t].name, answer);
    }
    json_dump_callback(record, append_bytes, lines, JSON_COMPACT | JSON_REAL_PRECISION(6));
    g_string_append_c(lines, '\n');
    return logits;
}

/* Turns a batch's progress into the file's. */
static bool report_share(void *user, const char *stage, double done, double total) {
    const prediction *job = user;
    if (total == 0) {
        progress_note(job->listener, "%s", stage);
        return true;
    }
    const double share = job->share_before + (job->share_after - job->share_before) * done / total;
    return progress_report(job->listener, "Predicting", share, 1, NULL) == EMO_OK;
}

static emo_status answer_batch(prediction *job, emo_error *error) {
    AUTO_FREE float *logits = NULL;
    job->share_before = MAX(job->share_after, 0);
    job->share_after = text_stream_share(job->source);
    const progress whole_file = {report_share, job};
    const embed_request request = {(const char *const *)job->texts->pdata, job->texts->len,
                                   "Predicting", .transient = true};
    if (request.count > 0)
        TRY(saved_classifier_run(job->classifier, request,
                                 job->share_after < 0 ? NULL : &whole_file, &logits, &job->cut,
                                 error));

    g_autoptr(GString) lines = g_string_new(NULL);
    const float *next = logits;
    for (guint i = 0; i < job->waiting->len; i++)
        next = write_row(saved_classifier_info(job->classifier),
                         g_array_index(job->waiting, waiting_row, i), next, lines);
    job->rows += job->waiting->len;
    job->skipped += job->waiting->len - job->texts->len;
    if (lines->len > 0 && !job->output->records(job->output->user, lines->str, lines->len))
        return FAIL(error, EMO_INTERRUPTED, "stopped, since the answers are no longer being read");
    return EMO_OK;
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

emo_status study_predict(const settings *options, const progress *listener, study_output *output,
                         emo_error *error) {
    AUTO(saved_classifier) saved = NULL;
    AUTO(text_stream) source = NULL;
    TRY(saved_classifier_open(options, listener, &saved, error));
    TRY(text_stream_open(options->data, &options->reading, listener, &source, error));
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(waiting_row));
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    prediction job = {saved,   source,        listener, output, (size_t)options->threads,
                      waiting, .texts = texts};
    while (!job.ended) {
        const emo_status reading = read_batch(&job, error);
        TRY(answer_batch(&job, error)); /* the rows before a bad one still get their answers */
        TRY(reading);
    }
    note_cut_texts(listener, job.cut);
    json_object_update_new(output->result,
                           json_pack("{s:i, s:I, s:I, s:I}", "format", TRAINING_FORMAT, "rows",
                                     (json_int_t)job.rows, "skipped", (json_int_t)job.skipped,
                                     "truncated", (json_int_t)job.cut));
    return EMO_OK;
}
