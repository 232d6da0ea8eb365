/* Gradient reversal (Ganin and Lempitsky 2015): an adversary learns to name the topic from the
 * classifier's last hidden layer, which learns to hide it. Outliers are no class of its. */
#include <math.h>

#include "study/method.h"

static emo_status prepare(const audit_subject *subject, const progress *listener,
                          method_setup *setup, emo_error *error) {
    (void)listener, (void)error;
    const topic_table *table = topics_to_hide(subject);
    fit_material *material = &setup->material;
    material->lambda = (float)subject->options->lambda;
    material->ramp_lambda = subject->options->ramp_lambda;
    size_t largest = 0;
    for (size_t id = 0; id < table->topics; id++)
        largest = MAX(largest, table->sizes[id]);
    double chance = NAN;
    if (topic_table_used(table) >= 2) {
        material->topics = table->row_topics;
        material->topic_count = (int)table->topics;
        chance = 100.0 * (double)largest / (double)table->rows;
    }
    json_object_set_new(setup->facts, "lambda", json_float(material->lambda));
    json_object_set_new(setup->facts, "adversary_chance", json_float(chance));
    json_object_set_new(setup->facts, "adversary_accuracy", json_null());
    return EMO_OK;
}

const method METHOD_GRL = {
    "grl", "gradient reversal",
    "An adversary tries to name the topic, and the classifier learns to hide it.", prepare};
