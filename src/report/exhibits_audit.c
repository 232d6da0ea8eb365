#include <math.h>

#include "report/exhibits.h"
#include "report/format.h"
#include "store/json_file.h"

static void exhibit_findings(exhibits *self, const json_t *result) {
    static const char *const FINDINGS[][2] = {{"Association", "association"},
                                              {"Unseen-topic gap", "methods.baseline.excess_gap"},
                                              {"Reliance", "methods.baseline.reliance"}};
    json_auto_t *rows = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(FINDINGS); i++)
        if (json_is_object(json_at(result, FINDINGS[i][1])))
            json_array_append_new(rows, json_pack("{ss sO}", "finding", FINDINGS[i][0], "points",
                                                  json_at(result, FINDINGS[i][1])));
    exhibit_table(
        self, "findings",
        tabular_new(json_incref(rows), COLUMNS({"finding", "Finding"}, {"points", "Points", 1},
                                               {"points.verdict", "Verdict", 0, "verdict"})),
        "The findings, with 95%% intervals. The gap is the excess over the control's.");
    exhibit_figure(self, "findings",
                   intervals_figure(rows,
                                    (interval_paths){"finding", "points", .text = "points.verdict"},
                                    json_pack("{ss si sO*}", "x_title", "Points", "reference", 0,
                                              "margin", json_object_get(result, "margin"))),
                   "The findings, with 95%% intervals. An effect within the grey margin is too "
                   "small to matter.");
}

typedef struct topic_cells {
    const json_t *topics;
    const char *member;
} topic_cells;

static matrix_cell association_cell(const void *context, size_t row, size_t column) {
    const topic_cells *own = context;
    const json_t *topic = json_array_get(own->topics, row);
    const double npmi = json_number_value(json_array_get(json_object_get(topic, "npmi"), column));
    const bool sure = json_is_true(json_array_get(json_object_get(topic, "significant"), column));
    /* A rare label is often absent from a topic by chance, and that NPMI of -1 must not shout. */
    return (matrix_cell){json_array_get(json_object_get(topic, own->member), column),
                         fmax(-1, npmi / 0.5) * (sure ? 1 : 0.3), sure};
}

static void exhibit_association(exhibits *self, const json_t *result) {
    topic_cells own = {json_object_get(result, "topics"), "npmi"};
    json_auto_t *titles = json_array(), *labels = column_of(json_at(result, "labels"), "name");
    for (size_t id = 0; id < json_array_size(own.topics); id++)
        json_array_append_new(titles, topic_title(result, (json_int_t)id));
    const bool rated = member_is(result, "task", "rating");
    const char *high = rated ? " A rating counts when it lies above its overall mean." : "";
    matrix cells = {"Topic",
                    "Label",
                    titles,
                    labels,
                    .decimals = 2,
                    .scale = {"−0.5, rarer", "0", "0.5, more common"},
                    .cell_at = association_cell,
                    .context = &own,
                    .key = "Outlined cells are significant at a false-discovery rate of 5%, and "
                           "the others are faded."};
    exhibit_matrix(self, "association", &cells,
                   "Normalised pointwise mutual information of topics and labels.%s%s", high,
                   feelings_note(result));
    cells.scale[0] = NULL;
    own.member = "counts";
    exhibit_matrix(self, "counts", &cells, "The texts of each topic with each label.%s", high);
    own.member = "means";
    exhibit_matrix(self, "means", &cells, "%s",
                   rated ? "Each topic's mean ratings." : "Each label's share of a topic's texts.");
}

static void exhibit_labels(exhibits *self, const json_t *result) {
    const json_t *baseline = json_at(result, "methods.baseline");
    json_auto_t *rows = json_deep_copy(json_object_get(result, "labels"));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        json_object_update(row, json_array_get(json_object_get(baseline, "per_label"), i));
        json_object_set(row, "reliance", json_array_get(json_at(baseline, "reliance_by_label"), i));
    }
    const bool rated = member_is(result, "task", "rating");
    exhibit_table(
        self, "labels",
        tabular_new(json_incref(rows),
                    COLUMNS({"name", "Label", 0, "label"},
                            rated ? (tabular_column){"mean", "Mean", 2}
                                  : (tabular_column){"count", "Texts"},
                            {"precision", "Precision", 1}, {"recall", "Recall", 1}, {"f1", "F1", 1},
                            {"rmse", "RMSE", 3}, {"r", "r", 2}, {"reliance", "Reliance", 1})),
        "The labels%s.",
        baseline ? ", the classifier's scores on them, and its reliance on the topic with "
                   "95% intervals"
                 : "");
    exhibit_figure(self, "reliance",
                   intervals_figure(rows, (interval_paths){"name", "reliance"},
                                    json_pack("{ss si sO*}", "x_title", "Reliance (points)",
                                              "reference", 0, "margin", json_at(result, "margin"))),
                   "The classifier's reliance on the topic for each label, with 95%% intervals. "
                   "The grey band is the margin.");
}

