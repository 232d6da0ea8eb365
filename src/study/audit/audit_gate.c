#include "study/audit/audit_gate.h"

#include <math.h>

#include "corpus/suggest.h"
#include "store/json_file.h"
#include "study/audit/audit_result.h"
#include "study/estimate.h"
#include "study/manifest.h"

typedef enum gated { ASSOCIATION, GAP, RELIANCE, GATED } gated;

static const char *const NAMES[GATED] = {"association", "gap", "reliance"};

/* A 95% interval errs upward 2.5% of the time. Three of them keep within 5% together at the normal
 * quantile of 1 - 0.05/3 (Bonferroni). */
#define WIDENING_FOR_THREE (2.128 / 1.960)

struct audit_gate {
    bool asked[GATED];
    json_t *earlier; /* NULL without --against */
    char *path;
};

void audit_gate_free(audit_gate *gate) {
    if (!gate)
        return;
    json_decref(gate->earlier);
    g_free(gate->path);
    free(gate);
}

static const json_t *finding_of(const json_t *result, gated which) {
    const json_t *baseline = json_at(result, "methods.baseline");
    return which == ASSOCIATION
               ? json_object_get(result, "association")
               : json_object_get(baseline, which == GAP ? "excess_gap" : "reliance");
}

static bool is_measured(const json_t *judged) {
    return !isnan(number_at(judged, "value") + number_at(judged, "low") +
                  number_at(judged, "high")) &&
           !member_is(judged, "verdict", "invalid") &&
           !member_is(judged, "reason", "trained_on_rows");
}

/* Reliance has no value where there was nothing to rely on, and then the association stands in. */
static gated compared_for(const json_t *earlier, gated which) {
    return member_is(finding_of(earlier, which), "reason", "no_association") ? ASSOCIATION : which;
}

static emo_status read_names(const char *list, bool asked[GATED], emo_error *error) {
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    if (!*names)
        return FAIL(error, EMO_BAD_INPUT,
                    "--fail-on is empty; name association, gap or reliance, or leave it out");
    for (char **name = names; *name; name++) {
        const char *wanted = g_str_equal(g_strstrip(*name), "excess_gap") ? "gap" : *name;
        gated which = ASSOCIATION;
        while (which < GATED && !g_str_equal(wanted, NAMES[which]))
            which++;
        if (which == GATED) {
            g_autofree char *advice = suggest(*name, NAMES, GATED);
            return FAIL(error, EMO_BAD_INPUT, "--fail-on: there is no finding \"%s\"; %s", *name,
                        advice);
        }
        asked[which] = true;
    }
    return EMO_OK;
}

static emo_status refuse(const audit_gate *gate, const char *why, emo_error *error) {
    return FAIL(error, EMO_BAD_INPUT, "--against %s cannot be compared with this audit: %s",
                gate->path, why);
}

static emo_status open_earlier(audit_gate *gate, const settings *options, emo_error *error) {
    gate->path = run_result_path(options->against);
    TRY(json_file_load(gate->path, &gate->earlier, error));
    if (!finding_of(gate->earlier, ASSOCIATION) || !finding_of(gate->earlier, RELIANCE))
        return refuse(gate, "it is not the result.json of an audit", error);
    TRY(json_check_format(gate->earlier, AUDIT_FORMAT, gate->path, error));
    const bool was_fixed = member_is(gate->earlier, "topic_source", "given") ||
                           json_text_or(gate->earlier, "saved_topics", NULL);
    const topic_method topics = topics_method(options);
    if (!was_fixed || (topics != TOPICS_GIVEN && topics != TOPICS_SAVED))
        return refuse(
            gate,
            "topics that are found afresh differ from run to run. Save some with `emotopic "
            "topics DATA -o DIR` and give both audits --topic-model DIR, or give both --topic COL",
            error);
    for (gated which = ASSOCIATION; which < GATED; which++) {
        const bool known =
            is_measured(finding_of(gate->earlier, compared_for(gate->earlier, which)));
        const bool untrained = which == GAP && answers_are_given(options);
        if (!options->fail_on)
            gate->asked[which] = (known && !untrained) || which == ASSOCIATION;
        if (gate->asked[which] && !known && !untrained) {
            g_autofree char *why = g_strdup_printf(
                "it has no valid figure for the %s; make a new one to compare with%s", NAMES[which],
                options->fail_on ? ", or take that out of --fail-on" : "");
            return refuse(gate, why, error);
        }
    }
    return EMO_OK;
}

