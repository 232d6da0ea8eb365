#include "report/wording.h"

#include "report/evidence.h"
#include "report/format.h"
#include "store/json_file.h"

/* What is said of one finding. In `found`, %s is its value. */
typedef struct finding_phrases {
    const char *key, *name, *question;
    const char *found, *found_action;
    const char *negligible, *negligible_action;
} finding_phrases;

static const char COVER_NEW_TOPICS[] =
    "Expect lower scores on new subjects than a random test split shows. Test on held-out topics, "
    "and train on the subjects that you will meet.";

static const finding_phrases ASSOCIATION = {
    .key = "association",
    .name = "Association",
    .question = "In the data, does the topic give the label away?",
    .found = "Yes. Knowing only a text's topic removes %s% of the uncertainty about its label.",
    .found_action = "Collect texts for the pairs of topic and label that are rare now. Until then, "
                    "scores on this data partly reward recognising the topic.",
    .negligible = "No. The labels are spread over these topics about evenly.",
    .negligible_action = "Nothing needs rebalancing across these topics.",
};

static const finding_phrases EXCESS_GAP = {
    .key = "excess_gap",
    .name = "Unseen-topic gap",
    .question = "Does the classifier do worse on a topic that it never saw?",
    .found = "Yes. On a topic left out of training it loses %s points more than the change in "
             "label mix explains.",
    .found_action = COVER_NEW_TOPICS,
    .negligible = "No. On a topic left out of training it loses about what the change in label mix "
                  "explains.",
    .negligible_action =
        "Go by reliance for whether it takes a shortcut on the topics that it knows.",
};

static const finding_phrases RELIANCE = {
    .key = "reliance",
    .name = "Reliance",
    .question = "Does the classifier guess the label from the topic?",
    .found = "Yes. Among texts with the same true label, its answers lean %s points toward the "
             "labels that are usual in each text's topic.",
    .found_action = "Distrust its answers on texts that go against their topic, and add such texts "
                    "to the training data.",
    .negligible = "No. Among texts with the same true label, the topic barely moves its answers.",
    .negligible_action = "There is no shortcut through these topics to remove.",
};

/* What to do about a finding that is not settled, by its reason. The explanations of the other
 * reasons hold their own remedies. */
static const struct {
    const char *reason, *action;
} REMEDIES[] = {
    {"wide_interval", "Do not read this as a no."},
    {"reversed", "Rerun with another --seed to see whether this holds."},
    {"missing_coverage", COVER_NEW_TOPICS},
    {"no_association", "If you suspect other topics than these, pass them with --topic."},
    {"inseparable", "Do not read this as a no. Collect texts of several labels for each topic."},
    {"topics_too_small",
     "Merge them, so that each has many texts and, under --group, many groups."},
    {"no_better_than_constant", "Check the label column, add rows, or try another --encoder."},
    {"not_trained", "To measure it, let the audit train a classifier of its own."},
    {"collapsed_fits", "Add rows for the rare labels, or merge them."},
};

static const char *keep(wording *words, char *text) {
    g_ptr_array_add(words->owned, text);
    return text;
}

static const char *remedy(wording *words, const json_t *finding) {
    const char *action = "";
    for (size_t i = 0; i < COUNT_OF(REMEDIES); i++)
        if (member_is(finding, "reason", REMEDIES[i].reason))
            action = REMEDIES[i].action;
    const size_t more_rows = member_count(finding, "more_rows");
    if (!more_rows)
        return action;
    return keep(words, g_strdup_printf("%s Roughly %s more rows would settle it.", action,
                                       format_count(more_rows).text));
}

static const char *with_value(wording *words, const char *phrase, const char *value) {
    GString *text = g_string_new(phrase);
    g_string_replace(text, "%s", value, 1);
    return keep(words, g_string_free(text, FALSE));
}