tabular *sweep_table(const json_t *audit) {
    return tabular_new(json_incref(json_at(audit, "methods.grl.lambda_sweep")),
                       COLUMNS({"lambda", "λ", AS_GIVEN}, {"chosen", "Chosen by"},
                               {"validation_balanced", "Validation", 1}, {"plain", "Plain", 1},
                               {"balanced", "Balanced", 1}, {"all_topics.gap", "Gap", 1, "gap"},
                               {"reliance.value", "Reliance", 1, "reliance"},
                               {"adversary_accuracy", "Adversary", 1}));
}

/* One score of each method against its reliance. */
static json_t *trade_off_figure(const json_t *methods, const char *score, const char *title) {
    json_t *series = json_array();
    for (size_t i = 0; i < json_array_size(methods); i++) {
        const json_t *method = json_array_get(methods, i);
        json_t *own = json_object_get(method, score);
        /* The baseline has no gain, and stands at 0. */
        if (i == 0 && g_str_equal(score, "balanced_gain"))
            own = json_pack("{si}", "value", 0);
        else
            own = json_is_object(own) ? json_incref(own) : json_pack("{sO*}", "value", own);
        if (member_is_number(own, "value") && !isnan(number_at(method, "reliance.value")))
            json_array_append_new(series,
                                  json_pack("{ss sO sO}", "name", json_text_or(method, "title", ""),
                                            "x", json_at(method, "reliance"), "y", own));
        json_decref(own);
    }
    if (json_array_size(series) < 2)
        json_array_clear(series);
    return json_pack("{ss ss ss so}", "kind", "scatter", "x_title", "Reliance (points)", "y_title",
                     title, "series", series);
}

static void exhibit_trade_offs(exhibits *self, const json_t *methods) {
    static const struct {
        const char *name, *score, *title, *words;
    } PLOTS[] = {
        {"trade-off", "balanced_gain", "Gain in balanced score", "gain in the balanced score"},
        {"trade-off-against", "against_topic", "Score against the topic",
         "score on texts whose label is unusual for their topic,"},
        {"trade-off-plain", "plain", "Plain score", "score on all texts"}};
    for (size_t i = 0; i < G_N_ELEMENTS(PLOTS); i++)
        exhibit_figure(self, PLOTS[i].name,
                       trade_off_figure(methods, PLOTS[i].score, PLOTS[i].title),
                       "Each method's %s against its reliance on the topic. Lines are 95%% "
                       "intervals. Higher and further left is better.",
                       PLOTS[i].words);
}

static void exhibit_methods(exhibits *self, const json_t *result, json_t *methods) {
    json_t *rows = json_copy(methods);
    if (json_is_object(json_at(result, "methods.baseline.constant"))) {
        json_t *constant = json_copy(json_at(result, "methods.baseline.constant"));
        json_object_set_new(constant, "method", json_string("constant answer"));
        json_array_append_new(rows, constant);
    }
    exhibit_table(
        self, "methods",
        tabular_new(
            rows, COLUMNS({"method", "Method"}, {"plain", "Plain", 1}, {"macro_f1", "Macro-F1", 1},
                          {"against_topic", "Against topic", 1}, {"balanced", "Balanced", 1},
                          {"balanced_gain", "Gain", 1}, {"reliance", "Reliance", 1},
                          {"reliance.verdict", "Verdict"}, {"collapsed", "Collapsed"})),
        "Scores (%s) on all texts, on those whose label is unusual for their topic, and "
        "with texts weighted so that topic and label are independent; the gain in that "
        "balanced score, and reliance, with 95%% intervals. Collapsed fits gave every "
        "text one answer.",
        json_text_or(result, "score", ""));
    if (json_array_size(json_at(result, "plan.held_out")))
        exhibit_table(
            self, "method-gaps",
            tabular_new(json_incref(methods),
                        COLUMNS({"method", "Method"}, {"in_topic", "Seen", 1},
                                {"cross_topic", "Unseen", 1}, {"gap", "Gap", 1},
                                {"control_gap", "Control", 1}, {"excess_gap", "Excess gap", 1},
                                {"excess_gap.verdict", "Verdict"})),
            "Scores (%s) with a topic seen and unseen in training, averaged over topics. "
            "The excess gap is their difference less that with shuffled topics, with its "
            "95%% interval.",
            json_text_or(result, "score", ""));
}

