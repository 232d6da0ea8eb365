/* The exhibits of the commands that read several files: transfer, table and agreement. */
#include <math.h>

#include "report/exhibits.h"
#include "report/format.h"
#include "store/json_file.h"

typedef struct pair_map {
    const json_t *pairs, *names;
    const char *method;
    const char *shown, *coloured; /* members of the method's scores */
    double full;                  /* the points that get the strongest colour */
} pair_map;

static matrix_cell pair_cell(const void *context, size_t row, size_t column) {
    const pair_map *map = context;
    for (size_t i = 0; i < json_array_size(map->pairs); i++) {
        const json_t *pair = json_array_get(map->pairs, i);
        if (!json_equal(json_object_get(pair, "train"), json_array_get(map->names, row)) ||
            !json_equal(json_object_get(pair, "test"), json_array_get(map->names, column)))
            continue;
        const json_t *scores = json_object_get(json_object_get(pair, "methods"), map->method);
        const json_t *change = json_object_get(scores, map->coloured);
        return (matrix_cell){json_object_get(scores, map->shown),
                             -number_at(change, "value") / map->full,
                             number_at(change, "low") > 0 || number_at(change, "high") < 0};
    }
    return (matrix_cell){0};
}

static void exhibit_pair_maps(exhibits *self, const json_t *result, const char *method,
                              const char *title) {
    json_auto_t *names = column_of(json_object_get(result, "corpora"), "name");
    pair_map map = {json_at(result, "pairs"), names, method, "micro_f1", "over_constant", 50};
    matrix cells = {"Trained on",
                    "Tested on",
                    names,
                    names,
                    .decimals = 1,
                    .scale = {"50 better", "constant answer", "50 worse"},
                    .cell_at = pair_cell,
                    .context = &map,
                    .key = "Colours compare it with the best constant answer, and outlined cells "
                           "differ from that at the 95% level."};
    g_autofree char *scores = g_strconcat("scores-", method, NULL);
    exhibit_matrix(self, scores, &cells,
                   "Micro-F1 with %s, trained on the row's corpus and tested on the column's.",
                   title);
    map = (pair_map){map.pairs, names, method, "gain", "gain", 5};
    cells.scale[0] = "5 better", cells.scale[1] = "0", cells.scale[2] = "5 worse";
    cells.key = "Outlined cells differ from 0 at the 95% level.";
    g_autofree char *gains = g_strconcat("gains-", method, NULL);
    exhibit_matrix(self, gains, &cells,
                   "The gain in micro-F1 from %s, trained on the row's corpus and tested on the "
                   "column's.",
                   title);
}

tabular *transfer_means_table(const json_t *transfer) {
    return tabular_new(rows_of_members(json_object_get(transfer, "methods"), "method"),
                       COLUMNS({"method", "Method"}, {"micro_f1", "Micro-F1", 1},
                               {"macro_f1", "Macro-F1", 1}, {"gain", "Gain", 1},
                               {"verdict", "Verdict"}));
}

tabular *transfer_pairs_table(const json_t *transfer) {
    return tabular_new(rows_within(json_incref(json_object_get(transfer, "pairs")), "methods"),
                       COLUMNS({"of.train", "Trained on", 0, "train"},
                               {"of.test", "Tested on", 0, "test"}, {"name", "Method", 0, "method"},
                               {"micro_f1", "Micro-F1", 1}, {"macro_f1", "Macro-F1", 1},
                               {"of.constant_f1", "Constant", 1, "constant_f1"},
                               {"gain", "Gain", 1}));
}

void exhibits_of_transfer(exhibits *self, const json_t *result, G_GNUC_UNUSED const json_t *map) {
    json_auto_t *methods = rows_of_members(json_object_get(result, "methods"), "method");
    json_t *pairs = json_object_get(result, "pairs");
    exhibit_table(self, "methods", transfer_means_table(result),
                  "Means over all pairs of corpora, with 95%% intervals. The best constant "
                  "answer's micro-F1 is %s.",
                  format_points(result, "constant_f1").text);
    exhibit_figure(self, "gains",
                   intervals_figure(methods, (interval_paths){"title", "gain"},
                                    json_pack("{ss si sO*}", "x_title", "Gain in micro-F1",
                                              "reference", 0, "margin", json_at(result, "margin"))),
                   "Each fix's mean gain over all pairs of corpora, with its 95%% interval. The "
                   "grey band is the margin.");
    for (size_t i = 0; i < json_array_size(methods); i++)
        exhibit_pair_maps(self, result, json_text_or(json_array_get(methods, i), "method", ""),
                          json_text_or(json_array_get(methods, i), "title", ""));
    exhibit_table(self, "pairs", transfer_pairs_table(result),
                  "Scores for each pair of corpora, on the labels that the two share, with 95%% "
                  "intervals.");
    exhibit_table(
        self, "pair-data",
        tabular_new(json_incref(pairs),
                    COLUMNS({"train", "Trained on"}, {"test", "Tested on"},
                            {"train_rows", "Training"}, {"shared_rows", "Left out"},
                            {"test_rows", "Test"}, {"labels", "Labels"}, {"skipped", "Not run"})),
        "Each pair's rows and labels. Texts that are tested are left out of training.");
    exhibit_table(self, "corpora",
                  tabular_new(json_incref(json_object_get(result, "corpora")),
                              COLUMNS({"name", "Corpus"}, {"rows", "Texts"}, {"task", "Labels"},
                                      {"dropped", "Dropped"})),
                  "The corpora.");
}

