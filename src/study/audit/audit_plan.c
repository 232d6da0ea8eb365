#include "study/audit/audit_plan.h"

#include <string.h>

#include "corpus/split.h"
#include "stats/shuffle.h"

enum { THESIS_FOLDS = 10, THESIS_RUNS = 3 };

/* What a row does in the fits of one fold. */
typedef enum row_role { ROLE_TRAIN, ROLE_VALIDATION, ROLE_TEST, ROLE_NONE } row_role;

static bool is_worth_holding_out(const size_t *units, size_t topics, size_t id, size_t most) {
    size_t larger = 0;
    for (size_t other = 0; other < topics; other++)
        larger += units[other] > units[id] || (units[other] == units[id] && other < id);
    return units[id] >= FEWEST_HELD_OUT_UNITS && larger < most;
}

/* `column_of` receives each topic's place among those held out, or -1. */
static void choose_held_out(const audit_subject *subject, audit_plan *plan, int32_t *column_of) {
    const topic_set *set = subject->topics.set;
    const size_t *units = subject->topics.all->units;
    const size_t most = MIN((size_t)subject->options->held_out, MOST_HELD_OUT);
    for (size_t id = 0; id < set->count; id++) {
        column_of[id] = -1;
        if (!is_worth_holding_out(units, set->count, id, most))
            continue;
        column_of[id] = (int32_t)plan->held_out;
        plan->counted[plan->held_out] = !set->topics[id].names_feelings;
        plan->held_out_ids[plan->held_out++] = (int32_t)id;
    }
    if (plan->held_out < 2)
        plan->held_out = 0;
    plan->runs = plan->held_out ? 1 + (size_t)subject->options->controls : 0;
}

static emo_status assign_columns(const audit_subject *subject, audit_plan *plan, emo_error *error) {
    const sample *data = &subject->data;
    AUTO_FREE int32_t *column_of = NULL;
    TRY_ALLOC(column_of, subject->topics.set->count, error);
    choose_held_out(subject, plan, column_of);
    TRY_ALLOC(plan->columns, plan->runs * data->rows, error);
    for (size_t run = 0; run < plan->runs; run++) {
        int32_t *columns = plan->columns + run * data->rows;
        const rng random = rng_derive((uint64_t)subject->options->seed, "control", run);
        if (run == 0)
            memcpy(columns, subject->topics.all->row_topics, data->rows * sizeof *columns);
        else
            TRY(shuffle_within_labels(subject->topics.all, random, columns, error));
        for (size_t row = 0; row < data->rows; row++)
            columns[row] = columns[row] == OUTLIER ? -1 : column_of[columns[row]];
    }
    return EMO_OK;
}

static emo_status assign_folds(const audit_subject *subject, audit_plan *plan, emo_error *error) {
    const corpus *source = subject->source;
    AUTO_FREE int32_t *kept = NULL, *folds = NULL;
    TRY_ALLOC(kept, source->rows, error);
    TRY_ALLOC(folds, source->rows, error);
    TRY_ALLOC(plan->fold_of, source->rows, error);
    split_rows subset = {source, kept, 0, subject->topics.set->row_topics};
    for (size_t row = 0; row < source->rows; row++)
        if (!subject->surplus[row])
            kept[subset.count++] = source->order[row];
    TRY(split_folds(&subset, plan->folds, rng_derive((uint64_t)subject->options->seed, "folds", 0),
                    folds, error));
    for (size_t row = 0, i = 0; row < source->rows; row++)
        plan->fold_of[row] = subject->surplus[row] ? plan->folds : folds[i++];
    return EMO_OK;
}

/* One validation set serves all of a fold's fits, less each one's held-out topic. */
static emo_status assign_roles(const audit_subject *subject, const audit_plan *plan, int fold,
                               uint8_t *roles, emo_error *error) {
    const corpus *source = subject->source;
    AUTO_FREE int32_t *rest = NULL, *validates = NULL;
    TRY_ALLOC(rest, source->rows, error);
    TRY_ALLOC(validates, source->rows, error);
    split_rows subset = {source, rest, 0, subject->topics.set->row_topics};
    for (size_t row = 0; row < source->rows; row++)
        if (plan->fold_of[row] != fold && !subject->surplus[row])
            rest[subset.count++] = source->order[row];
    TRY(split_hold_out(&subset, plan->validation_share,
                       rng_derive((uint64_t)subject->options->seed, "validation", fold), validates,
                       error));
    for (size_t row = 0, i = 0; row < source->rows; row++)
        roles[row] = subject->surplus[row]        ? ROLE_NONE
                     : plan->fold_of[row] == fold ? ROLE_TEST
                     : validates[i++]             ? ROLE_VALIDATION
                                                  : ROLE_TRAIN;
    return EMO_OK;
}

typedef struct list_writer {
    const audit_plan *plan;
    size_t rows;
    const uint8_t *roles; /* [folds_run, rows] */
    int32_t *next;
} list_writer;

