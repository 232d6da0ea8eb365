#include "study/audit/audit_result.h"

#include <math.h>

#include "store/json_value.h"
#include "study/audit/audit_collect.h"
#include "study/audit/audit_method_result.h"
#include "study/audit/audit_recommend.h"
#include "study/audit/audit_words.h"

enum { LISTED_DROPPED_ROWS = 100 };

static const char *const SCORE_NAMES[] = {
    [TASK_SINGLE] = "accuracy", [TASK_MULTI] = "micro-F1", [TASK_RATING] = RATING_SCORE};

static json_t *labels_json(const audit_subject *subject) {
    const sample *data = &subject->data;
    json_t *list = json_array();
    for (int label = 0; label < data->labels; label++) {
        const size_t count = sample_count(data, label);
        const double mean = data->task == TASK_RATING
                                ? subject_unscaled(subject, label, data->present_above[label])
                                : (double)count / (double)data->rows;
        json_array_append_new(list,
                              json_pack("{ss sI so}", "name", subject->source->labels.names[label],
                                        "count", (json_int_t)count, "mean", json_float(mean)));
    }
    return list;
}

static json_t *dropped_json(const corpus *source) {
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(source->dropped_count, LISTED_DROPPED_ROWS); i++)
        json_array_append_new(list,
                              json_pack("{sI ss}", "line", (json_int_t)source->dropped[i].line,
                                        "reason", source->dropped[i].reason));
    return list;
}

static json_t *columns_json(const column_names *columns) {
    return json_pack("{ss? ss? ss? ss?}", "text", columns->text, "label", columns->label, "topic",
                     columns->topic, "group", columns->group);
}

static json_t *corpus_json(const audit_subject *whole) {
    const corpus *source = whole->source;
    g_autofree char *name = g_filename_display_basename(source->path);
    return json_pack("{ss so ss ss sI sI sI sI so so}", "data", name, "columns",
                     columns_json(&source->columns), "task", task_name(source->labels.task),
                     "score", SCORE_NAMES[source->labels.task], "rows", (json_int_t)source->rows,
                     "distinct_texts", (json_int_t)source->text_count, "units",
                     (json_int_t)source->unit_count, "dropped", (json_int_t)source->dropped_count,
                     "dropped_rows", dropped_json(source), "labels", labels_json(whole));
}

static json_t *audited_classifier_json(const audit_state *state) {
    const classifier *audited = state->model;
    if (state->given)
        return json_incref(state->given->classifier);
    json_t *about = classifier_json(audited);
    json_object_set_new(about, "kind", json_string(audited->name));
    json_object_set_new(about, "description", json_string(audited->description));
    return about;
}

static json_t *plan_json(const audit_state *state) {
    const audit_plan *plan = state->plan;
    const size_t fits = state->methods.count * plan->fits;
    json_t *held_out = json_array();
    for (size_t column = 0; column < plan->held_out; column++)
        json_array_append_new(held_out, json_integer(plan->held_out_ids[column]));
    return json_pack("{si si sI sI sI so}", "folds", plan->folds, "folds_run", plan->folds_run,
                     "controls", (json_int_t)(plan->runs ? plan->runs - 1 : 0), "fits",
                     (json_int_t)fits, "tested_rows", (json_int_t)plan->tested.count, "held_out",
                     held_out);
}

static json_t *cells_json(const audit_subject *subject, size_t id) {
    const topic_table *table = subject->listed;
    json_t *counts = json_array(), *means = json_array();
    json_t *npmi = json_array(), *significant = json_array();
    for (int label = 0; label < subject->data.labels; label++) {
        const size_t cell = id * subject->data.labels + label;
        const double mean = fmax(0, table->overall[label] + table->leanings[cell]);
        json_array_append_new(counts, json_integer((json_int_t)table->counts[cell]));
        json_array_append_new(means, json_float(subject_unscaled(subject, label, mean)));
        json_array_append_new(npmi, json_float(topic_table_npmi(table, id, label)));
        json_array_append_new(significant, json_boolean(subject->significant[cell]));
    }
    return json_pack("{so so so so}", "counts", counts, "means", means, "npmi", npmi, "significant",
                     significant);
}

