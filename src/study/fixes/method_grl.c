/* Gradient reversal (Ganin and Lempitsky 2015): an adversary learns to name the topic from the
 * classifier's last hidden layer, which learns to hide it. Outliers are no class of its. */
#include <math.h>

#include "store/json_value.h"
#include "study/fixes/method.h"

static emo_status prepare(const method_request *request, const partition *hidden,
                          G_GNUC_UNUSED const progress *listener, method_setup *setup,
                          G_GNUC_UNUSED emo_error *error) {
    fit_material *material = &setup->material;
    material->lambda = (float)request->options->lambda;
    material->ramp_lambda = request->options->ramp_lambda;
    const size_t rows = partition_rows(hidden).count;
    size_t largest = 0;
    for (size_t id = 0; id < hidden->classes; id++)
        largest = MAX(largest, partition_class(hidden, id).count);
    double chance = NAN;
    if (largest < rows) {
        material->topics = setup->own_topics;
        material->topic_count = (int)hidden->classes;
        chance = 100.0 * (double)largest / (double)rows;
    }
    set_number(setup->facts, "lambda", material->lambda);
    set_number(setup->facts, "adversary_chance", chance);
    json_object_set_new(setup->facts, "adversary_accuracy", json_null());
    return EMO_OK;
}

const method METHOD_GRL = {
    .name = "grl",
    .title = "gradient reversal",
    .description = "An adversary tries to name the topic, and the classifier learns to hide it.",
    .prepare = prepare};
