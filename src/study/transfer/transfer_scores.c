#include "study/transfer/transfer_scores.h"

#include "stats/seeded.h"

/* The scores of each method, and after them the constant answer's. */
typedef struct tally {
    size_t methods;
    seeded_sum *sums[METHOD_COUNT + 1];
} tally;

static void tally_free(tally *self) {
    for (size_t i = 0; self && i <= self->methods; i++)
        seeded_sum_free(self->sums[i]);
    free(self);
}
DEFINE_AUTO(tally)

static emo_status tally_new(const transfer_state *state, tally **out, emo_error *error) {
    AUTO(tally) self = NULL;
    TRY_ALLOC(self, 1, error);
    self->methods = state->methods.count;
    for (size_t i = 0; i <= self->methods; i++)
        TRY(seeded_sum_new(state->seeds, state->plan->starts[state->plan->count].unit,
                           &self->sums[i], error));
    *out = TAKE(self);
    return EMO_OK;
}

static emo_status difference(const seeded_sum *own, const seeded_sum *rival, estimate *out,
                             emo_error *error) {
    AUTO(seeded_sum) sum = NULL;
    TRY(seeded_sum_new(own->seeds, own->units, &sum, error));
    seeded_sum_combine(sum, 1, own);
    seeded_sum_combine(sum, -1, rival);
    *out = seeded_sum_estimate(sum);
    return EMO_OK;
}

static emo_status tally_read(const tally *self, transfer_scores *scores, emo_error *error) {
    const seeded_sum *constant = self->sums[self->methods];
    scores->constant_f1 = constant->values[0];
    for (size_t way = 0; way < self->methods; way++) {
        transfer_score *own = &scores->methods[way];
        own->micro_f1 = seeded_sum_estimate(self->sums[way]);
        TRY(difference(self->sums[way], self->sums[0], &own->gain, error));
        TRY(difference(self->sums[way], constant, &own->over_constant, error));
    }
    return EMO_OK;
}

/* A corpus of single labels gets the most confident answer, and one of label sets every label that
 * is predicted (the thesis, 3.3). Returns whether all answers are the same. */
static bool take_answers(const transfer_pair *pair, fit_outputs outputs, float *table) {
    const size_t labels = (size_t)pair->labels;
    const row_list rows = pair->rows.test;
    const float *first = table + (size_t)rows.rows[0] * labels;
    bool alike = true;
    for (size_t i = 0; i < rows.count; i++) {
        float *answer = table + (size_t)rows.rows[i] * labels;
        const size_t best = (size_t)argmax(outputs.scores + i * labels, pair->labels);
        for (size_t label = 0; label < labels; label++) {
            answer[label] = pair->tested.task == TASK_SINGLE ? (float)(label == best)
                                                             : outputs.answers[i * labels + label];
            alike &= answer[label] == first[label];
        }
    }
    return alike;
}

/* `first` is the index of the pair's first fit. */
static emo_status tally_fits(const transfer_state *state, const transfer_pair *pair, size_t first,
                             tally *sums, transfer_scores *scores, emo_error *error) {
    const scoring test = {&pair->tested, pair->rows.test, NULL};
    AUTO_FREE float *answers = NULL;
    TRY_ALLOC(answers, state->plan->rows * (size_t)pair->labels, error);
    const answer_sheet sheet = scoring_sheet(&test, answers);
    for (size_t i = 0; i < state->methods.count * state->seeds; i++) {
        const size_t way = i / state->seeds;
        AUTO(fit_result) result = NULL;
        AUTO(metrics) measured = NULL;
        TRY(finished_fits_take(state->finished, first + i, &result, error));
        scores->methods[way].collapsed +=
            take_answers(pair, fit_target(&state->fits[first + i], result, 0).test, answers);
        seeded_sum_add(sums->sums[way], i % state->seeds, &test, answers);
        TRY(metrics_new(&sheet, &measured, error));
        scores->methods[way].macro_f1 += measured->macro_f1 / (double)state->seeds;
    }
    return EMO_OK;
}

static emo_status tally_constant(const transfer_pair *pair, seeded_sum *sum,
                                 transfer_scores *scores, emo_error *error) {
    const scoring test = {&pair->tested, pair->rows.test, NULL};
    const answer_sheet sheet = scoring_sheet(&test, NULL);
    AUTO_FREE float *answers = NULL;
    AUTO(metrics) measured = NULL;
    TRY(constant_answers_new(&sheet, &answers, error));
    TRY(constant_metrics_new(&sheet, &measured, error));
    for (size_t seed = 0; seed < sum->seeds; seed++)
        seeded_sum_add(sum, seed, &test, answers);
    scores->constant_macro_f1 = measured->macro_f1;
    return EMO_OK;
}

/* Pairs with one target share its rows, and adding their influences allows for that. */
static void add_to_mean(double share, const tally *sums, const transfer_scores *scores,
                        tally *mean_sums, transfer_scores *mean) {
    mean->constant_macro_f1 += share * scores->constant_macro_f1;
    for (size_t i = 0; i <= sums->methods; i++)
        seeded_sum_combine(mean_sums->sums[i], share, sums->sums[i]);
    for (size_t way = 0; way < sums->methods; way++) {
        mean->methods[way].macro_f1 += share * scores->methods[way].macro_f1;
        mean->methods[way].collapsed += scores->methods[way].collapsed;
    }
}

emo_status transfer_score_pairs(const transfer_state *state, transfer_scores **out,
                                emo_error *error) {
    const transfer_plan *plan = state->plan;
    const size_t pair_fits = state->methods.count * state->seeds;
    AUTO_FREE transfer_scores *scores = NULL;
    AUTO(tally) mean = NULL;
    TRY_ALLOC(scores, plan->pair_count + 1, error);
    TRY(tally_new(state, &mean, error));
    for (size_t i = 0, first = 0; i < plan->pair_count; i++) {
        if (plan->pairs[i].skipped)
            continue;
        AUTO(tally) own = NULL;
        TRY(tally_new(state, &own, error));
        TRY(tally_fits(state, &plan->pairs[i], first, own, &scores[i], error));
        TRY(tally_constant(&plan->pairs[i], own->sums[own->methods], &scores[i], error));
        TRY(tally_read(own, &scores[i], error));
        add_to_mean((double)pair_fits / (double)state->fit_count, own, &scores[i], mean,
                    &scores[plan->pair_count]);
        first += pair_fits;
    }
    TRY(tally_read(mean, &scores[plan->pair_count], error));
    *out = TAKE(scores);
    return EMO_OK;
}
