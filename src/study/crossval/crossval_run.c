/* The fits of a cross-validation, and each task's answers from them. A second step's inputs are
 * earlier fits' answers, so its key covers those, and it resumes like any other fit. */
#include <math.h>
#include <string.h>

#include "stats/metrics.h"
#include "study/crossval/crossval.h"
#include "study/fits/runner.h"

typedef struct fit_batch {
    GArray *fits;      /* fit */
    GPtrArray *owners; /* task_fold */
} fit_batch;

static void fit_batch_clear(fit_batch *batch) {
    g_array_unref(batch->fits);
    g_ptr_array_unref(batch->owners);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fit_batch, fit_batch_clear)

static void batch_add(fit_batch *batch, task_fold *owner, fit planned) {
    owner->planned = planned;
    g_array_append_val(batch->fits, planned);
    g_ptr_array_add(batch->owners, owner);
}

static uint64_t seed_of(const crossval *self, task_id id, int fold) {
    rng seeds = rng_derive(self->basis.job->seed, id == ENSEMBLE ? "twin" : "fold", (uint64_t)fold);
    return rng_next(&seeds);
}

static emo_status plan_inner_fits(crossval *self, const content_key *key, fit_batch *batch,
                                  emo_error *error) {
    const size_t room = INNER_FOLDS * self->basis.data->rows;
    TRY_ALLOC(self->inner, self->fold_count * INNER_FOLDS, error);
    TRY_ALLOC(self->inner_rows, self->fold_count * room, error);
    for (int fold = 0; fold < self->fold_count; fold++) {
        fit inner[INNER_FOLDS];
        TRY(inner_fits_plan(self->basis.data, &self->runs[TEXT_TO_APPRAISAL].folds[fold].planned,
                            key, self->inner_rows + fold * room, inner, error));
        for (int part = 0; part < INNER_FOLDS; part++)
            batch_add(batch, &self->inner[fold * INNER_FOLDS + part], inner[part]);
    }
    return EMO_OK;
}

static emo_status plan_text_fits(crossval *self, task_id id, fit_batch *batch, emo_error *error) {
    task_run *run = &self->runs[id];
    const content_key key = fit_material_key(&run->setup.material);
    for (int fold = 0; fold < self->fold_count; fold++)
        batch_add(batch, &run->folds[fold],
                  fit_plan(&run->setup.material, &key, self->folds[fold], seed_of(self, id, fold)));
    if (id == TEXT_TO_APPRAISAL && self->tasks.needed[PIPELINE_PREDICTED])
        TRY(plan_inner_fits(self, &key, batch, error));
    return EMO_OK;
}

static fit_tables appraisals_of(const task_fold *source) {
    return fit_target(&source->planned, source->result,
                      source->planned.material->second_goal.labels > 0);
}

static void take_predictions(const crossval *self, task_id id, int fold,
                             classifier_inputs *inputs) {
    const fit_rows *rows = &self->folds[fold];
    const fit_tables seen = appraisals_of(&self->runs[task_at(id)->input].folds[fold]);
    step_inputs_replace(&self->basis, rows->validation,
                        id == JOINT ? seen.validation.scores : seen.validation.answers, inputs);
    step_inputs_replace(&self->basis, rows->test,
                        id == JOINT ? seen.test.scores : seen.test.answers, inputs);
    for (int part = 0; id == PIPELINE_PREDICTED && part < INNER_FOLDS; part++) {
        const task_fold *inner = &self->inner[fold * INNER_FOLDS + part];
        step_inputs_replace(&self->basis, inner->planned.rows.test,
                            appraisals_of(inner).test.answers, inputs);
    }
}

static emo_status plan_second_steps(crossval *self, task_id id, fit_batch *batch,
                                    emo_error *error) {
    const corpus *data = self->basis.data;
    task_run *run = &self->runs[id];
    for (int fold = 0; fold < self->fold_count; fold++) {
        task_fold *own = &run->folds[fold];
        TRY(step_inputs_new(&self->basis, &own->inputs, error));
        if (task_at(id)->input)
            take_predictions(self, id, fold, own->inputs);
        if (crossval_reads_votes(self, id))
            memcpy(own->inputs->features, data->appraisals.votes,
                   data->rows * data->appraisals.count * sizeof(float));
        own->material = run->setup.material;
        own->material.inputs = own->inputs;
        const content_key key = fit_material_key(&own->material);
        batch_add(batch, own,
                  fit_plan(&own->material, &key, self->folds[fold], seed_of(self, id, fold)));
    }
    return EMO_OK;
}