emo_status audit_gate_open(const settings *options, audit_gate **out, emo_error *error) {
    AUTO(audit_gate) gate = NULL;
    *out = NULL;
    if (!options->fail_on && !options->against)
        return EMO_OK;
    TRY_ALLOC(gate, 1, error);
    if (options->fail_on)
        TRY(read_names(options->fail_on, gate->asked, error));
    if (gate->asked[GAP] && !gate->asked[ASSOCIATION] && !gate->asked[RELIANCE] &&
        answers_are_given(options))
        return FAIL(error, EMO_BAD_INPUT,
                    "--fail-on gap could never trip, since measuring the gap takes training; for a "
                    "classifier that exists already, pass --fail-on reliance");
    if (gate->asked[GAP] && !answers_are_given(options) &&
        (options->controls == 0 || options->held_out < 2))
        return FAIL(
            error, EMO_BAD_INPUT,
            "--fail-on gap could never trip: it needs --controls 1 and --held-out 2, or more");
    if (options->against)
        TRY(open_earlier(gate, options, error));
    *out = TAKE(gate);
    return EMO_OK;
}

static bool same_member(const json_t *a, const json_t *b, const char *name) {
    return json_equal(json_object_get(a, name), json_object_get(b, name));
}

static bool same_key(const json_t *a, const json_t *b) {
    return label_find((char *[]){(char *)json_text_or(a, "name", "")}, 1,
                      json_text_or(b, "name", "")) == 0;
}

/* Names are sorted, or in the order of the columns or of a saved model. */
static bool same_names(const json_t *a, const json_t *b, const char *list) {
    a = json_object_get(a, list);
    b = json_object_get(b, list);
    bool same = json_array_size(a) == json_array_size(b);
    for (size_t i = 0; same && i < json_array_size(a); i++) {
        const json_t *left = json_array_get(a, i), *right = json_array_get(b, i);
        same = same_key(left, right) && json_is_true(json_object_get(left, "emotion_words")) ==
                                            json_is_true(json_object_get(right, "emotion_words"));
    }
    return same;
}

emo_status audit_gate_check_comparable(const audit_gate *gate, const json_t *result,
                                       emo_error *error) {
    const json_t *earlier = gate ? gate->earlier : NULL;
    if (!earlier)
        return EMO_OK;
    if (!same_member(earlier, result, "task") || !same_names(earlier, result, "labels"))
        return refuse(gate,
                      "it has other labels. Read both with the same --label and --scheme, or make "
                      "a new result to compare with",
                      error);
    if (!same_member(earlier, result, "saved_topics") || !same_names(earlier, result, "topics") ||
        !same_member(earlier, result, "assign_outliers"))
        return refuse(
            gate,
            "it has other topics. Give both audits the same --topic-model, --topic-edits, "
            "--emotion-words and --assign-outliers, or a --topic column with the same topics",
            error);
    return EMO_OK;
}

/* The two audits may share no row, so their errors are taken as independent. Where they do share
 * rows, that errs toward not tripping. */
static estimate change_since(const audit_gate *gate, const json_t *result, gated which) {
    const json_t *now = finding_of(result, which), *then = finding_of(gate->earlier, which);
    const double value = number_at(now, "value"), before = number_at(then, "value");
    const bool three = gate->asked[ASSOCIATION] && gate->asked[GAP] && gate->asked[RELIANCE];
    return (estimate){value - before,
                      hypot(value - number_at(now, "low"), number_at(then, "high") - before) *
                          (three ? WIDENING_FOR_THREE : 1)};
}

