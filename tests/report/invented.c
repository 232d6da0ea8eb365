#include "invented.h"

#include "base/random.h"

static const char *const METHODS[] = {"baseline", "mask", "grl"};

static const char RESULT[] =
    "{'format': 1, 'version': '0', 'data': 'invented.csv', 'score': 'accuracy',"
    " 'distinct_texts': 9, 'units': 9, 'dropped': 2, 'truncated': 0, 'seed': 1, 'margin': 2.0,"
    " 'classifier': {'description': 'an invented classifier'},"
    " 'plan': {'folds': 3, 'folds_run': 3, 'controls': 1, 'fits': 9, 'tested_rows': 9,"
    "          'held_out': []},"
    " 'topic_source': 'discovered', 'outliers': 1, 'outlier_share': 7.5, 'topic_check': null,"
    " 'association': {'value': 17.24, 'low': 14.06, 'high': 20.42, 'verdict': 'found'},"
    " 'constant_f1': 16.3, 'constant_macro_f1': 4.0, 'constant_answer': [],"
    " 'labels': [], 'topics': [], 'methods': {}, 'recommended': 'baseline',"
    " 'recommendation': 'Change nothing.', 'caveats': ['These numbers are invented.']}";

static const char METHOD[] =
    "{'description': 'An invented method.', 'plain': 61.0, 'macro_f1': 60.0, 'balanced': 55.0,"
    " 'against_topic': 41.0, 'against_topic_rows': 9, 'balanced_gain': null, 'in_topic': 60.0,"
    " 'cross_topic': 52.0, 'control_gap': 6.5, 'fits': 3, 'collapsed': 0, 'constant': {},"
    " 'excess_gap': {'value': 1.5, 'low': -0.04, 'high': 3.04, 'verdict': 'inconclusive',"
    "                'more_rows': 4300, 'reason': 'wide_interval',"
    "                'explanation': 'The interval is too wide.'},"
    " 'reliance': {'value': 12.0, 'low': 9.0, 'high': 15.0, 'verdict': 'found'},"
    " 'per_label': [], 'reliance_by_label': [], 'matrix': [], 'by_topic': []}";

static json_t *parse(const char *apostrophed) {
    g_autofree char *text = g_strdelimit(g_strdup(apostrophed), "'", '"');
    return json_loads(text, 0, NULL);
}

static void append(json_t *object, const char *name, json_t *value) {
    json_array_append_new(json_object_get(object, name), value);
}

static json_t *invent_topic(audit_shape shape, int id, size_t size, rng *random) {
    json_t *topic = json_pack("{si,so,sI,s[sss],sb,s[],s[],s[],s[]}", "id", id, "name",
                              json_sprintf("subject, matter, number %d", id), "size",
                              (json_int_t)size, "words", "subject", "matter", "number",
                              "emotion_words", id == 2, "counts", "means", "npmi", "significant");
    for (int label = 0; label < shape.labels; label++) {
        const double npmi = 0.2 * rng_normal(random);
        append(topic, "counts", json_integer((json_int_t)size / shape.labels));
        append(topic, "means", json_real((1 + npmi) / shape.labels));
        append(topic, "npmi", json_real(npmi));
        append(topic, "significant", json_boolean(npmi * npmi > 0.04));
    }
    return topic;
}

static json_t *invent_method(audit_shape shape, size_t topic_size, rng *random) {
    json_t *method = parse(METHOD);
    for (int topic = 0; topic < shape.topics; topic++) {
        json_t *scores = json_array();
        for (int tested = 0; tested < shape.topics; tested++)
            json_array_append_new(scores,
                                  json_real((topic == tested ? 52 : 60) + rng_normal(random)));
        append(method, "matrix", scores);
        append(method, "by_topic",
               json_pack("{si,sI,sf,sf,sf,sf}", "topic", topic, "rows", (json_int_t)topic_size,
                         "in_topic", 60.0, "cross_topic", 52.0, "gap", 8.0, "control_gap", 6.5));
    }
    json_object_set(method, "control_matrix", json_object_get(method, "matrix"));
    return method;
}

static json_t *invent_result(audit_shape shape, rng *random) {
    static const char *const tasks[] = {"single", "multi", "rating"};
    const size_t topic_size = shape.rows / (size_t)(shape.topics + 1);
    json_t *result = parse(RESULT);
    json_object_set_new(result, "task", json_string(tasks[shape.task]));
    json_object_set_new(result, "rows", json_integer((json_int_t)shape.rows));
    for (int label = 0; label < shape.labels; label++)
        append(result, "labels",
               json_pack("{so,sI,sf}", "name", json_sprintf("label %d", label), "count",
                         (json_int_t)shape.rows / shape.labels, "mean", 1.0 / shape.labels));
    for (int topic = 0; topic < shape.topics; topic++) {
        append(result, "topics", invent_topic(shape, topic, topic_size, random));
        append(json_object_get(result, "plan"), "held_out", json_integer(topic));
    }
    for (size_t i = 0; i < COUNT_OF(METHODS); i++)
        json_object_set_new(json_object_get(result, "methods"), METHODS[i],
                            invent_method(shape, topic_size, random));
    return result;
}

static void invent_row(invented_audit *audit, size_t row, rng *random) {
    audit_details *details = audit->details;
    const size_t labels = (size_t)details->labels;
    const int topic = (int)(row % (size_t)(details->held_out + 1)) - 1;
    rng place = rng_derive(0, "place", (uint64_t)topic);
    g_autofree char *text = g_strdup_printf("This is what was written in row %zu.", row + 1);
    audit->truth[row * labels + row % labels] = 1;
    details->rows[row] = (audit_row){
        .number = row + 1,
        .text = g_string_chunk_insert(audit->texts, text),
        .truth = audit->truth + row * labels,
        .topic = topic,
        .unseen_model = topic,
        .x = (float)(rng_uniform(&place) + 0.03 * rng_normal(random)),
        .y = (float)(rng_uniform(&place) + 0.03 * rng_normal(random)),
        .tested = true,
        .against_topic = topic >= 0 && row % 3 == 0,
    };
    for (int method = 0; method < details->methods; method++)
        for (int model = MODEL_SEEN; model < details->held_out; model++)
            details->answers[details_index(details, method, model, row) +
                             (row + (size_t)(method + model + 1)) % labels] = ANSWER_STEPS;
}

invented_audit invent_audit(audit_shape shape) {
    rng random = rng_derive(1, "invented audit", 0);
    const size_t labels = (size_t)shape.labels;
    invented_audit audit = {
        .result = invent_result(shape, &random),
        .details = g_new(audit_details, 1),
        .truth = g_new0(float, (shape.rows * labels)),
        .texts = g_string_chunk_new(1 << 16),
    };
    *audit.details = (audit_details){
        .task = shape.task,
        .row_count = shape.rows,
        .labels = shape.labels,
        .methods = COUNT_OF(METHODS),
        .held_out = shape.topics,
        .rows = g_new(audit_row, shape.rows),
        .present_above = g_new0(float, labels),
        .lowest = g_new0(float, labels),
        .highest = g_new(float, labels),
        .answers = g_malloc0(COUNT_OF(METHODS) * (size_t)(1 + shape.topics) * shape.rows * labels),
    };
    for (size_t label = 0; label < labels; label++)
        audit.details->highest[label] = 1;
    for (size_t row = 0; row < shape.rows; row++)
        invent_row(&audit, row, &random);
    return audit;
}

void invented_audit_clear(invented_audit *audit) {
    json_decref(audit->result);
    audit_details_free(audit->details);
    g_free(audit->truth);
    g_string_chunk_free(audit->texts);
}
