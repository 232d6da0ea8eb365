#include "study/transfer/transfer_plan.h"

#include "corpus/canonical.h"
#include "corpus/split.h"

/* Fewer cannot be split into rows to train and to validate on, or give an interval. */
enum { FEWEST_UNITS = 10 };

static emo_status pool_corpora(transfer_plan *plan, emo_error *error) {
    for (size_t i = 0; i < plan->count; i++) {
        const corpus *data = plan->corpora[i].data;
        if (data->labels.task == TASK_RATING)
            return FAIL(error, EMO_BAD_INPUT,
                        "%s holds ratings, whose scale need not be another corpus's; turn them "
                        "into labels with %s:threshold=X",
                        data->path, data->path);
        const corpus_start start = plan->starts[i];
        plan->starts[i + 1] = (corpus_start){start.row + data->rows, start.text + data->text_count,
                                             start.unit + data->unit_count};
    }
    plan->rows = plan->starts[plan->count].row;
    TRY_ALLOC(plan->texts, plan->starts[plan->count].text, error);
    TRY_ALLOC(plan->wordings, plan->starts[plan->count].text, error);
    TRY_ALLOC(plan->text_of, plan->rows, error);
    TRY_ALLOC(plan->units, plan->rows, error);
    g_autoptr(GString) room = g_string_new(NULL);
    for (size_t i = 0; i < plan->count; i++) {
        const corpus *data = plan->corpora[i].data;
        const corpus_start start = plan->starts[i];
        for (size_t text = 0; text < data->text_count; text++) {
            plan->texts[start.text + text] = data->texts[text];
            plan->wordings[start.text + text] = wording_hash(data->texts[text], room);
        }
        for (size_t row = 0; row < data->rows; row++) {
            plan->text_of[start.row + row] = (int32_t)start.text + data->text_ids[data->order[row]];
            plan->units[start.row + row] = (int32_t)start.unit + data->units[data->order[row]];
        }
    }
    return EMO_OK;
}

static emo_status match_labels(const label_set *source, const label_set *other, transfer_pair *pair,
                               emo_error *error) {
    TRY_ALLOC(pair->in_source, source->count, error);
    TRY_ALLOC(pair->in_target, source->count, error);
    for (size_t label = 0; label < source->count; label++) {
        const int partner = label_find(other->names, other->count, source->names[label]);
        if (partner < 0)
            continue;
        pair->in_source[pair->labels] = (int)label;
        pair->in_target[pair->labels++] = partner;
    }
    pair->learnt = source->task == TASK_MULTI ? TASK_MULTI : other->task;
    if (pair->labels < (other->task == TASK_SINGLE ? 2 : 1))
        pair->skipped = "they share too few labels";
    return EMO_OK;
}

/* Copies the shared labels of a corpus's i-th row, and says whether it has any. */
static bool take_truth(const transfer_plan *plan, transfer_pair *pair, size_t side, size_t i) {
    const corpus *data = plan->corpora[side].data;
    const int *places = side == pair->source ? pair->in_source : pair->in_target;
    const float *own = data->labels.values + (size_t)data->order[i] * data->labels.count;
    float *truth = pair->truth + (plan->starts[side].row + i) * (size_t)pair->labels;
    bool any = false;
    for (int label = 0; label < pair->labels; label++) {
        truth[label] = own[places[label]];
        any |= truth[label] > 0;
    }
    return any;
}

static uint64_t *wording_of(const transfer_plan *plan, size_t side, size_t i) {
    return &plan->wordings[plan->text_of[plan->starts[side].row + i]];
}

/* Rows without a shared label stay, as examples of none, unless one label must be chosen. */
static row_list list_tested(const transfer_plan *plan, transfer_pair *pair, GHashTable *texts) {
    const corpus *data = plan->corpora[pair->tested_on].data;
    size_t count = 0;
    for (size_t i = 0; i < data->rows; i++) {
        if (!take_truth(plan, pair, pair->tested_on, i) && data->labels.task == TASK_SINGLE)
            continue;
        pair->lists[count++] = (int32_t)(plan->starts[pair->tested_on].row + i);
        g_hash_table_add(texts, wording_of(plan, pair->tested_on, i));
    }
    return (row_list){pair->lists, count};
}

static emo_status count_units(const transfer_plan *plan, row_list rows, size_t *count,
                              emo_error *error) {
    AUTO_FREE bool *seen = NULL;
    TRY_ALLOC(seen, plan->starts[plan->count].unit, error);
    *count = 0;
    for (size_t i = 0; i < rows.count; i++) {
        *count += !seen[plan->units[rows.rows[i]]];
        seen[plan->units[rows.rows[i]]] = true;
    }
    return EMO_OK;
}

