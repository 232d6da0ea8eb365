#include "corpus/scheme.h"

#include "corpus/cell.h"
#include "corpus/names.h"
#include "corpus/scheme_rules.h"
#include "corpus/suggest.h"

/* The thesis's, on crowd-enVENT's scale from 1 to 5. */
#define USUAL_THRESHOLD "4"

struct scheme {
    const char *name, *threshold; /* as the user gave them, or NULL */
    double least;                 /* the least rating that means yes */
    GHashTable *for_labels, *for_appraisals;
    bool has_left_out;
};

emo_status scheme_open(const data_options *options, const known_corpus *known, scheme **out,
                       emo_error *error) {
    AUTO(scheme) rules = g_new(scheme, 1);
    *rules = (scheme){options->scheme,    options->threshold, 0,
                      scheme_rules_new(), scheme_rules_new(), false};
    if (!cell_number(rules->threshold ? rules->threshold : USUAL_THRESHOLD, &rules->least))
        return FAIL(error, EMO_BAD_INPUT, "--threshold takes a number, not \"%s\"",
                    rules->threshold);
    if (g_strcmp0(rules->name, "unified") == 0) {
        scheme_rules_add(rules->for_labels, unified_emotions);
        scheme_rules_add(rules->for_labels, known ? known->unified : NULL);
        scheme_rules_add(rules->for_appraisals, unified_appraisals);
    } else if (rules->name) {
        TRY(scheme_rules_read(rules->for_labels, rules->name, error));
    }
    *out = TAKE(rules);
    return EMO_OK;
}

void scheme_free(scheme *rules) {
    if (!rules)
        return;
    g_hash_table_unref(rules->for_labels);
    g_hash_table_unref(rules->for_appraisals);
    g_free(rules);
}

static const char *own_rule(GHashTable *rules, const char *label) {
    g_autofree char *key = cell_key(label);
    return g_hash_table_lookup(rules, key);
}

static const char *new_name(GHashTable *rules, const char *label) {
    const char *own = own_rule(rules, label), *others = own_rule(rules, ALL_OTHER_LABELS);
    return own ? own : others ? others : label;
}

bool scheme_leaves_out(scheme *rules, const char *label) {
    const bool left_out = *label && !*new_name(rules->for_labels, label);
    rules->has_left_out |= left_out;
    return left_out;
}

const char *scheme_rule_for(const scheme *rules, const char *label) {
    return own_rule(rules->for_labels, label);
}

const char *scheme_unified_appraisal(const char *name) {
    g_autofree char *key = cell_key(name);
    return swap_find(unified_appraisals, key);
}

static size_t count_named(GHashTable *rules, const label_set *set) {
    size_t named = 0;
    for (size_t i = 0; i < set->count; i++)
        named += own_rule(rules, set->names[i]) != NULL;
    return named;
}

static emo_status apply_threshold(const scheme *rules, label_set *set, size_t rows,
                                  emo_error *error) {
    const float least = (float)rules->least;
    if (set->high < least || set->low >= least)
        return FAIL(error, EMO_BAD_INPUT, "%s rating is %s or above; pass another --threshold",
                    set->high < least ? "no" : "every",
                    rules->threshold ? rules->threshold : USUAL_THRESHOLD);
    for (size_t i = 0; i < rows * set->count; i++)
        set->values[i] = (float)(set->values[i] >= least);
    *set = (label_set){TASK_MULTI, set->count, set->names, set->values, NULL, 0, 1, NULL};
    return EMO_OK;
}

static bool has_no_label(const label_set *set, size_t row) {
    for (size_t i = 0; i < set->count; i++)
        if (set->values[row * set->count + i] != 0)
            return false;
    return true;
}

/* The new name of rows without any label, if there are such rows and a rule for them; or "". */
static const char *name_for_none(GHashTable *rules, const label_set *set, size_t rows) {
    const char *name = own_rule(rules, ROWS_WITHOUT_LABEL);
    for (size_t r = 0; name && r < rows; r++)
        if (has_no_label(set, r))
            return name;
    return "";
}

