#include "store/json_value.h"
#include "study/estimate.h"
#include "study/transfer/transfer_scores.h"

enum { FORMAT = 1 };

/* A verdict needs this share of pairs in which something was learnt that carries over. The mean
 * cannot tell, since one corpus with a dominant label would decide it. */
#define FEWEST_TRANSFERRING 0.25

typedef enum outcome { HELPS, HURTS, NO_GAIN, UNCLEAR, NOTHING_TRANSFERS } outcome;

static const struct {
    const char *code, *sentence;
} OUTCOMES[] = {[HELPS] = {"helps", "Yes, it helps."},
                [HURTS] = {"hurts", "No, it hurts."},
                [NO_GAIN] = {"no_gain", "No, any gain is too small to matter."},
                [UNCLEAR] = {"inconclusive", "These corpora do not settle it."},
                [NOTHING_TRANSFERS] = {"invalid",
                                       "With it or without, hardly a pair beats the best constant "
                                       "answer, so there is nothing to compare."}};

static bool is_above_zero(estimate measured) {
    return measured.value > measured.radius;
}

/* The question has one side: a gain that is sure to be small is a no, however great a loss may be.
 */
static outcome judge(estimate gain, double margin) {
    const double high = gain.value + gain.radius;
    if (is_above_zero(gain) && gain.value >= margin)
        return HELPS;
    return high < 0 ? HURTS : high <= margin ? NO_GAIN : UNCLEAR;
}

static json_t *scores_json(const transfer_state *state, const transfer_scores *scores) {
    json_t *methods = json_object();
    for (size_t way = 0; way < state->methods.count; way++) {
        const transfer_score *own = &scores->methods[way];
        json_object_set_new(methods, state->methods.methods[way]->name,
                            json_pack("{so so so so sI}", "micro_f1", estimate_json(own->micro_f1),
                                      "macro_f1", json_float(own->macro_f1), "gain",
                                      way ? estimate_json(own->gain) : json_null(), "over_constant",
                                      estimate_json(own->over_constant), "collapsed",
                                      (json_int_t)own->collapsed));
    }
    return json_pack("{so so so}", "constant_f1", json_float(scores->constant_f1),
                     "constant_macro_f1", json_float(scores->constant_macro_f1), "methods",
                     methods);
}

static json_t *pair_json(const transfer_state *state, const transfer_pair *pair,
                         const transfer_scores *scores) {
    const transfer_corpus *source = &state->plan->corpora[pair->source];
    json_t *labels = json_array();
    for (int label = 0; label < pair->labels; label++)
        json_array_append_new(labels,
                              json_string(source->data->labels.names[pair->in_source[label]]));
    json_t *entry = json_pack("{ss ss so ss?}", "train", source->name, "test",
                              state->plan->corpora[pair->tested_on].name, "labels", labels,
                              "skipped", pair->skipped);
    if (pair->skipped)
        return entry;
    json_object_update_new(entry, json_pack("{sI sI sI sI}", "train_rows",
                                            (json_int_t)pair->rows.train.count, "validation_rows",
                                            (json_int_t)pair->rows.validation.count, "test_rows",
                                            (json_int_t)pair->rows.test.count, "shared_rows",
                                            (json_int_t)pair->shared_rows));
    json_object_update_new(entry, scores_json(state, scores));
    return entry;
}

static json_t *corpus_json(const transfer_state *state, size_t index) {
    const transfer_corpus *own = &state->plan->corpora[index];
    json_t *fixes = json_object();
    for (size_t way = 1; way < state->methods.count; way++) {
        json_t *facts = json_copy(state->setups[index][way].facts);
        json_object_del(facts, "adversary_accuracy");
        json_object_set_new(fixes, state->methods.methods[way]->name, facts);
    }
    return json_pack(
        "{ss ss sI sI so so}", "name", own->name, "task", task_name(own->data->labels.task), "rows",
        (json_int_t)own->data->rows, "dropped", (json_int_t)own->data->dropped_count, "topics",
        state->topics[index] ? topic_set_json(state->topics[index]) : json_null(), "fixes", fixes);
}

