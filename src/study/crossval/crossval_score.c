/* Each task's scores over all folds, their intervals, and the paired tests between tasks. */
#include "stats/resampled.h"
#include "store/json_value.h"
#include "study/classifiers/scorecard.h"
#include "study/crossval/crossval.h"

/* The score that intervals and tests are about. */
static double headline(const json_t *card) {
    const json_t *rmse = json_object_get(card, "rmse");
    return json_number_value(rmse ? rmse : json_object_get(card, "micro_f1"));
}

/* Scores `count` of the tested rows from `first` on. `answers` has all tested rows. */
static emo_status score_span(const crossval *self, int target_index, const float *answers,
                             size_t first, size_t count, json_t *card, emo_error *error) {
    const target_info *meaning = &self->basis.info->targets[target_index];
    AUTO_FREE float *truth = NULL;
    TRY(rows_gather(self->basis.job->data.targets[target_index].values, meaning->count,
                    self->tested + first, count, &truth, error));
    return scorecard_add(card, meaning, truth, answers + first * meaning->count, count, error);
}

static emo_status score_folds(const crossval *self, task_id id, int target_index, json_t *card,
                              emo_error *error) {
    const task_run *run = &self->runs[id];
    json_auto_t *folds = json_array();
    json_int_t collapsed = 0;
    size_t first = 0;
    for (int fold = 0; fold < self->fold_count; first += self->folds[fold++].test.count) {
        const size_t count = self->folds[fold].test.count;
        json_auto_t *own = json_pack("{s:I}", "rows", (json_int_t)count);
        TRY(score_span(self, target_index, run->answers, first, count, own, error));
        json_object_del(own, "task");
        json_object_del(own, "labels");
        json_object_del(own, "confusion");
        json_array_append(folds, own);
        if (!run->folds)
            continue;
        const task_fold *trained = &run->folds[fold];
        const fit_facts *facts = &trained->result->facts;
        const bool one_answer = fit_collapsed(&trained->planned, trained->result);
        collapsed += one_answer;
        json_object_set_new(own, "collapsed", json_boolean(one_answer));
        json_object_set_new(own, "restarted", json_boolean(facts->restarted));
        json_object_set_new(own, "best_epoch", json_integer((json_int_t)facts->epoch));
        if (run->setup.material.topic_count)
            set_number(own, "adversary_accuracy", 100 * facts->adversary_accuracy);
    }
    json_object_set_new(card, "collapsed_folds", json_integer(collapsed));
    json_object_set(card, "folds", folds);
    return EMO_OK;
}

/* {value, low, high} of the card's headline less the rival's, which may be NULL. */
static json_t *interval_json(const crossval *self, const json_t *card, const json_t *rival,
                             double *p) {
    g_autofree double *values = g_new(double, self->fold_count);
    double trained = 0;
    for (int fold = 0; fold < self->fold_count; fold++) {
        values[fold] = headline(json_array_get(json_object_get(card, "folds"), (size_t)fold)) -
                       headline(json_array_get(json_object_get(rival, "folds"), (size_t)fold));
        trained += (double)(self->basis.data->rows - self->folds[fold].test.count);
    }
    const fold_values folds = {values, (size_t)self->fold_count,
                               (double)self->tested_count / trained};
    const double value = headline(card) - headline(rival), radius = resampled_radius(folds);
    double low = value - radius, high = value + radius;
    if (rival) {
        *p = resampled_p(folds, value);
    } else {
        low = low < 0 ? 0 : low;
        high = high > 100 && !json_object_get(card, "rmse") ? 100 : high;
    }
    return json_pack("{s:o, s:o, s:o}", "value", json_float(value), "low", json_float(low), "high",
                     json_float(high));
}

static emo_status score_task(const crossval *self, task_id id, json_t *card, emo_error *error) {
    const task_run *run = &self->runs[id];
    const int last = self->basis.info->target_count - 1;
    const int own = id == TEXT_TO_APPRAISAL ? last : 0;
    TRY(score_span(self, own, run->answers, 0, self->tested_count, card, error));
    if (run->appraisals)
        TRY(score_span(self, last, run->appraisals, 0, self->tested_count, card, error));
    TRY(score_folds(self, id, own, card, error));
    json_object_set_new(card, "interval", interval_json(self, card, NULL, NULL));
    json_object_set_new(card, "upper_bound", json_boolean(task_at(id)->reads == READS_NOTHING));
    return EMO_OK;
}

/* An oracle cannot lose to its own members, so it is only set against another oracle. */
static bool are_comparable(task_id a, task_id b) {
    return a != TEXT_TO_APPRAISAL && b != TEXT_TO_APPRAISAL &&
           (task_at(a)->reads == READS_NOTHING) == (task_at(b)->reads == READS_NOTHING);
}

/* Each task meets only the first that it can be compared with: testing all pairs would spend the
 * power of every test on questions that nobody asked. */
static json_t *comparisons_json(const crossval *self, const json_t *cards) {
    const task_list *tasks = &self->tasks;
    json_t *list = json_array();
    double p[TASK_END];
    size_t count = 0;
    for (int own = 1; own < tasks->count; own++) {
        int first = 0;
        while (first < own && !are_comparable(tasks->asked[first], tasks->asked[own]))
            first++;
        if (first == own)
            continue;
        const char *rival = task_at(tasks->asked[first])->name;
        const char *name = task_at(tasks->asked[own])->name;
        json_t *entry = json_pack("{s:s, s:s}", "task", name, "against", rival);
        json_object_update_new(entry, interval_json(self, json_object_get(cards, name),
                                                    json_object_get(cards, rival), &p[count++]));
        json_array_append_new(list, entry);
    }
    for (size_t i = 0; i < count; i++)
        json_object_update_new(json_array_get(list, i),
                               json_pack("{s:o, s:o}", "p", json_float(p[i]), "p_holm",
                                         json_float(holm_adjusted(p, count, i))));
    return list;
}

emo_status crossval_score(const crossval *self, json_t *result, emo_error *error) {
    json_auto_t *cards = json_object();
    for (int i = 0; i < self->tasks.count; i++) {
        const task_spec *spec = task_at(self->tasks.asked[i]);
        json_auto_t *card = json_object();
        TRY(score_task(self, self->tasks.asked[i], card, error));
        if (i == 0)
            json_object_update(result, card);
        json_object_set_new(card, "description",
                            json_string(crossval_reads_votes(self, self->tasks.asked[i])
                                            ? "annotators' votes to emotion"
                                            : spec->description));
        json_object_set(cards, spec->name, card);
    }
    json_object_set(result, "tasks", cards);
    json_object_set_new(result, "comparisons", comparisons_json(self, cards));
    return EMO_OK;
}