static emo_status run_stage(crossval *self, task_reading reads, const folder *place,
                            const progress *listener, emo_error *error) {
    g_auto(fit_batch) batch = {g_array_new(FALSE, FALSE, sizeof(fit)), g_ptr_array_new()};
    for (task_id id = NO_TASK; id < TASK_END; id++) {
        if (!self->tasks.needed[id] || task_at(id)->reads != reads)
            continue;
        TRY(task_setup_init(&self->runs[id].setup, id, &self->basis, error));
        TRY_ALLOC(self->runs[id].folds, self->fold_count, error);
        TRY((reads == READS_TEXTS ? plan_text_fits : plan_second_steps)(self, id, &batch, error));
    }
    if (batch.fits->len == 0)
        return EMO_OK;
    if (reads == READS_APPRAISALS && self->tasks.reads_texts)
        progress_note(listener, "Next, the step from appraisals to labels.");
    AUTO(finished_fits) finished = NULL;
    TRY(runner_run(&g_array_index(batch.fits, fit, 0), batch.fits->len, place, listener, &finished,
                   error));
    for (guint i = 0; i < batch.fits->len; i++)
        TRY(finished_fits_take(finished, i, &((task_fold *)batch.owners->pdata[i])->result, error));
    return EMO_OK;
}

static fit_outputs tested_by(const crossval *self, task_id id, int fold) {
    const task_fold *own = &self->runs[id].folds[fold];
    return fit_target(&own->planned, own->result, 0).test;
}

/* A joint model multiplies the two sets of scores, and an ensemble adds them. */
static void combine(const crossval *self, task_id id, int fold, int labels, float *answers) {
    const float *text = tested_by(self, task_at(id)->input, fold).scores;
    const float *own = tested_by(self, id, fold).scores;
    const size_t size = self->folds[fold].test.count * labels;
    if (id == JOINT)
        joint_logits(text, own, size, answers);
    for (size_t at = 0; id == ENSEMBLE && at < size; at++)
        answers[at] = text[at] + own[at];
    for (const float *end = answers + size; answers < end; answers += labels) {
        const int best = argmax(answers, labels);
        for (int label = 0; label < labels; label++)
            answers[label] = (float)(label == best);
    }
}

/* The rival's answer where it is nearer the truth (Hofmann et al. 2020, section 4.2). */
static void consult_oracle(const crossval *self, task_id id, int fold, float *answers) {
    const target *goal = &self->basis.job->data.targets[0];
    const row_list test = self->folds[fold].test;
    const float *text = tested_by(self, task_at(id)->input, fold).answers;
    const float *rival = tested_by(self, task_at(id)->rival, fold).answers;
    const size_t labels = (size_t)goal->labels;
    for (size_t i = 0; i < test.count; i++, text += labels, rival += labels) {
        const float *truth = goal->values + test.rows[i] * labels;
        double lead = 0;
        for (size_t label = 0; label < labels; label++)
            lead += pow(text[label] - truth[label], 2) - pow(rival[label] - truth[label], 2);
        memcpy(answers + i * labels, lead > 0 ? rival : text, labels * sizeof *answers);
    }
}

static emo_status gather_answers(crossval *self, task_id id, emo_error *error) {
    const task_spec *spec = task_at(id);
    task_run *run = &self->runs[id];
    const size_t width = self->basis.data->appraisals.count;
    const size_t labels = id == TEXT_TO_APPRAISAL ? width : self->basis.data->labels.count;
    const task_id appraiser = id == MULTITASK                   ? id
                              : spec->reads == READS_APPRAISALS ? spec->input
                                                                : NO_TASK;
    TRY_ALLOC(run->answers, self->tested_count * labels, error);
    if (appraiser)
        TRY_ALLOC(run->appraisals, self->tested_count * width, error);
    size_t first = 0;
    for (int fold = 0; fold < self->fold_count; first += self->folds[fold++].test.count) {
        const size_t count = self->folds[fold].test.count;
        float *answers = run->answers + first * labels;
        if (spec->reads == READS_NOTHING)
            consult_oracle(self, id, fold, answers);
        else if (id == JOINT || id == ENSEMBLE)
            combine(self, id, fold, (int)labels, answers);
        else
            memcpy(answers, tested_by(self, id, fold).answers, count * labels * sizeof *answers);
        if (appraiser)
            memcpy(run->appraisals + first * width,
                   appraisals_of(&self->runs[appraiser].folds[fold]).test.answers,
                   count * width * sizeof *answers);
    }
    return EMO_OK;
}

emo_status crossval_run(crossval *self, const folder *place, const progress *listener,
                        emo_error *error) {
    TRY(run_stage(self, READS_TEXTS, place, listener, error));
    TRY(run_stage(self, READS_APPRAISALS, place, listener, error));
    for (task_id id = NO_TASK; id < TASK_END; id++)
        if (self->tasks.needed[id])
            TRY(gather_answers(self, id, error));
    return EMO_OK;
}
