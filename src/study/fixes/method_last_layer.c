/* Last-layer retraining (Kirichenko, Izmailov and Wilson 2023): a model that leans on a shortcut
 * has mostly learnt the real signal too, and only its output layer needs to weigh them anew. That
 * takes rows which the model has not learnt by heart. They are weighted, where the paper
 * subsamples. */
#include "base/random.h"
#include "study/classifiers/classifier_top.h"
#include "study/fits/fit_tie.h"
#include "study/fixes/method.h"

/* One text in this many is kept back for the last layer. */
enum { KEPT_BACK_ONE_IN = 5 };

static bool is_kept_back(const fit_job *job, int32_t row) {
    const int32_t text = input_of_row(&job->data, row);
    rng random = rng_derive(job->seed, "last layer", (uint64_t)text);
    return rng_below(&random, KEPT_BACK_ONE_IN) == 0;
}

/* The job with one of the two parts of its training rows, which are written to `room`. A part
 * without rows is the whole. */
static fit_job job_of_part(const fit_job *job, bool kept_back, int32_t *room) {
    fit_job part = *job;
    size_t count = 0;
    for (size_t i = 0; i < job->data.train_count; i++)
        if (is_kept_back(job, job->data.train_rows[i]) == kept_back)
            room[count++] = job->data.train_rows[i];
    if (count) {
        part.data.train_rows = room;
        part.data.train_count = count;
    }
    return part;
}

static emo_status train(const classifier *chosen, const fit_job *job, fitted **out,
                        emo_error *error) {
    AUTO_FREE int32_t *rows = NULL;
    AUTO(fitted) trained = NULL;
    AUTO(top_vectors) top = NULL;
    AUTO_FREE float *weights = NULL;
    TRY_ALLOC(rows, job->data.train_count, error);
    const fit_job first = job_of_part(job, false, rows);
    TRY(classifier_train(chosen, &first, &trained, error));
    const fit_job second = job_of_part(job, true, rows);
    trained->job.data = second.data;
    TRY(top_vectors_of_job(trained, &top, error));
    TRY(tie_weights(&second, &weights, error));
    TRY(fitted_retrain_output(chosen, trained, top, weights, error));
    *out = TAKE(trained);
    return EMO_OK;
}

const method METHOD_LAST_LAYER = {
    .name = "last-layer",
    .title = "retraining the last layer",
    .description = "The classifier learns from four fifths of the rows, and its last layer again "
                   "from the rest, weighted so that the topic says nothing about the label.",
    .needs_hidden_layer = true,
    .has_strength = true,
    .train = train};
