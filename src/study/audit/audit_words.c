#include "study/audit/audit_words.h"

#include <math.h>

#include "store/json_value.h"
#include "study/estimate.h"

/* Below this many rows, a label's own figures are mostly noise. */
enum { RARE_LABEL = 10 };

static const char *const VERDICTS[] = {[VERDICT_FOUND] = "found",
                                       [VERDICT_NEGLIGIBLE] = "negligible",
                                       [VERDICT_INCONCLUSIVE] = "inconclusive",
                                       [VERDICT_INVALID] = "invalid"};

static const struct {
    const char *code, *explanation;
} REASONS[] = {
    [REASON_WIDE_INTERVAL] = {"wide_interval",
                              "The interval allows both a real effect and a negligible one."},
    [REASON_REVERSED] = {"reversed", "The effect points the other way, by more than the margin."},
    [REASON_NO_ASSOCIATION] =
        {"no_association", "Topic and label are not clearly tied beyond chance, so there is "
                           "nothing to rely on, unless the tie is too faint for this many rows."},
    [REASON_MISSING_COVERAGE] =
        {"missing_coverage", "The classifier does lose on unseen topics, but topic and label are "
                             "hardly tied: that is missing coverage, and no sign of topic bias."},
    [REASON_TOPICS_ARE_LABELS] =
        {"topics_are_labels",
         "These topics cannot be told from the labels: they may be clusters of feelings, or the "
         "rows too few to show otherwise. Pass your own with --topic COL."},
    [REASON_TOO_FEW_TOPICS] = {"too_few_topics",
                               "Fewer than two topics can be compared. Add rows, lower "
                               "--min-topic-size, or pass your own topics with --topic COL."},
    [REASON_INSEPARABLE] = {"inseparable", "Topic and label nearly always go together, so no test "
                                           "can tell which of them the classifier follows."},
    [REASON_TOPICS_TOO_SMALL] =
        {"topics_too_small",
         "The topics are so small that a tie to the labels would not show beside chance."},
    [REASON_NONE_HELD_OUT] = {"none_held_out",
                              "No topic was held out. Leave out --held-out, or pass 2 or more."},
    [REASON_NO_CONTROL] = {"no_control", "No control was run. Pass --controls 1."},
    [REASON_NO_BETTER_THAN_CONSTANT] = {"no_better_than_constant",
                                        "The classifier does not beat the best constant answer "
                                        "beyond noise."},
    [REASON_COLLAPSED_FITS] = {"collapsed_fits",
                               "Over a tenth of the fits gave one answer to every text."},
    [REASON_NOT_TRAINED] = {"not_trained", "This takes training without each topic "
                                           "in turn, and this classifier exists already."},
    [REASON_TRAINED_ON_ROWS] = {"trained_on_rows",
                                "The model was trained on these rows, which hides reliance. Audit "
                                "it on rows that it has not seen."},
};

json_t *finding_json(finding judged) {
    json_t *object = estimate_json(judged.estimate);
    json_t *more = isnan(judged.more_rows) ? json_null() : json_integer(llround(judged.more_rows));
    json_object_update_new(object,
                           json_pack("{ss ss? ss? so}", "verdict", VERDICTS[judged.verdict],
                                     "reason", REASONS[judged.reason].code, "explanation",
                                     REASONS[judged.reason].explanation, "more_rows", more));
    return object;
}

