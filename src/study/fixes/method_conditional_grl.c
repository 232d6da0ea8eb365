/* Gradient reversal with an adversary that is told the label (Zhang, Lemoine and Mitchell 2018, for
 * equality of odds). Where topic and label are tied, a plain adversary is beaten only by hiding the
 * label too. This one starts from log P(topic | label), so it pushes only on what the hidden layer
 * says about the topic beyond that. */
#include <math.h>

#include "study/fits/fit_tie.h"
#include "study/fixes/method.h"

/* Stronger, and the hidden layer fools the adversary by saying more about the topic, not less. */
static const float USUAL_LAMBDA = 0.2F;

/* For a topic that no training row of the label has, or that a linear guess puts below 0. */
static const float LEAST_CHANCE = 1e-3F;

static emo_status train(const classifier *chosen, const fit_job *job, fitted **out,
                        emo_error *error) {
    AUTO_FREE float *offsets = NULL;
    TRY(tie_expected_topics(job, &offsets, error));
    for (size_t at = 0; at < job->rows * job->fix.topic_count; at++)
        offsets[at] = logf(fmaxf(offsets[at], LEAST_CHANCE));
    fit_job opposed = *job;
    opposed.data.topics = job->fix.topics;
    opposed.data.topic_offsets = offsets;
    opposed.topics = job->fix.topic_count;
    opposed.lambda = job->fix.strength * USUAL_LAMBDA;
    opposed.ramp_lambda = true;
    return classifier_train(chosen, &opposed, out, error);
}

const method METHOD_CONDITIONAL_GRL = {
    .name = "conditional-grl",
    .title = "gradient reversal given the label",
    .description =
        "An adversary that is told the label tries to name the topic, and the classifier "
        "learns to hide what the label does not give away.",
    .needs_hidden_layer = true,
    .has_strength = true,
    .train = train};