/* Whether bias could have gone by unseen, however strong it was. The verdict on a classifier that
 * is no better than a constant is never `found`, not even if it answers by the topic alone. */
static bool is_blind(const json_t *judged) {
    static const char *const REASONS[] = {
        "too_few_topics", "topics_too_small", "inseparable",     "none_held_out",
        "no_control",     "not_trained",      "trained_on_rows", NULL};
    return member_is(judged, "verdict", "invalid")
               ? number_at(judged, "low") > 0
               : g_strv_contains(REASONS, json_text_or(judged, "reason", ""));
}

/* An invalid classifier's reason hides that there were no topics to judge it by. */
static const json_t *obstacle(const json_t *result, gated which) {
    const json_t *judged = finding_of(result, which), *tie = finding_of(result, ASSOCIATION);
    if (is_blind(judged))
        return judged;
    return isnan(number_at(judged, "value")) && is_blind(tie) ? tie : NULL;
}

static json_t *explain_obstacle(const json_t *judged) {
    const char *why = json_text_or(judged, "explanation", ".");
    return json_sprintf("could not be checked. %.*s", (int)strlen(why) - 1, why);
}

static json_t *explain(const json_t *judged, estimate change, bool stood_in, bool tripped) {
    const char *ruling = json_text_or(judged, "verdict", "");
    if (isnan(change.value))
        return json_string(ruling);
    g_autofree char *points = change_text(change);
    return json_sprintf("%s%s; %s by %s", ruling,
                        tripped                        ? ", and worse beyond noise"
                        : g_str_equal(ruling, "found") ? ", but no worse beyond noise"
                                                       : "",
                        stood_in
                            ? "there was nothing to rely on before, and the association changed"
                            : "it changed",
                        points);
}

static json_t *check_json(const audit_gate *gate, const json_t *result, gated which) {
    const json_t *judged = finding_of(result, which);
    const gated compared = gate->earlier ? compared_for(gate->earlier, which) : which;
    const estimate change =
        gate->earlier ? change_since(gate, result, compared) : (estimate){NAN, NAN};
    const bool tripped =
        member_is(judged, "verdict", "found") && (!gate->earlier || change.value > change.radius);
    const json_t *hindrance = obstacle(result, which);
    return json_pack("{sb sb ss so so}", "tripped", tripped, "checked", !hindrance, "verdict",
                     json_text_or(judged, "verdict", ""), "change",
                     isnan(change.value) ? json_null() : estimate_json(change), "explanation",
                     hindrance ? explain_obstacle(hindrance)
                               : explain(judged, change, compared != which, tripped));
}

/* Such a gate would always pass, so it trips. So does one that cannot see what the model does. */
static bool checks_nothing(const audit_gate *gate, const json_t *result) {
    for (gated which = ASSOCIATION; which < GATED; which++)
        if (gate->asked[which] && !obstacle(result, which))
            return false;
    return true;
}

json_t *audit_gate_json(const audit_gate *gate, const json_t *result) {
    if (!gate)
        return json_null();
    json_t *checks = json_object(), *tripped = json_array();
    for (gated which = ASSOCIATION; which < GATED; which++) {
        if (!gate->asked[which])
            continue;
        json_t *check = check_json(gate, result, which);
        json_object_set_new(checks, NAMES[which], check);
        if (checks_nothing(gate, result) || (which == RELIANCE && obstacle(result, which)))
            json_object_set_new(check, "tripped", json_true());
        if (json_is_true(json_object_get(check, "tripped")))
            json_array_append_new(tripped, json_string(NAMES[which]));
    }
    json_t *against = json_null();
    if (gate->earlier)
        against = json_pack(
            "{ss? ss?}", "data", json_text_or(gate->earlier, "data", NULL), "classifier",
            json_text_or(json_object_get(gate->earlier, "classifier"), "description", NULL));
    return json_pack("{so so so}", "tripped", tripped, "checks", checks, "against", against);
}