fit_place plan_place(const audit_plan *plan, size_t fit_index) {
    const size_t nth_model = fit_index / (size_t)plan->folds_run;
    const size_t fold = fit_index % (size_t)plan->folds_run;
    if (nth_model == 0)
        return (fit_place){0, fold, -1};
    return (fit_place){(nth_model - 1) / plan->held_out, fold,
                       (int)((nth_model - 1) % plan->held_out)};
}

static row_list list_for_fit(list_writer *writer, fit_place place, row_role role) {
    const int32_t *first = writer->next;
    const int32_t *columns = writer->plan->columns + place.run * writer->rows;
    const bool keeps_all = role == ROLE_TEST || place.column < 0;
    for (size_t row = 0; row < writer->rows; row++)
        if (writer->roles[place.fold * writer->rows + row] == role &&
            (keeps_all || columns[row] != place.column))
            *writer->next++ = (int32_t)row;
    return (row_list){first, (size_t)(writer->next - first)};
}

static row_list list_for_any_fold(list_writer *writer, row_role role) {
    const int32_t *first = writer->next;
    for (size_t row = 0; row < writer->rows; row++) {
        bool plays = false;
        for (size_t fold = 0; fold < (size_t)writer->plan->folds_run; fold++)
            plays |= writer->roles[fold * writer->rows + row] == role;
        if (plays)
            *writer->next++ = (int32_t)row;
    }
    return (row_list){first, (size_t)(writer->next - first)};
}

static emo_status list_rows(const audit_subject *subject, audit_plan *plan, emo_error *error) {
    const size_t rows = subject->data.rows, folds = (size_t)plan->folds_run;
    AUTO_FREE uint8_t *roles = NULL;
    TRY_ALLOC(roles, folds * rows, error);
    for (size_t fold = 0; fold < folds; fold++)
        TRY(assign_roles(subject, plan, (int)fold, roles + fold * rows, error));

    plan->fits = (1 + plan->runs * plan->held_out) * folds;
    TRY_ALLOC(plan->rows, plan->fits, error);
    TRY_ALLOC(plan->lists, (plan->fits + 2) * rows, error);
    list_writer writer = {plan, rows, roles, plan->lists};
    plan->tested = list_for_any_fold(&writer, ROLE_TEST);
    plan->validating = list_for_any_fold(&writer, ROLE_VALIDATION);
    for (size_t i = 0; i < plan->fits; i++) {
        plan->rows[i].train = list_for_fit(&writer, plan_place(plan, i), ROLE_TRAIN);
        plan->rows[i].validation = list_for_fit(&writer, plan_place(plan, i), ROLE_VALIDATION);
        plan->rows[i].test = list_for_fit(&writer, plan_place(plan, i), ROLE_TEST);
        if (plan->rows[i].train.count == 0)
            return FAIL(error, EMO_BAD_INPUT,
                        "%s: holding out a topic and a fold leaves no rows to train on; add rows, "
                        "or pass more --folds",
                        subject->source->path);
    }
    return EMO_OK;
}

/* The thesis (3.1.2, 3.3) splits every topic for training, validation and testing, and averages
 * three runs. It does not give the shares; 80/10/10 is assumed. Each run here has a tenth of its
 * own to test, as well as its own seed. */
static void choose_splits(const settings *options, bool costly, audit_plan *plan) {
    plan->folds = plan->folds_run = options->folds ? options->folds : USUAL_AUDIT_FOLDS;
    plan->validation_share = options->validation_share;
    if (!options->folds && follows_thesis(options)) {
        plan->folds = THESIS_FOLDS;
        plan->folds_run = THESIS_RUNS;
        plan->validation_share *= THESIS_FOLDS / (THESIS_FOLDS - 1.0);
    } else if (!options->folds && costly) {
        plan->folds_run = 1;
    }
}

emo_status audit_plan_new(const audit_subject *subject, bool costly, audit_plan **out,
                          emo_error *error) {
    AUTO(audit_plan) plan = NULL;
    TRY_ALLOC(plan, 1, error);
    choose_splits(subject->options, costly, plan);
    TRY(assign_folds(subject, plan, error));
    TRY(assign_columns(subject, plan, error));
    TRY(list_rows(subject, plan, error));
    *out = TAKE(plan);
    return EMO_OK;
}

void audit_plan_free(audit_plan *plan) {
    if (!plan)
        return;
    free(plan->columns);
    free(plan->fold_of);
    free(plan->rows);
    free(plan->lists);
    free(plan);
}

/* The fits of one fold start from the same weights, which takes that much noise out of the
 * differences between them. */
void audit_plan_fits(const audit_plan *plan, const fit_material *material, uint64_t seed,
                     fit *fits) {
    const content_key material_key = fit_material_key(material);
    for (size_t i = 0; i < plan->fits; i++) {
        rng random = rng_derive(seed, "fit", plan_place(plan, i).fold);
        fits[i] = fit_plan(material, &material_key, plan->rows[i], rng_next(&random));
        if (plan_place(plan, i).column < 0)
            fits[i] = fit_with_probe(fits[i]);
    }
}
