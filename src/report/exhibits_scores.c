/* The exhibits of evaluate and crossval, which share their scorecards. */
#include <math.h>

#include "report/exhibits.h"
#include "report/format.h"
#include "store/json_file.h"

static bool is_rated(const json_t *card) {
    return member_is(card, "task", "rating");
}

typedef struct confusion {
    const json_t *counts, *labels; /* those are rows, each with its `support` */
} confusion;

static matrix_cell confusion_cell(const void *context, size_t row, size_t column) {
    const confusion *own = context;
    const json_t *count = json_array_get(json_array_get(own->counts, row), column);
    const double total = number_at(json_array_get(own->labels, row), "support");
    return (matrix_cell){count, -json_number_value(count) / total, row == column};
}

static json_t *label_rows(const json_t *card) {
    json_t *rows = rows_of_members(json_object_get(card, "labels"), "label");
    static const char *const AVERAGES[] = {"macro", "micro"};
    static const char *const SCORES[] = {"precision", "recall", "f1"};
    for (size_t i = 0; i < G_N_ELEMENTS(AVERAGES) && !is_rated(card); i++) {
        json_t *row = json_pack("{ss+}", "label", AVERAGES[i], " average");
        for (size_t score = 0; score < G_N_ELEMENTS(SCORES); score++) {
            g_autofree char *name = g_strjoin("_", AVERAGES[i], SCORES[score], NULL);
            json_object_set(row, SCORES[score], json_object_get(card, name));
        }
        json_array_append_new(rows, row);
    }
    if (is_rated(card))
        json_array_append_new(rows, json_pack("{ss sO* sO*}", "label", "all ratings", "rmse",
                                              json_at(card, "rmse"), "r", json_at(card, "r")));
    return rows;
}

/* `suffix` sets the card's files apart from other cards', and `about` its captions. */
static void exhibit_card(exhibits *self, const json_t *card, const char *suffix,
                         const char *about) {
    g_autofree char *labels = g_strconcat("labels", suffix, NULL);
    g_autofree char *matrix_name = g_strconcat("confusion", suffix, NULL);
    const bool rated = is_rated(card);
    g_autofree char *constant =
        cell_text(json_object_get(card, rated ? "constant_rmse" : "constant_f1"), rated ? 3 : 1);
    exhibit_table(self, labels,
                  tabular_new(label_rows(card),
                              COLUMNS({"label", "Label"}, {"precision", "Precision", 1},
                                      {"recall", "Recall", 1}, {"f1", "F1", 1},
                                      {"support", "Support"}, {"rmse", "RMSE", 3}, {"r", "r", 2})),
                  "Scores for each label%s. The best constant answer's %s is %s.", about,
                  rated ? "RMSE" : "micro-F1", constant);
    json_auto_t *rows = rows_of_members(json_object_get(card, "labels"), "label");
    exhibit_figure(
        self, labels,
        intervals_figure(rows, (interval_paths){"label", rated ? "rmse" : "f1"},
                         json_pack("{ss sb}", "x_title", rated ? "RMSE" : "F1", "bars", true)),
        "The score on each label%s.", about);
    const json_t *names = json_at(card, "confusion.labels");
    const matrix counts = {"True label",
                           "Answer",
                           names,
                           names,
                           .scale = {"100% of the row", "0"},
                           .cell_at = confusion_cell,
                           .context = &(confusion){json_at(card, "confusion.counts"), rows},
                           .key = "Colours show the share of the row."};
    exhibit_matrix(self, matrix_name, &counts,
                   "The confusion matrix%s, with true labels in rows and answers in columns.",
                   about);
}

/* A card holds a card for each further target, such as the appraisals beside the labels. */
static void exhibit_cards(exhibits *self, const json_t *card, const char *task) {
    g_autofree char *suffix = g_strconcat(task ? "-" : "", task, NULL);
    g_autofree char *about = task ? g_strdup_printf(" in the task %s", task) : g_strdup("");
    exhibit_card(self, card, suffix, about);
    const char *name;
    const json_t *member;
    json_object_foreach((json_t *)card, name, member) {
        if (!json_is_string(json_object_get(member, "task")))
            continue;
        g_autofree char *own_suffix = g_strconcat(suffix, "-", name, NULL);
        g_autofree char *own_about = g_strconcat(" of the target ", name, about, NULL);
        exhibit_card(self, member, own_suffix, own_about);
    }
}

void exhibits_of_evaluate(exhibits *self, const json_t *result, G_GNUC_UNUSED const json_t *map) {
    exhibit_cards(self, result, NULL);
}