static finding_words describe_finding(wording *words, const finding_phrases *phrases,
                                      const json_t *finding, char *evidence) {
    finding_words out = {
        .key = phrases->key,
        .name = phrases->name,
        .question = phrases->question,
        .verdict = json_text_or(finding, "verdict", "inconclusive"),
        .value = "",
        .interval = "",
        .meaning = "",
        .why = json_text_or(finding, "explanation", ""),
        .evidence = keep(words, evidence),
        .action = remedy(words, finding),
    };
    if (member_is(finding, "reason", "not_trained") ||
        member_is(finding, "reason", "none_held_out"))
        out.verdict = "not measured";
    if (!member_is_number(finding, "value")) {
        out.evidence = "";
        return out;
    }
    out.value = keep(words, g_strdup(format_points(finding, "value").text));
    if (member_is_number(finding, "low"))
        out.interval = keep(words, g_strdup_printf("95%% interval %s to %s",
                                                   format_points(finding, "low").text,
                                                   format_points(finding, "high").text));

    if (member_is(finding, "verdict", "found")) {
        out.meaning = with_value(words, phrases->found, out.value);
        out.action = phrases->found_action;
    } else if (member_is(finding, "verdict", "negligible")) {
        out.meaning = phrases->negligible;
        out.action = phrases->negligible_action;
    }
    return out;
}

/* The gravest thing that is known, and never more than is known. */
static const char *headline(const json_t *association, const json_t *gap, const json_t *reliance) {
    const bool linked = member_is(association, "verdict", "found");
    const bool no_shortcut = member_is(reliance, "verdict", "negligible");

    if (member_is(reliance, "verdict", "found"))
        return "The classifier uses the topic as a shortcut to the label.";
    if (linked && member_is(reliance, "reason", "inseparable"))
        return "Topic and label nearly always go together, so the score may come from the topic "
               "alone.";
    if (member_is(gap, "verdict", "found") || member_is(gap, "reason", "missing_coverage"))
        return no_shortcut ? "The classifier does worse on new topics: it lacks coverage, but "
                             "shows no shortcut."
                           : "The classifier does worse on topics that it has not seen.";
    if (member_is(gap, "verdict", "invalid") || member_is(reliance, "verdict", "invalid"))
        return linked ? "Topics and labels are linked, but the classifier learnt too little to be "
                        "judged."
                      : "No verdict: the classifier learnt too little from this data.";
    if (linked)
        return no_shortcut ? "Topics and labels are linked, but the classifier shows no shortcut."
                           : "Topics and labels are linked; whether the classifier exploits that "
                             "is not settled.";
    if (member_is(association, "reason", "topics_are_labels"))
        return "No verdict: the topics that were found cannot be told from the labels.";
    if (member_is(association, "reason", "too_few_topics"))
        return "No verdict: there are too few topics to compare.";
    if (member_is(association, "reason", "topics_too_small"))
        return "No verdict: the topics are too small to compare.";
    if (member_is(association, "verdict", "negligible") && no_shortcut)
        return member_is(gap, "verdict", "negligible") ? "No topic bias was found."
               : member_is(gap, "reason", "not_trained")
                   ? "No shortcut was found."
                   : "No shortcut was found; the loss on new topics is not settled.";
    return "The audit could neither show nor rule out topic bias.";
}

