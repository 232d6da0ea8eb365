#include "study/audit/audit_method_result.h"

#include <math.h>

#include "store/json_value.h"
#include "study/audit/audit_words.h"
#include "study/classifiers/scorecard.h"
#include "study/estimate.h"

static json_t *per_label_json(const audit_subject *subject, const metrics *scores) {
    json_t *list = json_array();
    for (int label = 0; label < subject->data.labels; label++) {
        json_t *entry = json_pack("{ss}", "name", subject->source->labels.names[label]);
        const task_kind task = subject->data.task;
        const double scale =
            task == TASK_RATING ? subject->highest[label] - subject->lowest[label] : 1;
        scorecard_label(entry, task, &scores->per_label[label], scale);
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *answer_scores_json(const answer_scores *scores) {
    return json_pack("{so so so so}", "plain", json_float(scores->plain), "macro_f1",
                     json_float(scores->metrics->macro_f1), "balanced",
                     json_float(scores->balanced), "against_topic",
                     json_float(scores->against_topic));
}

static void add_scores(const audit_state *state, size_t index, json_t *part) {
    const method_scores *scores = state->scores[index];
    json_object_update_new(part, answer_scores_json(&scores->seen));
    json_object_set_new(part, "against_topic_rows",
                        json_integer((json_int_t)scores->seen.against_topic_rows));
    json_object_set_new(part, "balanced_gain",
                        index ? estimate_json(scores->balanced_gain) : json_null());
    set_number(part, "validation_balanced", scores->validation_balanced);
    set_number(part, "validation_reliance", scores->validation_reliance);
    json_object_set_new(part, "per_label", per_label_json(state->subject, scores->seen.metrics));
    json_t *constant = answer_scores_json(&state->constant->scores);
    set_number(constant, "in_topic", state->constant->in_topic);
    json_object_set_new(part, "constant", constant);
}

static double difference(topic_scores scores) {
    return scores.in_topic - scores.cross_topic;
}

static json_t *topic_scores_json(topic_scores scores) {
    return json_pack("{so so so}", "in_topic", json_float(scores.in_topic), "cross_topic",
                     json_float(scores.cross_topic), "gap", json_float(difference(scores)));
}

/* The mean of the runs from `first` up to `end`; [] if there are none. */
static json_t *matrix_json(const method_scores *scores, size_t first, size_t end) {
    json_t *rows = json_array();
    const size_t topics = first < end ? scores->matrices[first]->topics : 0;
    for (size_t held_out = 0; held_out < topics; held_out++) {
        json_t *row = json_array();
        for (size_t column = 0; column < topics; column++) {
            double sum = 0;
            for (size_t run = first; run < end; run++)
                sum += scores->matrices[run]->scores[held_out * topics + column];
            json_array_append_new(row, json_float(sum / (double)(end - first)));
        }
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *by_topic_json(const audit_state *state, const method_scores *scores) {
    json_t *list = json_array();
    for (size_t column = 0; column < state->plan->held_out; column++) {
        const gap_matrix *real = scores->matrices[0];
        json_t *entry = json_pack("{si sI}", "topic", state->plan->held_out_ids[column], "rows",
                                  (json_int_t)partition_class(real->columns, column).count);
        json_object_update_new(entry, topic_scores_json(gap_of_topic(real, real->scores, column)));
        double control = scores->runs > 1 ? 0 : NAN;
        for (size_t run = 1; run < scores->runs; run++) {
            const gap_matrix *shuffled = scores->matrices[run];
            control += difference(gap_of_topic(shuffled, shuffled->scores, column)) /
                       (double)(scores->runs - 1);
        }
        set_number(entry, "control_gap", control);
        set_number(entry, "constant", state->constant->by_topic[column]);
        json_array_append_new(list, entry);
    }
    return list;
}

static topic_scores over_all_topics(const method_scores *scores) {
    const gap_matrix *real = scores->runs ? scores->matrices[0] : NULL;
    return real ? gap_mean(real, real->scores, NULL) : (topic_scores){NAN, NAN};
}

static void add_gaps(const audit_state *state, const method_scores *scores,
                     const method_findings *judged, json_t *part) {
    topic_scores micro = {NAN, NAN}, macro = micro;
    const gap_matrix *real = scores->runs ? scores->matrices[0] : NULL;
    if (real && !isnan(scores->gap.value)) {
        micro = gap_mean(real, real->scores, real->counted);
        macro = gap_mean(real, real->macro_f1, real->counted);
    }
    set_number(part, "in_topic", micro.in_topic);
    set_number(part, "cross_topic", micro.cross_topic);
    set_number(part, "in_topic_macro_f1", macro.in_topic);
    set_number(part, "cross_topic_macro_f1", macro.cross_topic);
    json_object_set_new(part, "gap", finding_json(judged->gap));
    set_number(part, "control_gap", scores->gap.value - scores->excess_gap.value);
    json_object_set_new(part, "excess_gap", finding_json(judged->excess_gap));
    json_object_set_new(part, "all_topics", topic_scores_json(over_all_topics(scores)));
    json_object_set_new(part, "matrix", matrix_json(scores, 0, MIN(scores->runs, 1)));
    json_object_set_new(part, "control_matrix", matrix_json(scores, 1, scores->runs));
    json_object_set_new(part, "by_topic", by_topic_json(state, scores));
}

static void add_reliance(const audit_subject *subject, const method_scores *scores,
                         const method_findings *judged, json_t *part) {
    const bool gated = isnan(judged->reliance.estimate.value);
    json_t *by_label = json_array();
    for (int label = 0; label < subject->data.labels; label++) {
        json_t *entry = json_pack("{ss}", "name", subject->source->labels.names[label]);
        json_object_update_new(entry, estimate_json(gated ? judged->reliance.estimate
                                                          : scores->reliance_by_label[label]));
        json_array_append_new(by_label, entry);
    }
    json_t *reliance = finding_json(judged->reliance);
    set_number(reliance, "noise_to_explain", gated ? NAN : 100 * scores->reliance_noise);
    json_object_set_new(part, "reliance", reliance);
    json_object_set_new(part, "reliance_by_label", by_label);
    json_object_set_new(part, "reliance_check",
                        subject->check.set ? finding_json(judged->reliance_check) : json_null());
}

static void add_fits(const audit_plan *plan, const method_scores *scores, json_t *part) {
    json_t *list = json_array();
    for (size_t i = 0; i < plan->fits; i++) {
        if (!scores->collapsed[i])
            continue;
        const fit_place place = plan_place(plan, i);
        json_t *held_out =
            place.column < 0 ? json_null() : json_integer(plan->held_out_ids[place.column]);
        json_array_append_new(list,
                              json_pack("{so sI sI}", "held_out", held_out, "fold",
                                        (json_int_t)place.fold, "control", (json_int_t)place.run));
    }
    json_object_update_new(part,
                           json_pack("{sI sI sI so}", "fits", (json_int_t)plan->fits, "restarted",
                                     (json_int_t)scores->restarted, "collapsed",
                                     (json_int_t)scores->collapsed_count, "collapsed_fits", list));
}

static json_t *sweep_step_json(const audit_state *state, size_t step) {
    const audit_sweep *sweep = state->sweep;
    const method_scores *scores = sweep->scores[step];
    const method_findings judged = judge_method(state->subject, state->plan, scores);
    json_t *entry = json_pack("{so sI sI}", "lambda", json_float(sweep->materials[step].lambda),
                              "chosen", (json_int_t)sweep->chosen[step], "collapsed",
                              (json_int_t)scores->collapsed_count);
    set_number(entry, "validation_balanced", scores->validation_balanced);
    set_number(entry, "adversary_accuracy", scores->adversary_accuracy);
    json_object_update_new(entry, answer_scores_json(&scores->seen));
    json_object_set_new(entry, "all_topics", topic_scores_json(over_all_topics(scores)));
    json_object_set_new(entry, "reliance", finding_json(judged.reliance));
    return entry;
}

static void add_sweep(const audit_state *state, json_t *part) {
    const audit_sweep *sweep = state->sweep;
    json_t *steps = json_array();
    for (size_t step = 0; step < sweep->count; step++)
        json_array_append_new(steps, sweep_step_json(state, step));
    set_number(part, "lambda", sweep->materials[sweep->commonest].lambda);
    json_object_set_new(part, "lambda_sweep", steps);
}

static json_t *probe_json(const audit_state *state, const method_scores *scores) {
    if (state->plan->fits == 0 || isnan(scores->probe.accuracy))
        return json_null();
    return json_pack("{so so}", "accuracy", json_float(100 * scores->probe.accuracy), "from_labels",
                     json_float(100 * scores->probe.from_labels));
}

json_t *method_result_json(const audit_state *state, size_t method_index) {
    const method_scores *scores = state->scores[method_index];
    const method_setup *setup = &state->setups[method_index];
    const method_findings judged = judge_method(state->subject, state->plan, scores);
    const method *way = state->methods.methods[method_index];
    json_t *part = json_pack("{ss ss sb so}", "title", way->title, "description", way->description,
                             "control", way->is_control, "probe", probe_json(state, scores));
    add_scores(state, method_index, part);
    add_gaps(state, scores, &judged, part);
    add_reliance(state->subject, scores, &judged, part);
    add_fits(state->plan, scores, part);
    json_object_update(part, setup->facts);
    if (scores->adversary_accuracy > 0)
        set_number(part, "adversary_accuracy", scores->adversary_accuracy);
    if (setup->material.topics && state->sweep)
        add_sweep(state, part);
    return part;
}