/* RMSE and micro-F1 share neither an axis nor a column. */
static void exhibit_tasks(exhibits *self, const json_t *tasks, bool rated) {
    json_auto_t *all = rows_of_members(tasks, "name"), *rows = json_array();
    json_auto_t *plotted = json_array();
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *card = json_array_get(all, i);
        if (is_rated(card) != rated)
            continue;
        json_array_append(rows, card);
        if (json_is_true(json_object_get(card, "upper_bound")))
            json_object_set_new(card, "remark", json_string("upper bound"));
        if (!member_is(card, "name", "appraisal") || rated || json_array_size(all) == 1)
            json_array_append(plotted, card);
    }
    const char *name = rated ? "errors" : "scores", *score = rated ? "RMSE" : "Micro-F1";
    const char *constant = rated ? "constant_rmse" : "constant_f1";
    exhibit_table(
        self, name,
        tabular_new(json_incref(rows),
                    COLUMNS({"name", "Task", 0, "task"},
                            {"interval", score, rated ? 3 : 1, rated ? "rmse" : "micro_f1"},
                            {"macro_f1", "Macro-F1", 1}, {"r", "r", 2},
                            {constant, "Constant", rated ? 3 : 1}, {"published_f1", "Published", 0},
                            {"collapsed_folds", "Collapsed"}, {"remark", ""})),
        "Cross-validated scores with 95%% intervals, beside the best constant answer's, and the "
        "number of folds in which every text got one answer.");
    exhibit_figure(self, name,
                   intervals_figure(plotted, (interval_paths){"name", "interval", .text = "remark"},
                                    json_pack("{ss sO*}", "x_title", score, "reference",
                                              json_at(json_array_get(plotted, 0), constant))),
                   "Cross-validated scores with 95%% intervals. The upright line is the best "
                   "constant answer.");
}

tabular *comparisons_table(const json_t *crossval) {
    json_t *pairs = json_object_get(crossval, "comparisons");
    const json_t *first = json_object_get(json_object_get(crossval, "tasks"),
                                          json_text_or(json_array_get(pairs, 0), "task", ""));
    return tabular_new(json_incref(pairs),
                       COLUMNS({"task", "Task"}, {"against", "Against"},
                               {"", "Difference", is_rated(first) ? 3 : 1, "difference"},
                               {"p_holm", "p (Holm)", P_VALUE}));
}

static void exhibit_comparisons(exhibits *self, const json_t *result) {
    static const char CAPTION[] = "Paired differences between tasks on the same folds, with 95% "
                                  "intervals from the corrected resampled t-test.";
    json_auto_t *pairs = json_deep_copy(json_object_get(result, "comparisons"));
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        json_t *pair = json_array_get(pairs, i);
        json_object_set_new(pair, "name",
                            json_sprintf("%s − %s", json_text_or(pair, "task", ""),
                                         json_text_or(pair, "against", "")));
    }
    exhibit_table(self, "differences", comparisons_table(result), "%s", CAPTION);
    exhibit_figure(self, "differences",
                   intervals_figure(pairs, (interval_paths){"name", ""},
                                    json_pack("{ss si}", "x_title", "Difference", "reference", 0)),
                   "%s", CAPTION);
}

typedef struct profile {
    const json_t *means;
    double low, high;
} profile;

static matrix_cell profile_cell(const void *context, size_t row, size_t column) {
    const profile *own = context;
    const json_t *mean = json_array_get(json_array_get(own->means, row), column);
    const double share = (json_number_value(mean) - own->low) / (own->high - own->low);
    return (matrix_cell){mean, 2 * share - 1, false};
}

static void exhibit_profiles(exhibits *self, const json_t *profiles) {
    const char *source;
    const json_t *means;
    g_autofree char *low = cell_typeset(json_object_get(profiles, "low"), AS_GIVEN);
    g_autofree char *high = cell_typeset(json_object_get(profiles, "high"), AS_GIVEN);
    json_object_foreach(json_object_get(profiles, "means"), source, means) {
        const profile own = {means, number_at(profiles, "low"), number_at(profiles, "high")};
        const matrix cells = {"Label",
                              "Appraisal",
                              json_object_get(profiles, "labels"),
                              json_object_get(profiles, "appraisals"),
                              .decimals = own.high - own.low > 1 ? 1 : 2,
                              .scale = {low, "", high},
                              .cell_at = profile_cell,
                              .context = &own,
                              .key = ""};
        g_autofree char *name = g_strconcat("profiles-", source, NULL);
        const bool gold = g_str_equal(source, "gold");
        exhibit_matrix(self, name, &cells, "Each label's mean appraisals, as %s%s.",
                       gold ? "annotated" : "predicted by the task ", gold ? "" : source);
    }
}

/* Each example gets `wrong`, the names of the appraisals that were mistaken. */
static json_t *example_rows(const json_t *result) {
    json_t *rows = rows_within(rows_of_members(json_at(result, "examples"), "name"), "texts");
    const json_t *names = json_at(result, "profiles.appraisals");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i), *wrong = json_array();
        for (size_t a = 0; a < json_array_size(names); a++)
            if (json_is_true(json_array_get(json_object_get(row, "mistaken"), a)))
                json_array_append(wrong, json_array_get(names, a));
        json_object_set_new(row, "wrong", wrong);
    }
    return rows;
}

void exhibits_of_crossval(exhibits *self, const json_t *result, G_GNUC_UNUSED const json_t *map) {
    const json_t *tasks = json_object_get(result, "tasks"), *card;
    exhibit_tasks(self, tasks, false);
    exhibit_tasks(self, tasks, true);
    exhibit_comparisons(self, result);
    const char *task;
    json_object_foreach((json_t *)tasks, task, card) {
        exhibit_cards(self, card, json_object_size(tasks) > 1 ? task : NULL);
    }
    exhibit_profiles(self, json_object_get(result, "profiles"));
    exhibit_table(self, "examples",
                  tabular_new(example_rows(result),
                              COLUMNS({"of.name", "Case", 0, "case"}, {"row", "Row", AS_GIVEN},
                                      {"text", "Text"}, {"label", "Label"}, {"answer", "Answer"},
                                      {"wrong", "Wrong appraisals"})),
                  "Examples of right and wrong answers.");
}