static char *describe_data(const json_t *result) {
    g_autofree char *rows = format_counted(member_count(result, "rows"), "row");
    g_autofree char *labels =
        format_counted(json_array_size(json_object_get(result, "labels")),
                       member_is(result, "task", "rating") ? "rating" : "label");
    g_autofree char *topics = format_counted(
        json_array_size(json_object_get(result, "topics")),
        member_is(result, "topic_source", "given") ? "given topic" : "discovered topic");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s, %s, %s", rows, labels, topics);
    if (member_count(result, "outliers"))
        g_string_append_printf(text, " (%s%% of rows are in none)",
                               format_points(result, "outlier_share").text);
    if (member_count(result, "dropped"))
        g_string_append_printf(text, "; %s more in the file could not be used",
                               format_count(member_count(result, "dropped")).text);
    const json_t *sampled = json_object_get(result, "sample");
    if (json_is_object(sampled))
        g_string_append_printf(text, ". Classifiers were trained and scored on a random %s rows",
                               format_count(member_count(sampled, "rows")).text);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

static bool was_given(const json_t *result) {
    return json_is_object(json_object_get(result, "predictions"));
}

static char *describe_classifier(const json_t *result, const json_t *baseline) {
    return g_strdup_printf(
        "The classifier%s is %s. It scores %s (%s), where the best constant "
        "answer scores %s.",
        was_given(result) ? "" : ", trained for this audit,",
        json_text_or(json_object_get(result, "classifier"), "description", "the classifier"),
        format_points(baseline, "plain").text, json_text_or(result, "score", "points"),
        format_points(result, "constant_f1").text);
}

static char *describe_repair(const json_t *result) {
    const json_t *cells = json_object_get(result, "collect"), *first = json_array_get(cells, 0);
    const json_t *topic =
        json_array_get(json_object_get(result, "topics"), member_count(first, "topic"));
    const bool present = json_is_true(json_object_get(first, "present"));
    const size_t conflicts = member_count(json_object_get(result, "conflicts"), "texts");
    g_autofree char *pairs = format_counted(json_array_size(cells), "scarce pair");
    GString *text = g_string_new(NULL);
    if (first && member_is(json_object_get(result, "association"), "verdict", "found"))
        g_string_printf(text,
                        "Collect texts for %s of topic and label. The scarcest "
                        "is \"%s\" %s %s, which has %s and needs %s more.",
                        pairs, json_text_or(topic, "name", ""),
                        member_is(result, "task", "rating") ? (present ? "with high" : "with low")
                        : present                           ? "with"
                                                            : "without",
                        json_text_or(first, "label", ""),
                        format_count(member_count(first, "rows")).text,
                        format_count(member_count(first, "collect")).text);
    if (conflicts)
        g_string_append_printf(
            text, "%sSettle the texts that stand more than once with different labels (%s).",
            text->len ? " " : "", format_count(conflicts).text);
    return g_string_free(text, FALSE);
}

static char *describe_gate(const json_t *gate) {
    const char *name;
    const json_t *check;
    GString *text = g_string_new(NULL);
    if (json_is_object(gate))
        g_string_append(text, json_array_size(json_object_get(gate, "tripped"))
                                  ? "The gate TRIPPED."
                                  : "The gate did not trip.");
    json_object_foreach(json_object_get(gate, "checks"), name, check) {
        g_string_append_printf(text, " %c%s: %s.", g_ascii_toupper(*name), name + 1,
                               json_text_or(check, "explanation", ""));
    }
    return g_string_free(text, FALSE);
}

wording wording_of(const json_t *result) {
    const json_t *baseline = json_at(result, "methods.baseline");
    const json_t *association = json_object_get(result, ASSOCIATION.key);
    const json_t *gap = json_object_get(baseline, EXCESS_GAP.key);
    const json_t *reliance = json_object_get(baseline, RELIANCE.key);

    wording words = {.owned = g_ptr_array_new_with_free_func(g_free)};
    words.headline = headline(association, gap, reliance);
    words.data = keep(&words, describe_data(result));
    words.classifier = keep(&words, describe_classifier(result, baseline));
    words.fix = json_text_or(result, "recommendation", "");
    words.repair = keep(&words, describe_repair(result));
    words.gate = keep(&words, describe_gate(json_object_get(result, "gate")));
    words.findings[0] =
        describe_finding(&words, &ASSOCIATION, association, evidence_of_association(result));
    words.findings[1] = describe_finding(&words, &EXCESS_GAP, gap, evidence_of_gap(baseline));
    words.findings[2] =
        describe_finding(&words, &RELIANCE, reliance, evidence_of_reliance(baseline));
    if (was_given(result) && member_is(reliance, "verdict", "invalid"))
        words.findings[2].action = "Check that the answers are in the order of the rows, and that "
                                   "they use the same labels or scale.";
    return words;
}

void wording_clear(wording *words) {
    g_ptr_array_unref(words->owned);
}