tabular *joined_gaps_table(const json_t *joined) {
    json_t *audits = json_copy(json_object_get(joined, "audits"));
    if (json_array_size(audits) > 1)
        json_array_append(audits, json_object_get(joined, "average"));
    return tabular_new(rows_within(audits, "methods"),
                       COLUMNS({"of.name", "Audit", 0, "audit"}, {"name", "Method", 0, "method"},
                               {"cross_topic", "CrossTopic", 1}, {"in_topic", "InTopic", 1},
                               {"gap", "Gap", 1}, {"control_gap", "Control", 1},
                               {"excess_gap", "Excess gap", 1},
                               {"excess_gap.verdict", "Verdict", 0, "verdict"}));
}

tabular *joined_settings_table(const json_t *joined) {
    return tabular_new(json_incref(json_object_get(joined, "audits")),
                       COLUMNS({"name", "Audit", 0, "audit"}, {"topics", "Topics"},
                               {"masked_words", "Masked words"}, {"constant", "Constant answer", 1},
                               {"score", "Score"}));
}

void exhibits_of_table(exhibits *self, const json_t *result, G_GNUC_UNUSED const json_t *map) {
    tabular *gaps = joined_gaps_table(result), *settings = joined_settings_table(result);
    for (size_t i = 0; i < json_array_size(gaps->rows); i++) {
        json_t *row = json_array_get(gaps->rows, i);
        json_object_set_new(row, "title",
                            json_sprintf("%s: %s", json_text_or(json_at(row, "of"), "name", ""),
                                         json_text_or(row, "name", "")));
    }
    exhibit_figure(
        self, "gaps",
        intervals_figure(gaps->rows, (interval_paths){"title", "excess_gap"},
                         json_pack("{ss si}", "x_title", "Excess gap (points)", "reference", 0)),
        "The loss on unseen topics beyond the control's, with 95%% intervals.");
    exhibit_table(self, "gaps", gaps,
                  "Scores with a topic unseen (CrossTopic) and seen (InTopic) in training. The "
                  "control is the gap with shuffled topics. The excess gap, with its 95%% "
                  "interval, leaves out topics that name feelings.");
    tabular_add_column(settings, (tabular_column){.path = "classifier", .heading = "Classifier"});
    exhibit_table(self, "audits", settings, "The audits' topics and classifiers.");
}

static void add_kappa_columns(tabular *table, const char *group, const char *suffix) {
    const char *heading;
    const json_t *kappa;
    json_object_foreach(json_object_get(json_array_get(table->rows, 0), group), heading, kappa) {
        g_autofree char *path = g_strjoin(".", group, heading, NULL);
        g_autofree char *title = g_strconcat(heading, suffix, NULL);
        tabular_add_column(table, (tabular_column){path, title, 2, NULL});
    }
}

void exhibits_of_agreement(exhibits *self, const json_t *result, G_GNUC_UNUSED const json_t *map) {
    static const char *const SETS[] = {"labels", "appraisals"};
    for (size_t i = 0; i < G_N_ELEMENTS(SETS); i++) {
        const json_t *set = json_object_get(result, SETS[i]);
        json_auto_t *overall = json_pack("{sO*}", "overall", json_object_get(set, "overall"));
        json_auto_t *last = rows_of_members(overall, "label");
        json_t *rows = rows_of_members(json_object_get(set, "each"), "label");
        json_array_extend(rows, last);
        tabular *table = tabular_new(rows, COLUMNS({"label", i ? "Appraisal" : "Label"}));
        add_kappa_columns(table, "pairs", "");
        add_kappa_columns(table, "majority", "/M");
        const bool rated = member_is(set, "task", "rating");
        exhibit_table(self, SETS[i], table, "Cohen's κ%s between annotators%s%s.",
                      rated ? ", with quadratic weights," : "",
                      json_at(result, "annotators.2") ? ", and between each and their " : "",
                      !json_at(result, "annotators.2") ? ""
                      : rated                          ? "median (M)"
                                                       : "majority (M)");
    }
}
