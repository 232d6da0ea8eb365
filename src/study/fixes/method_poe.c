/* A product of experts (DRiFt, He, Zha and Wang 2019; Clark, Yatskar and Zettlemoyer 2019). While
 * the classifier learns, the logits of a model that knows only the topic are added to its own, so
 * it gains nothing by learning the same. It answers alone. */
#include "study/fits/fit_tie.h"
#include "study/fixes/method.h"

static emo_status train(const classifier *chosen, const fit_job *job, fitted **out,
                        emo_error *error) {
    AUTO_FREE float *offsets = NULL;
    TRY(tie_offsets(job, &offsets, error));
    fit_job helped = *job;
    helped.data.offsets = offsets;
    return classifier_train(chosen, &helped, out, error);
}

const method METHOD_POE = {
    .name = "poe",
    .title = "a product of experts",
    .description = "In training, a model that knows only the topic answers along with the "
                   "classifier, which so learns the rest.",
    .has_strength = true,
    .train = train};