static void topic_caveats(const audit_state *state, json_t *list) {
    const topic_set *set = state->whole->topics.set;
    const size_t rows = state->whole->data.rows, held_out = state->plan->held_out;
    size_t feelings = 0;
    for (size_t id = 0; id < set->count; id++)
        feelings += set->topics[id].names_feelings;
    if (feelings)
        json_array_append_new(
            list, json_sprintf("Topics whose top words name feelings (%zu of %zu) may be labels in "
                               "disguise. They are in the tables but not in the three findings.",
                               feelings, set->count));
    if (set->count && set->feelings_unchecked)
        json_array_append_new(
            list, json_string("Most texts do not read as English, so topics that only name "
                              "feelings were not set aside, and may pass for topic bias. Read the "
                              "topics, or pass --emotion-words FILE."));
    if (set->by_lda || set->saved[0])
        json_array_append_new(
            list,
            json_sprintf("Labels cannot be erased from %s, so the check uses topics found "
                         "afresh in embeddings without the labels. It shows whether the corpus "
                         "has topic bias, not how much of the figures here is the labels' own "
                         "words.",
                         set->by_lda ? "LDA's word counts" : "saved topics"));
    if (set->clustering.sample)
        json_array_append_new(
            list,
            json_sprintf("All texts together form poor clusters, as many near copies do. So the "
                         "topics were found in a random %zu, and the other texts took their "
                         "neighbours' topics.",
                         set->clustering.sample));
    if (set->count && 2 * set->outliers > rows)
        json_array_append_new(
            list, json_sprintf("%zu%% of the rows are in no topic, and the findings are about the "
                               "rest.%s",
                               100 * set->outliers / rows,
                               set->discovered && !set->by_lda
                                   ? " --assign-outliers gives each the nearest."
                                   : ""));
    if (held_out && held_out < set->count)
        json_array_append_new(
            list,
            json_sprintf("Only %zu of the %zu topics were held out: those among the %d "
                         "largest with at least %d independent texts.",
                         held_out, set->count, MIN(state->whole->options->held_out, MOST_HELD_OUT),
                         FEWEST_HELD_OUT_UNITS));
}

static void row_caveats(const audit_state *state, json_t *list) {
    if (state->sampled)
        json_array_append_new(
            list, json_sprintf("The topics and the association cover all %zu rows, but the "
                               "classifiers were trained and scored on a random %zu, and their "
                               "intervals are those of so many rows. A classifier trained on all "
                               "rows may differ; --sample 0 uses them.",
                               state->whole->data.rows, state->subject->data.rows));
    if (state->whole->surplus_count)
        json_array_append_new(list,
                              json_sprintf("Some texts stand so often that they would outweigh all "
                                           "others. %zu of their copies are in the topics' counts, "
                                           "but not in the training, the scores or the findings.",
                                           state->whole->surplus_count));
    const sample *data = &state->subject->data;
    size_t rare = 0;
    for (int label = 0; data->task != TASK_RATING && label < data->labels; label++)
        rare += sample_count(data, label) < RARE_LABEL;
    if (rare)
        json_array_append_new(
            list, json_sprintf("Labels with fewer than %d rows (%zu of %d) can hardly be learnt; "
                               "their own figures mean little, and they lower macro-F1.",
                               RARE_LABEL, rare, data->labels));
}

static void fit_caveats(const audit_state *state, json_t *list) {
    const audit_plan *plan = state->plan;
    for (size_t i = 0; i < state->methods.count; i++)
        if (state->scores[i]->collapsed_count)
            json_array_append_new(
                list, json_sprintf("%zu of the %zu fits of %s gave one answer to every text. They "
                                   "are listed, and are part of its scores.",
                                   state->scores[i]->collapsed_count, plan->fits,
                                   state->methods.methods[i]->name));
    for (size_t i = 0; i < state->methods.count; i++)
        if (state->scores[i]->restarted)
            json_array_append_new(list,
                                  json_sprintf("%zu of the %zu fits of %s collapsed at the first "
                                               "try, and were trained again with another seed.",
                                               state->scores[i]->restarted, plan->fits,
                                               state->methods.methods[i]->name));
    if (plan->folds_run < plan->folds)
        json_array_append_new(
            list, json_sprintf("%d of %d folds %s run, so %zu of the %zu rows were tested. --folds "
                               "%d tests all, for narrower intervals at about %d times the cost.",
                               plan->folds_run, plan->folds, plan->folds_run > 1 ? "were" : "was",
                               plan->tested.count, state->subject->data.rows, plan->folds,
                               plan->folds / plan->folds_run));
}

json_t *caveats_json(const audit_state *state) {
    json_t *list = json_array();
    if (state->given)
        json_array_extend(list, state->given->caveats);
    topic_caveats(state, list);
    row_caveats(state, list);
    fit_caveats(state, list);
    return list;
}
