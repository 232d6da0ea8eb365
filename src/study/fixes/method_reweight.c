/* Reweighing (Kamiran and Calders 2012): each row weighs P(label) / P(label | topic), so that the
 * topic says nothing about the label in what the classifier learns from. */
#include "study/fits/fit_tie.h"
#include "study/fixes/method.h"

static emo_status train(const classifier *chosen, const fit_job *job, fitted **out,
                        emo_error *error) {
    AUTO_FREE float *weights = NULL;
    TRY(tie_weights(job, &weights, error));
    fit_job weighted = *job;
    weighted.data.row_weights = weights;
    return classifier_train(chosen, &weighted, out, error);
}

const method METHOD_REWEIGHT = {
    .name = "reweight",
    .title = "reweighting",
    .description = "Rows are weighted in training so that the topic says nothing about the label.",
    .has_strength = true,
    .train = train};
