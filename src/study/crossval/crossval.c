#include "study/crossval/crossval.h"

#include <string.h>

#include "corpus/partitions.h"
#include "study/classifiers/scorecard.h"
#include "text/words.h"

enum { USUAL_FOLDS = 5, HOFMANN_FOLDS = 10, HOFMANN_ROUNDS = 10 };

static void task_folds_free(task_fold *folds, int count) {
    for (int i = 0; folds && i < count; i++) {
        fit_result_free(folds[i].result);
        classifier_inputs_free(folds[i].inputs);
    }
    free(folds);
}

static void crossval_clear(crossval *self) {
    for (task_run *run = self->runs; run < self->runs + TASK_END; run++) {
        task_setup_clear(&run->setup);
        task_folds_free(run->folds, self->fold_count);
        free(run->answers);
        free(run->appraisals);
    }
    task_folds_free(self->inner, self->fold_count * INNER_FOLDS);
    free(self->inner_rows);
    free(self->folds);
    free(self->rows);
    free(self->tested);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(crossval, crossval_clear)

static emo_status find_partitions(const settings *options, const corpus *data, bool hofmann,
                                  const progress *listener, partitions **out, emo_error *error) {
    gint64 folds = hofmann ? HOFMANN_FOLDS : USUAL_FOLDS;
    if (options->fold_source &&
        !g_ascii_string_to_signed(options->fold_source, 10, 2, MOST_FOLDS, &folds, NULL))
        return partitions_read(options->fold_source, options->repeats, data, &options->reading,
                               listener, out, error);
    const int rounds = options->repeats ? options->repeats : hofmann ? HOFMANN_ROUNDS : 1;
    return partitions_draw(data, rounds, (int)folds, (uint64_t)options->seed, out, error);
}

/* `fold_of` is in canonical order. `index` counts the folds of all rounds. */
static emo_status divide_rows(crossval *self, const int32_t *fold_of, int fold, int index,
                              const settings *options, emo_error *error) {
    const corpus *data = self->basis.data;
    int32_t *rows = self->rows + (size_t)index * data->rows;
    const size_t others = rows_put_last((row_list){data->order, data->rows}, fold_of, fold, rows);
    const row_list test = {rows + others, data->rows - others};
    train_data split;
    TRY(hold_out_validation(data, rows, others, validation_share(options, self->basis.chosen),
                            rng_derive((uint64_t)options->seed, "validation", (uint64_t)index),
                            &split, error));
    self->folds[index] = (fit_rows){.train = {split.train_rows, split.train_count},
                                    .validation = {split.validation_rows, split.validation_count},
                                    .test = test};
    memcpy(self->tested + self->tested_count, test.rows, test.count * sizeof *rows);
    self->tested_count += test.count;
    return EMO_OK;
}

static emo_status plan_rows(crossval *self, const settings *options, const progress *listener,
                            emo_error *error) {
    const corpus *data = self->basis.data;
    AUTO(partitions) parts = NULL;
    AUTO_FREE int32_t *fold_of = NULL;
    TRY(find_partitions(options, data, self->basis.chosen->hofmann, listener, &parts, error));
    self->rounds = parts->rounds;
    self->fold_count = parts->rounds * parts->folds;
    TRY_ALLOC(fold_of, data->rows, error);
    TRY_ALLOC(self->folds, self->fold_count, error);
    TRY_ALLOC(self->rows, self->fold_count * data->rows, error);
    TRY_ALLOC(self->tested, self->rounds * data->rows, error);
    for (int round = 0; round < parts->rounds; round++) {
        for (size_t i = 0; i < data->rows; i++)
            fold_of[i] = parts->fold_of[round * data->rows + data->order[i]];
        for (int fold = 0; fold < parts->folds; fold++)
            TRY(divide_rows(self, fold_of, fold, round * parts->folds + fold, options, error));
    }
    return EMO_OK;
}

static void describe(const crossval *self, const settings *options, json_t *result) {
    const task_basis *basis = &self->basis;
    corpus_describe(basis->data, basis->inputs ? basis->inputs->cut : 0, result);
    g_autofree char *name = g_filename_display_basename(basis->data->path);
    json_object_update_new(result, json_pack("{s:s, s:o, s:s, s:i, s:i}", "data", name,
                                             "classifier", classifier_json(basis->chosen), "model",
                                             basis->chosen->description, "seed", options->seed,
                                             "repeats", self->rounds));
}

static bool repeats_the_paper(const settings *options) {
    return follows_hofmann(options) && options->reading.corpus &&
           g_ascii_strcasecmp(options->reading.corpus, "enisear") == 0;
}

static bool keeps_masks(const settings *options) {
    return repeats_the_paper(options) &&
           (!options->classifier || g_str_equal(options->classifier, "cnn"));
}

emo_status crossval_read(const settings *options, const progress *listener, corpus **out,
                         emo_error *error) {
    data_options reading = options->reading;
    reading.unrepaired = keeps_masks(options);
    return corpus_read(options->data, &reading, CORPUS_LABELS, listener, out, error);
}

static void add_published(const crossval *self, const settings *options, const progress *listener,
                          json_t *result) {
    if (keeps_masks(options) && self->tasks.reads_texts)
        progress_note(listener,
                      "As in the paper, the CNN read enISEAR's mask \"" ELLIPSIS "\" as a word. It "
                      "gives part of the label away, which flatters these scores; without "
                      "--recipe hofmann all masks are alike");
    if (!repeats_the_paper(options) || options->reading.label || options->reading.appraisal)
        return;
    if (self->tasks.needed[APPRAISAL_TO_EMOTION])
        progress_note(
            listener,
            crossval_reads_votes(self, APPRAISAL_TO_EMOTION)
                ? "from-appraisal read the counts of votes, as the paper's figures imply"
                : "from-appraisal read the majority's 0 or 1. The paper's figures need the counts "
                  "of votes, which are in enISEAR_appraisal_merged.tsv");
    for (task_id id = NO_TASK + 1; id < TASK_END; id++) {
        json_t *card = json_object_get(json_object_get(result, "tasks"), task_at(id)->name);
        if (card && task_at(id)->hofmann_f1 > 0)
            json_object_set_new(card, "published_f1", json_real(task_at(id)->hofmann_f1));
    }
}

emo_status crossval_corpus(const settings *options, const corpus *data, const folder *place,
                           const progress *listener, json_t *result, emo_error *error) {
    classifier_info info = {0};
    fit_job job;
    AUTO(classifier) chosen = NULL;
    AUTO(classifier_inputs) inputs = NULL;
    g_auto(crossval) self = {.basis = {.data = data, .info = &info, .job = &job}};
    TRY(tasks_choose(options, data, false, &self.tasks, error));
    TRY(corpus_fit_job(data, options, self.tasks.uses_appraisals, &info, &job, error));
    TRY(tasks_open(&self.tasks, options, CLASSIFIER_FROZEN, data, listener, &chosen, error));
    self.basis.chosen = chosen;
    TRY(plan_rows(&self, options, listener, error));
    if (self.tasks.reads_texts) {
        TRY(classifier_read(chosen, data->texts, data->text_count, NULL, listener, &inputs, error));
        note_cut_texts(listener, inputs->cut);
        self.basis.inputs = inputs;
    }

    TRY(crossval_run(&self, place, listener, error));
    describe(&self, options, result);
    TRY(crossval_score(&self, result, error));
    add_published(&self, options, listener, result);
    return crossval_illustrate(&self, result, error);
}