static void exhibit_fixes(exhibits *self, const json_t *result, json_t *methods) {
    exhibit_figure(
        self, "gains",
        intervals_figure(methods, (interval_paths){"title", "balanced_gain"},
                         json_pack("{ss si}", "x_title", "Gain in balanced score", "reference", 0)),
        "Each fix's gain in the balanced score over no fix, with its 95%% interval.");
    exhibit_trade_offs(self, methods);
    exhibit_table(
        self, "probes",
        tabular_new(json_incref(json_at(methods, "0.probe.accuracy") ? methods : NULL),
                    COLUMNS({"method", "Method"}, {"probe.accuracy", "Probe", 1},
                            {"probe.from_labels", "From labels", 1},
                            {"adversary_accuracy", "Adversary", 1})),
        "How often a fresh probe names the topic from what the classifier's output layer reads, "
        "beside a guess from the true labels alone, and the adversary's accuracy in training.");
    exhibit_table(self, "sweep", sweep_table(result),
                  "Gradient reversal at each strength, and the number of fits that chose it on "
                  "their validation texts.");
}

static json_t *masked_rows(const json_t *methods) {
    json_t *rows = json_array();
    for (size_t m = 0; m < json_array_size(methods); m++) {
        const json_t *method = json_array_get(methods, m), *words = json_at(method, "masked_words");
        for (size_t i = 0; i < json_array_size(words); i++)
            json_array_append_new(rows,
                                  json_pack("{sO sO sO*}", "method", json_at(method, "method"),
                                            "word", json_array_get(words, i), "count",
                                            json_array_get(json_at(method, "masked_counts"), i)));
    }
    return rows;
}

static void exhibit_data(exhibits *self, const json_t *result) {
    exhibit_table(
        self, "data",
        tabular_new(json_pack("[O]", result),
                    COLUMNS({"data", "Data"}, {"rows", "Texts"}, {"distinct_texts", "Distinct"},
                            {"conflicts.texts", "Conflicting"}, {"dropped", "Dropped"},
                            {"truncated", "Cut"}, {"outliers", "In no topic"},
                            {"sample.rows", "Sample"})),
        "The data. A conflicting text stands in several rows with different labels, and a cut one "
        "was too long for the encoder.");
    exhibit_table(
        self, "label-words",
        tabular_new(rows_within(json_incref(json_object_get(result, "labels")), "words"),
                    COLUMNS({"of.name", "Label", 0, "label"}, {"word", "Word"}, {"pmi", "PMI", 2},
                            {"texts", "Texts"}, {"with_label", "With label"},
                            {"emotion_word", "Feeling"}, {"topic", "Topic", AS_GIVEN})),
        "The words most tied to each label by pointwise mutual information, with the texts that "
        "hold them, whether they name a feeling, and the topic that they belong to.");
    json_t *cells = titled_rows(result, json_object_get(result, "collect"), "topic");
    tabular *collect =
        tabular_new(cells, COLUMNS({"title", "Topic", 0, "topic"}, {"label", "Label"}));
    if (!member_is(result, "task", "single"))
        tabular_add_column(collect, (tabular_column){"present", "With it"});
    tabular_add_column(collect, (tabular_column){"rows", "Texts"});
    tabular_add_column(collect, (tabular_column){"expected", "Expected"});
    tabular_add_column(collect, (tabular_column){"collect", "To collect"});
    exhibit_table(
        self, "collect", collect,
        "The texts to collect so that no topic leans toward a label, the scarcest pair first.");
}

void exhibits_of_audit(exhibits *self, const json_t *result, const json_t *map) {
    json_auto_t *methods = rows_of_members(json_object_get(result, "methods"), "method");
    exhibit_findings(self, result);
    exhibit_topics(self, result, map);
    exhibit_association(self, result);
    exhibit_labels(self, result);
    exhibit_data(self, result);
    exhibit_methods(self, result, methods);
    exhibit_fixes(self, result, methods);
    for (size_t i = 0; i < json_array_size(methods); i++)
        exhibit_gap(self, result, json_array_get(methods, i));
    exhibit_table(self, "masked-words",
                  tabular_new(masked_rows(methods),
                              COLUMNS({"method", "Method"}, {"word", "Word"}, {"count", "Count"})),
                  "The words that were masked, and how often each stood in the distinct texts.");
}