static void add_answer(const transfer_state *state, const transfer_scores *scores, size_t way,
                       json_t *part) {
    const transfer_plan *plan = state->plan;
    const transfer_scores *mean = &scores[plan->pair_count];
    int ran = 0, transferring = 0, better = 0, worse = 0;
    for (size_t i = 0; i < plan->pair_count; i++) {
        const estimate gain = scores[i].methods[way].gain;
        ran += !plan->pairs[i].skipped;
        transferring += is_above_zero(scores[i].methods[0].over_constant) ||
                        is_above_zero(scores[i].methods[way].over_constant);
        better += is_above_zero(gain);
        worse += gain.value < -gain.radius;
    }
    const outcome found = transferring < FEWEST_TRANSFERRING * ran
                              ? NOTHING_TRANSFERS
                              : judge(mean->methods[way].gain, state->options->margin);
    g_autofree char *change = change_text(mean->methods[way].gain);
    json_t *answer =
        json_sprintf("%s The mean micro-F1 changes by %s. Beyond noise, %d of %d pairs "
                     "got better and %d got worse.",
                     OUTCOMES[found].sentence, change, better, ran, worse);
    json_object_update_new(part, json_pack("{ss si si so}", "verdict", OUTCOMES[found].code,
                                           "better", better, "worse", worse, "answer", answer));
}

static void add_pair_caveats(const transfer_state *state, const transfer_scores *scores,
                             json_t *list) {
    const transfer_plan *plan = state->plan;
    size_t weak = 0, overlapping = 0;
    for (size_t i = 0; i < plan->pair_count; i++) {
        const transfer_pair *pair = &plan->pairs[i];
        if (pair->skipped)
            json_array_append_new(
                list, json_sprintf("%s to %s was not run: %s.", plan->corpora[pair->source].name,
                                   plan->corpora[pair->tested_on].name, pair->skipped));
        weak += !pair->skipped && !is_above_zero(scores[i].methods[0].over_constant);
        overlapping += !pair->skipped && pair->shared_rows;
    }
    if (weak)
        json_array_append_new(list,
                              json_sprintf("Pairs in which the baseline does not beat the best "
                                           "constant answer beyond noise: %zu.",
                                           weak));
    if (overlapping)
        json_array_append_new(list,
                              json_sprintf("Pairs that share texts, which were tested and not "
                                           "trained on: %zu.",
                                           overlapping));
}

static json_t *transfer_caveats(const transfer_state *state, const transfer_scores *scores) {
    const transfer_plan *plan = state->plan;
    json_t *list = json_array();
    add_pair_caveats(state, scores, list);
    for (size_t way = 0; way < state->methods.count; way++) {
        const char *name = state->methods.methods[way]->name;
        const size_t collapsed = scores[plan->pair_count].methods[way].collapsed;
        if (collapsed)
            json_array_append_new(list,
                                  json_sprintf("Fits of %s that gave one answer to every text, "
                                               "and are part of its scores: %zu.",
                                               name, collapsed));
        for (size_t i = 0; way && i < plan->count; i++)
            if (!method_setup_acts(&state->setups[i][way]))
                json_array_append_new(
                    list,
                    json_sprintf("%s has too few topics to hide, so there %s is the baseline.",
                                 plan->corpora[i].name, name));
    }
    if (state->cut)
        json_array_append_new(
            list,
            json_sprintf("Texts that were too long for the classifier, and cut: %zu.", state->cut));
    return list;
}

emo_status transfer_result_write(const transfer_state *state, json_t *result, emo_error *error) {
    const transfer_plan *plan = state->plan;
    AUTO_FREE transfer_scores *scores = NULL;
    TRY(transfer_score_pairs(state, &scores, error));
    json_t *corpora = json_array(), *pairs = json_array();
    for (size_t i = 0; i < plan->count; i++)
        json_array_append_new(corpora, corpus_json(state, i));
    for (size_t i = 0; i < plan->pair_count; i++)
        json_array_append_new(pairs, pair_json(state, &plan->pairs[i], &scores[i]));
    json_object_update_new(
        result,
        json_pack("{si ss si sI sf ss so so so}", "format", FORMAT, "version", EMO_VERSION, "seed",
                  state->options->seed, "repeats", (json_int_t)state->seeds, "margin",
                  state->options->margin, "model", state->model->description, "classifier",
                  classifier_json(state->model), "corpora", corpora, "pairs", pairs));
    json_object_update_new(result, scores_json(state, &scores[plan->pair_count]));
    for (size_t way = 0; way < state->methods.count; way++) {
        const method *own = state->methods.methods[way];
        json_t *part = json_object_get(json_object_get(result, "methods"), own->name);
        json_object_set_new(part, "title", json_string(own->title));
        if (way)
            add_answer(state, scores, way, part);
    }
    json_object_set_new(result, "caveats", transfer_caveats(state, scores));
    return EMO_OK;
}
