/* Last-layer retraining (Kirichenko, Izmailov and Wilson 2023): a model that leans on a shortcut
 * has mostly learnt the real signal too, and only its output layer needs to weigh them anew. This
 * is the paper's variant on training rows, with weights in place of subsampling. */
#include "study/classifier_top.h"
#include "study/method.h"
#include "study/method_tie.h"

static emo_status train(const classifier *chosen, const fit_job *job, fitted **out,
                        emo_error *error) {
    AUTO(fitted) trained = NULL;
    AUTO(top_vectors) top = NULL;
    AUTO_FREE float *weights = NULL;
    TRY(classifier_train(chosen, job, &trained, error));
    TRY(top_vectors_of_job(trained, &top, error));
    TRY(tie_weights(job, &weights, error));
    TRY(fitted_retrain_output(chosen, trained, top, weights, error));
    *out = TAKE(trained);
    return EMO_OK;
}

const method METHOD_LAST_LAYER = {
    .name = "last-layer",
    .title = "retraining the last layer",
    .description = "The classifier is trained as usual, and then its last layer again, on rows "
                   "weighted so that the topic says nothing about the label.",
    .needs_hidden_layer = true,
    .train = train};
