/* The `evaluate` study: a saved classifier's scores on labelled rows. */
#include "study/training.h"

#include "study/answers.h"
#include "study/saved_classifier.h"
#include "study/scorecard.h"
#include "study/targets.h"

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

static emo_status pair_up(const corpus *data, const classifier_info *info, const progress *listener,
                          pairings *out, emo_error *error) {
    const label_set *sets[MAX_LABEL_SETS];
    const int count = corpus_label_sets(data, sets);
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

static emo_status score(const corpus *data, const classifier_info *info, const pairing *pair,
                        const float *text_logits, json_t *result, emo_error *error) {
    const target_info *meaning = &info->targets[pair->target];
    AUTO_FREE float *text_answers = NULL;
    AUTO_FREE float *answers = NULL;
    TRY(answer_rows(meaning, target_logits(info, pair->target, text_logits, data->text_count),
                    &text_answers, error));
    TRY(rows_gather(text_answers, meaning->count, data->text_ids, data->rows, &answers, error));
    return scorecard_add(result, meaning, pair->truth, answers, data->rows, error);
}

emo_status study_evaluate(const settings *options, const progress *listener, study_output *output,
                          emo_error *error) {
    AUTO(corpus) data = NULL;
    AUTO(saved_classifier) saved = NULL;
    g_auto(pairings) paired = {0};
    TRY(saved_classifier_open(options, listener, &saved, error));
    const classifier_info *info = saved_classifier_info(saved);
    TRY(corpus_read_like(options->data, &options->reading,
                         json_object_get(info->training, "columns"), listener, &data, error));
    TRY(pair_up(data, info, listener, &paired, error));

    AUTO_FREE float *logits = NULL;
    size_t cut = 0;
    const embed_request request = {data->texts, data->text_count, .stage = "Predicting"};
    TRY(saved_classifier_run(saved, request, listener, &logits, &cut, error));

    corpus_describe(data, cut, output->result);
    for (int i = 0; i < paired.count; i++)
        TRY(score(data, info, &paired.pairs[i], logits, output->result, error));
    g_string_append_printf(output->summary, "Scores of %s on the %zu rows of %s:\n\n",
                           options->model, data->rows, data->path);
    scorecard_print(output->result, output->summary);
    note_cut_texts(listener, cut);
    return EMO_OK;
}