static emo_status set_validation_aside(const transfer_plan *plan, const settings *options,
                                       row_list usable, transfer_pair *pair, emo_error *error) {
    const corpus *data = plan->corpora[pair->source].data;
    AUTO_FREE int32_t *own = NULL, *validates = NULL;
    TRY_ALLOC(own, usable.count, error);
    TRY_ALLOC(validates, usable.count, error);
    for (size_t i = 0; i < usable.count; i++)
        own[i] = data->order[(size_t)usable.rows[i] - plan->starts[pair->source].row];
    const split_rows subset = {data, own, usable.count, NULL};
    TRY(split_hold_out(&subset, options->validation_share,
                       rng_derive((uint64_t)options->seed, "validation", 0), validates, error));
    int32_t *next = pair->lists + pair->rows.test.count;
    for (int role = 0; role < 2; role++) {
        row_list *list = role ? &pair->rows.validation : &pair->rows.train;
        *list = (row_list){next, 0};
        for (size_t i = 0; i < usable.count; i++)
            if (validates[i] == role)
                next[list->count++] = usable.rows[i];
        next += list->count;
    }
    return EMO_OK;
}

/* A shared text leaves the training side, so that every source is tested on the same rows. */
static emo_status list_rows(const transfer_plan *plan, const settings *options, transfer_pair *pair,
                            emo_error *error) {
    const corpus *source = plan->corpora[pair->source].data;
    g_autoptr(GHashTable) tested_texts = g_hash_table_new(g_int64_hash, g_int64_equal);
    AUTO_FREE int32_t *usable = NULL;
    TRY_ALLOC(usable, source->rows, error);
    TRY_ALLOC(pair->lists, source->rows + plan->corpora[pair->tested_on].data->rows, error);
    TRY_ALLOC(pair->truth, plan->rows * (size_t)pair->labels, error);
    pair->rows.test = list_tested(plan, pair, tested_texts);
    size_t count = 0, train_units, test_units;
    for (size_t i = 0; i < source->rows; i++) {
        if (!take_truth(plan, pair, pair->source, i) && pair->learnt == TASK_SINGLE)
            continue;
        if (g_hash_table_contains(tested_texts, wording_of(plan, pair->source, i)))
            pair->shared_rows++;
        else
            usable[count++] = (int32_t)(plan->starts[pair->source].row + i);
    }
    TRY(count_units(plan, (row_list){usable, count}, &train_units, error));
    TRY(count_units(plan, pair->rows.test, &test_units, error));
    if (test_units < FEWEST_UNITS)
        pair->skipped = "too few independent texts have a shared label";
    else if (train_units < FEWEST_UNITS)
        pair->skipped = "too few independent texts are left to train on that are not tested too";
    return pair->skipped
               ? EMO_OK
               : set_validation_aside(plan, options, (row_list){usable, count}, pair, error);
}

static emo_status plan_pair(const transfer_plan *plan, const settings *options, transfer_pair *pair,
                            emo_error *error) {
    const label_set *other = &plan->corpora[pair->tested_on].data->labels;
    TRY(match_labels(&plan->corpora[pair->source].data->labels, other, pair, error));
    if (!pair->skipped)
        TRY(list_rows(plan, options, pair, error));
    pair->tested = (sample){.task = other->task,
                            .rows = plan->rows,
                            .labels = pair->labels,
                            .truth = pair->truth,
                            .units = plan->units,
                            .unit_count = plan->starts[plan->count].unit};
    return EMO_OK;
}

emo_status transfer_plan_new(const transfer_request *request, transfer_plan **out,
                             emo_error *error) {
    AUTO(transfer_plan) plan = NULL;
    TRY_ALLOC(plan, 1, error);
    plan->corpora = request->corpora;
    plan->count = request->count;
    TRY(pool_corpora(plan, error));
    TRY_ALLOC(plan->pairs, plan->count * (plan->count - 1), error);
    bool any = false;
    for (size_t source = 0; source < plan->count; source++)
        for (size_t other = 0; other < plan->count; other++) {
            if (source == other)
                continue;
            transfer_pair *pair = &plan->pairs[plan->pair_count++];
            *pair = (transfer_pair){.source = source, .tested_on = other};
            TRY(plan_pair(plan, request->options, pair, error));
            any |= !pair->skipped;
        }
    if (!any)
        return FAIL(error, EMO_BAD_INPUT,
                    "no corpus can be tested on another. For %s and %s: %s. Labels are matched by "
                    "name: see `emotopic inspect`, and rename them with --scheme",
                    plan->corpora[0].name, plan->corpora[1].name, plan->pairs[0].skipped);
    *out = TAKE(plan);
    return EMO_OK;
}

void transfer_plan_free(transfer_plan *plan) {
    if (!plan)
        return;
    for (size_t i = 0; i < plan->pair_count; i++) {
        free(plan->pairs[i].in_source);
        free(plan->pairs[i].in_target);
        free(plan->pairs[i].truth);
        free(plan->pairs[i].lists);
    }
    free(plan->pairs);
    free((void *)plan->texts);
    free(plan->wordings);
    free(plan->text_of);
    free(plan->units);
    free(plan);
}