static emo_status rename_labels(GHashTable *rules, label_set *set, size_t rows, emo_error *error) {
    g_autoptr(name_pool) pool = name_pool_new();
    g_autofree const pooled_name **becomes = g_new0(const pooled_name *, set->count + 1);
    for (size_t i = 0; i <= set->count; i++) {
        const char *name =
            i < set->count ? new_name(rules, set->names[i]) : name_for_none(rules, set, rows);
        becomes[i] = *name ? name_pool_add(pool, name, 1) : NULL;
    }
    const size_t count = name_pool_size(pool);
    if (count == 0)
        return FAIL(error, EMO_BAD_INPUT, "the scheme leaves out every label");
    float *values;
    TRY_ALLOC(values, rows * count, error);
    g_strfreev(set->names);
    set->names = name_pool_sort(pool);
    for (size_t r = 0; r < rows; r++) {
        for (size_t i = 0; i < set->count; i++)
            if (becomes[i] && set->values[r * set->count + i] != 0)
                values[r * count + becomes[i]->index] = 1;
        if (becomes[set->count] && has_no_label(set, r))
            values[r * count + becomes[set->count]->index] = 1;
        if (set->classes)
            set->classes[r] = becomes[set->classes[r]]->index;
    }
    free(set->values);
    free(TAKE(set->votes));
    set->values = values;
    set->count = count;
    return EMO_OK;
}

/* A spelling that the scheme does not know would otherwise vanish into "other" unseen. */
static void note_others(GHashTable *rules, const label_set *set, const progress *listener) {
    const char *others = own_rule(rules, ALL_OTHER_LABELS);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < set->count; i++)
        if (!own_rule(rules, set->names[i]))
            g_ptr_array_add(names, set->names[i]);
    if (!others || !*others || names->len == 0)
        return;
    g_autofree char *list = suggest_list((const char *const *)names->pdata, names->len);
    progress_note(listener, "Counted as \"%s\": %s", others, list);
}

/* `renaming` is NULL where the scheme does not speak of this set. */
static emo_status apply_to_set(const scheme *rules, GHashTable *renaming, const progress *listener,
                               label_set *set, size_t rows, emo_error *error) {
    if (set->task == TASK_RATING && (renaming || rules->threshold))
        TRY(apply_threshold(rules, set, rows, error));
    if (!renaming)
        return EMO_OK;
    note_others(renaming, set, listener);
    return rename_labels(renaming, set, rows, error);
}

static emo_status choose_for_labels(const scheme *rules, const label_set *set, GHashTable **out,
                                    emo_error *error) {
    const size_t as_labels = count_named(rules->for_labels, set);
    const size_t as_appraisals = count_named(rules->for_appraisals, set);
    *out = as_appraisals > as_labels ? rules->for_appraisals : rules->for_labels;
    /* A file may speak only of rows without a label, or of labels that it left out. */
    if (as_labels + as_appraisals > 0 || rules->has_left_out ||
        (own_rule(*out, ROWS_WITHOUT_LABEL) && !own_rule(*out, ALL_OTHER_LABELS)))
        return EMO_OK;
    g_autofree char *list = suggest_list((const char *const *)set->names, set->count);
    return FAIL(error, EMO_BAD_INPUT,
                "--scheme %s has no rule for any of its labels (%s); pass a file that names them",
                rules->name, list);
}

emo_status scheme_apply(const scheme *rules, const progress *listener, corpus *data,
                        emo_error *error) {
    label_set *labels = &data->labels, *appraisals = &data->appraisals;
    if (rules->threshold && labels->task != TASK_RATING && appraisals->task != TASK_RATING)
        return FAIL(error, EMO_BAD_INPUT, "it has no ratings for --threshold to turn into labels");
    GHashTable *renaming = NULL;
    if (rules->name && labels->count > 0)
        TRY(choose_for_labels(rules, labels, &renaming, error));
    TRY(apply_to_set(rules, renaming, listener, labels, data->rows, error));
    const bool named = count_named(rules->for_appraisals, appraisals) > 0;
    return apply_to_set(rules, named ? rules->for_appraisals : NULL,
                        renaming == rules->for_appraisals ? NULL : listener, appraisals, data->rows,
                        error);
}
