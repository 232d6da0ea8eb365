#include "report/evidence.h"

#include "report/format.h"
#include "store/json_file.h"

typedef struct cell {
    const json_t *topic;
    size_t label;
} cell;

static const json_t *entry(cell place, const char *name) {
    return json_array_get(json_object_get(place.topic, name), place.label);
}

/* The significant cell with the highest NPMI, among the topics that the finding counts. */
static cell strongest_cell(const json_t *result) {
    const json_t *topics = json_object_get(result, "topics");
    const size_t labels = json_array_size(json_object_get(result, "labels"));
    cell best = {NULL, 0};
    for (size_t id = 0; id < json_array_size(topics); id++) {
        cell next = {json_array_get(topics, id), 0};
        if (json_is_true(json_object_get(next.topic, "emotion_words")))
            continue;
        for (; next.label < labels; next.label++)
            if (json_is_true(entry(next, "significant")) &&
                json_number_value(entry(next, "npmi")) > json_number_value(entry(best, "npmi")))
                best = next;
    }
    return best;
}

char *evidence_of_association(const json_t *result) {
    const cell best = strongest_cell(result);
    if (!best.topic)
        return g_strdup("");
    const json_t *label = json_array_get(json_object_get(result, "labels"), best.label);
    const char *label_name = json_text_or(label, "name", "");
    const char *topic_name = json_text_or(best.topic, "name", "");
    const double here = json_number_value(entry(best, "means"));
    const double overall = json_number_value(json_object_get(label, "mean"));
    if (member_is(result, "task", "rating"))
        return g_strdup_printf("In the topic \"%s\", %s averages %s, against %s overall.",
                               topic_name, label_name, format_decimal(here, 2).text,
                               format_decimal(overall, 2).text);
    return g_strdup_printf(
        "In the topic \"%s\", %s%% of the texts are labelled %s, against %s%% overall.", topic_name,
        format_decimal(100 * here, 0).text, label_name,
        format_decimal(100 * overall, overall < 0.02).text);
}

char *evidence_of_gap(const json_t *method) {
    if (!member_is_number(method, "control_gap"))
        return g_strdup("");
    return g_strdup_printf("It scores %s on seen topics and %s on unseen ones; the change in label "
                           "mix alone costs %s.",
                           format_points(method, "in_topic").text,
                           format_points(method, "cross_topic").text,
                           format_points(method, "control_gap").text);
}

char *evidence_of_reliance(const json_t *method) {
    if (!member_is_number(method, "against_topic"))
        return g_strdup("");
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "It scores %s on all texts, and %s on those whose label is unusual for their "
                    "topic.",
                    format_points(method, "plain").text,
                    format_points(method, "against_topic").text);
    const json_t *reliance = json_object_get(method, "reliance");
    const json_t *noise = json_object_get(reliance, "noise_to_explain");
    if (member_is(reliance, "verdict", "found") && json_is_number(noise))
        g_string_append_printf(text,
                               " Wrong labels look like reliance: to explain all of this, %s%% of "
                               "the labels would have to be random.",
                               format_decimal(json_number_value(noise), 0).text);
    return g_string_free(text, FALSE);
}