static json_t *topics_json(const audit_subject *subject) {
    const topic_set *set = subject->topics.set;
    json_t *list = topic_set_json(set);
    for (size_t id = 0; id < set->count; id++)
        json_object_update_new(json_array_get(list, id), cells_json(subject, id));
    json_t *object = topic_set_origin_json(set);
    json_object_update_new(
        object, json_pack("{sI so so}", "outliers", (json_int_t)set->outliers, "outlier_share",
                          json_float(100.0 * (double)set->outliers / (double)subject->data.rows),
                          "topics", list));
    return object;
}

static json_t *association_json(finding judged, const topic_view *view) {
    json_t *object = finding_json(judged);
    set_number(object, "p", view->tie.p);
    return object;
}

static json_t *data_findings_json(const audit_subject *subject) {
    const data_findings judged = judge_data(subject);
    const topic_view *check = &subject->check;
    json_t *checked = json_null();
    if (check->set)
        checked = json_pack("{sI sI so sb}", "topics", (json_int_t)check->set->count, "outliers",
                            (json_int_t)check->set->outliers, "association",
                            association_json(judged.check, check), "passed",
                            judged.association.reason != REASON_TOPICS_ARE_LABELS);
    return json_pack("{so so}", "association",
                     association_json(judged.association, &subject->topics), "topic_check",
                     checked);
}

static json_t *constant_json(const audit_state *state) {
    const audit_subject *subject = state->subject;
    const answer_scores *scores = &state->constant->scores;
    json_t *answer = json_array();
    for (int label = 0; label < subject->data.labels; label++)
        if (subject->data.task == TASK_RATING)
            json_array_append_new(
                answer, json_float(subject_unscaled(subject, label, scores->answers[label])));
        else if (scores->answers[label] > 0)
            json_array_append_new(answer, json_string(subject->source->labels.names[label]));
    return json_pack("{so so so}", "constant_f1", json_float(scores->plain), "constant_macro_f1",
                     json_float(scores->metrics->macro_f1), "constant_answer", answer);
}

static json_t *methods_json(const audit_state *state) {
    const method *const *methods = state->methods.methods;
    json_t *parts = json_object();
    for (size_t i = 0; i < state->methods.count; i++)
        json_object_set_new(parts, methods[i]->name, method_result_json(state, i));
    json_t *object = json_pack("{so}", "methods", parts);
    json_object_update_new(object, recommendation_json(state));
    if (state->given) {
        json_object_set_new(json_object_get(parts, methods[0]->name), "description",
                            json_string("The classifier as it was given."));
        json_object_set_new(
            object, "recommendation",
            json_string("No fix was tried, since nothing was trained. An audit without "
                        "--predictions or --model compares fixes on this data."));
    }
    return object;
}

void audit_result_start(const audit_subject *whole, json_t *result) {
    json_object_update_new(result,
                           json_pack("{si ss}", "format", AUDIT_FORMAT, "version", EMO_VERSION));
    json_object_update_new(result, corpus_json(whole));
    json_object_update_new(result, topics_json(whole));
    json_object_set_new(result, "assign_outliers", json_boolean(whole->options->assign_outliers));
    json_object_update_new(result, data_findings_json(whole));
    json_object_set_new(result, "collect", cells_to_collect_json(whole));
}

void audit_result_finish(const audit_state *state, json_t *result) {
    const settings *options = state->subject->options;
    json_object_update_new(result,
                           json_pack("{si ss? sf so so}", "seed", options->seed, "recipe",
                                     options->recipe, "margin", options->margin, "classifier",
                                     audited_classifier_json(state), "plan", plan_json(state)));
    json_object_set_new(result, "sample", audit_sample_json(state->sampled));
    json_object_set_new(result, "truncated", json_integer((json_int_t)state->cut));
    json_object_set(result, "predictions", state->given ? state->given->account : json_null());
    json_object_update_new(result, constant_json(state));
    json_object_update_new(result, methods_json(state));
    json_object_set_new(result, "caveats", caveats_json(state));
}
