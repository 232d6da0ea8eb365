/* The `evaluate` study: a saved classifier's scores on labelled rows. */
#include "study/training/training.h"

#include "study/classifiers/answers.h"
#include "study/classifiers/scorecard.h"
#include "study/classifiers/targets.h"
#include "study/manifest.h"
#include "study/tasks/task_model.h"

/* One of the file's label sets, lined up with one of the model's targets. */
typedef struct pairing {
    int target;
    float *truth; /* [rows, the target's labels] */
} pairing;

typedef struct pairings {
    int count;
    pairing pairs[MAX_LABEL_SETS];
} pairings;

static void pairings_clear(pairings *self) {
    for (int i = 0; i < self->count; i++)
        free(self->pairs[i].truth);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pairings, pairings_clear)

static int closest_target(const label_set *set, const classifier_info *info) {
    int best = 0;
    for (int t = 1; t < info->target_count; t++)
        if (labels_in_common(set, &info->targets[t]) > labels_in_common(set, &info->targets[best]))
            best = t;
    return best;
}

static emo_status pair_up(const corpus *data, const task_model *saved, const progress *listener,
                          pairings *out, emo_error *error) {
    const label_set *sets[MAX_LABEL_SETS];
    const classifier_info *info = &saved->info;
    const int available = corpus_label_sets(data, sets);
    const int count = saved->text ? available : MIN(available, 1); /* appraisals are its input */
    for (int s = 0; s < count; s++) {
        const int t = closest_target(sets[s], info);
        const bool is_last_chance = s == count - 1 && out->count == 0;
        const bool is_taken = out->count > 0 && out->pairs[0].target == t;
        if (is_taken || (labels_in_common(sets[s], &info->targets[t]) == 0 && !is_last_chance)) {
            progress_note(listener, "The model has no target for the %s, so they are not scored",
                          sets[s] == &data->labels ? "labels" : "appraisals");
            continue;
        }
        pairing *pair = &out->pairs[out->count++];
        pair->target = t;
        TRY_ALLOC(pair->truth, data->rows * info->targets[t].count, error);
        TRY(labels_align(data, sets[s], &info->targets[t], "the model", pair->truth, error));
    }
    return EMO_OK;
}

/* `logits` receives those of each row. */
static emo_status run_model(task_model *saved, const corpus *data, const progress *listener,
                            float **logits, size_t *cut, emo_error *error) {
    AUTO_FREE float *values = NULL;
    if (!saved->text) {
        TRY(task_model_read_grounds(saved, data, &values, error));
        return task_model_decide(saved, values, data->rows, logits, error);
    }
    const embed_request request = {data->texts, data->text_count, .stage = "Predicting"};
    TRY(task_model_run(saved, request, listener, &values, NULL, cut, error));
    return rows_gather(values, saved->outputs, data->text_ids, data->rows, logits, error);
}

static emo_status score(const corpus *data, const classifier_info *info, const pairing *pair,
                        const float *logits, json_t *result, emo_error *error) {
    const target_info *meaning = &info->targets[pair->target];
    AUTO_FREE float *answers = NULL;
    TRY(answer_rows(meaning, target_logits(info, pair->target, logits, data->rows), &answers,
                    error));
    return scorecard_add(result, meaning, pair->truth, answers, data->rows, error);
}

emo_status study_evaluate(const settings *options, const progress *listener, study_output *output,
                          emo_error *error) {
    AUTO(corpus) data = NULL;
    AUTO(task_model) saved = NULL;
    g_auto(pairings) paired = {0};
    TRY(task_model_open(options, listener, &saved, error));
    const classifier_info *info = &saved->info;
    TRY(corpus_read_like(options->data, &options->reading,
                         json_object_get(info->training, "columns"), listener, &data, error));
    TRY(manifest_add_corpus(options, data, NULL, error));
    TRY(pair_up(data, saved, listener, &paired, error));

    AUTO_FREE float *logits = NULL;
    size_t cut = 0;
    TRY(run_model(saved, data, listener, &logits, &cut, error));

    corpus_describe(data, cut, output->result);
    for (int i = 0; i < paired.count; i++)
        TRY(score(data, info, &paired.pairs[i], logits, output->result, error));
    g_string_append_printf(output->summary, "Scores of %s on the %zu rows of %s:\n\n",
                           options->model, data->rows, data->path);
    scorecard_print(output->result, output->summary);
    note_cut_texts(listener, cut);
    return EMO_OK;
}
