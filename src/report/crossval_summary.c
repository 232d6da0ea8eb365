/* The tables of a cross-validation, laid out like Tables 4 to 7 of Hofmann et al. 2020. */
#include <string.h>

#include "report/crossval_report.h"
#include "report/format.h"
#include "store/json_file.h"
#include "study/scorecard.h"

enum { TASK_WIDTH = 19, LABEL_WIDTH = 14, CELLS_WIDTH = 16, TASKS_ABREAST = 5, TEXT_WIDTH = 64 };
enum { MOST_FOLDS_LISTED = 20, MOST_LABELS_WITH_EXAMPLES = 16 };

static bool is_rated(const json_t *card) {
    return member_is(card, "task", "rating");
}

static numeral figure(const json_t *object, const char *name, int decimals) {
    return member_is_number(object, name)
               ? format_decimal(json_number_value(json_object_get(object, name)), decimals)
               : (numeral){"-"};
}

static void print_estimate(GString *out, const json_t *estimate, bool rated) {
    const int decimals = rated ? 3 : 1;
    g_string_append_printf(out, " %8s  %6s to %-6s", figure(estimate, "value", decimals).text,
                           figure(estimate, "low", decimals).text,
                           figure(estimate, "high", decimals).text);
}

static void print_one_task(const json_t *result, GString *out) {
    const json_t *folds = json_object_get(result, "folds");
    const json_t *interval = json_object_get(result, "interval");
    const bool rated = is_rated(result);
    const char *measure = rated ? "RMSE" : "Micro-F1";
    scorecard_print(result, out);
    g_string_append_c(out, '\n');
    if (member_is_number(interval, "low"))
        g_string_append_printf(out, "%s, 95%% interval: %s to %s\n", measure,
                               figure(interval, "low", rated ? 3 : 1).text,
                               figure(interval, "high", rated ? 3 : 1).text);
    if (json_array_size(folds) > MOST_FOLDS_LISTED)
        return;
    g_string_append_printf(out, "%s by fold:", measure);
    for (size_t fold = 0; fold < json_array_size(folds); fold++) {
        const json_t *card = json_array_get(folds, fold);
        g_string_append_printf(
            out, " %s%s", figure(card, rated ? "rmse" : "micro_f1", rated ? 3 : 1).text,
            json_is_true(json_object_get(card, "collapsed")) ? " (collapsed)" : "");
    }
    g_string_append_c(out, '\n');
}

static void print_overview(json_t *tasks, GString *out) {
    const char *name = NULL;
    json_t *card = NULL;
    bool published = false;
    json_object_foreach(tasks, name, card) {
        published |= member_is_number(card, "published_f1");
    }
    g_string_append_printf(out, "%-*s %8s  %-16s%s\n", TASK_WIDTH, "task", "micro-F1",
                           "  95% interval", published ? " paper" : "");
    json_object_foreach(tasks, name, card) {
        print_name(out, name, -TASK_WIDTH);
        print_estimate(out, json_object_get(card, "interval"), is_rated(card));
        if (published)
            g_string_append_printf(out, " %5s", figure(card, "published_f1", 0).text);
        g_string_append_printf(out, "  %s%s\n", json_text_or(card, "description", ""),
                               is_rated(card) ? " (RMSE)" : "");
    }
}

/* Three columns of a task. With `label` NULL, its averages: `kind` is "macro_" or "micro_". */
static void print_cells(GString *out, const json_t *card, const char *label, const char *kind) {
    static const char *const measures[] = {"precision", "recall", "f1"};
    const json_t *scores = label ? json_object_get(json_object_get(card, "labels"), label) : card;
    if (is_rated(card)) {
        g_string_append_printf(out, " %8s %6s", figure(scores, "rmse", 3).text,
                               figure(scores, "r", 2).text);
        return;
    }
    g_string_append(out, "    ");
    for (int i = 0; i < 3; i++) {
        g_autofree char *name = g_strconcat(kind, measures[i], NULL);
        g_string_append_printf(out, " %3s", figure(scores, name, 0).text);
    }
}

typedef struct task_columns {
    int count;
    const char *names[TASKS_ABREAST];
    const json_t *cards[TASKS_ABREAST];
} task_columns;

/* What a long name needs beyond the width of its cells. */
static int overhang(const task_columns *table, int column) {
    return MAX(0, (int)strlen(table->names[column]) + 2 - CELLS_WIDTH);
}

static void print_row(GString *out, const task_columns *table, const char *title,
                      const char *kind) {
    print_name(g_string_append_c(out, '\n'), title, -LABEL_WIDTH);
    for (int i = 0; i < table->count; i++) {
        g_string_append_printf(out, "%*s", overhang(table, i), "");
        print_cells(out, table->cards[i], *kind ? NULL : title, kind);
    }
}

static void print_columns(GString *out, const task_columns *table) {
    if (table->count == 0)
        return;
    const bool rated = is_rated(table->cards[0]);
    g_string_append_printf(out, "\n%*s", LABEL_WIDTH, "");
    for (int i = 0; i < table->count; i++)
        g_string_append_printf(out, "%*s", CELLS_WIDTH + overhang(table, i), table->names[i]);
    g_string_append_printf(out, "\n%*s", LABEL_WIDTH, "");
    for (int i = 0; i < table->count; i++)
        g_string_append_printf(out, "%*s", CELLS_WIDTH + overhang(table, i),
                               rated ? "RMSE      r" : "P   R  F1");
    const char *label = NULL;
    json_t *scores = NULL;
    json_object_foreach(json_object_get(table->cards[0], "labels"), label, scores) {
        print_row(out, table, label, "");
    }
    if (!rated)
        print_row(out, table, "macro average", "macro_");
    print_row(out, table, rated ? "all ratings" : "micro average", "micro_");
    g_string_append_c(out, '\n');
}

static void print_labels(json_t *tasks, GString *out) {
    const json_t *appraisal = json_object_get(tasks, "appraisal");
    print_columns(out, &(task_columns){appraisal != NULL, {"appraisal"}, {appraisal}});
    task_columns table = {0};
    const char *name = NULL;
    json_t *card = NULL;
    json_object_foreach(tasks, name, card) {
        if (card == appraisal)
            continue;
        if (table.count == TASKS_ABREAST) {
            print_columns(out, &table);
            table.count = 0;
        }
        table.names[table.count] = name;
        table.cards[table.count++] = card;
    }
    print_columns(out, &table);
}

static void print_comparisons(const json_t *result, GString *out) {
    const json_t *list = json_object_get(result, "comparisons");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *pair = json_array_get(list, i);
        const char *name = json_text_or(pair, "task", "");
        g_autofree char *title = g_strjoin(" - ", name, json_text_or(pair, "against", ""), NULL);
        if (i == 0)
            g_string_append_printf(out, "\n%-33s %10s  %-16s %8s\n", "paired differences",
                                   "difference", "  95% interval", "p (Holm)");
        print_name(out, title, -35);
        print_estimate(out, pair,
                       is_rated(json_object_get(json_object_get(result, "tasks"), name)));
        const double p = json_number_value(json_object_get(pair, "p_holm"));
        g_string_append_printf(out, " %8s\n",
                               member_is_number(pair, "p_holm") && p < 0.001
                                   ? "<0.001"
                                   : figure(pair, "p_holm", 3).text);
    }
}

static void print_example(GString *out, const json_t *example, bool show_appraisals) {
    g_autofree char *pair = g_strjoin("/", json_text_or(example, "label", ""),
                                      json_text_or(example, "answer", ""), NULL);
    print_name(g_string_append(out, "  "), pair, -18);
    const json_t *values = json_object_get(example, "appraisals");
    for (size_t a = 0; show_appraisals && a < json_array_size(values); a++)
        g_string_append_printf(
            out, " %s%c", format_decimal(json_number_value(json_array_get(values, a)), 0).text,
            json_is_true(json_array_get(json_object_get(example, "mistaken"), a)) ? '*' : ' ');
    g_autofree char *text = format_plain(json_text_or(example, "text", ""));
    const glong length = g_utf8_strlen(text, -1);
    print_name(g_string_append_c(out, ' '), text, (int)MIN(length, TEXT_WIDTH));
    g_string_append(out, length > TEXT_WIDTH ? "…\n" : "\n");
}

/* One text for each label. */
static void print_examples(const json_t *result, GString *out) {
    const json_t *profiles = json_object_get(result, "profiles");
    const json_t *names = json_object_get(profiles, "appraisals");
    json_t *groups = json_object_get(result, "examples");
    if (json_object_size(groups) == 0 ||
        json_array_size(json_object_get(profiles, "labels")) > MOST_LABELS_WITH_EXAMPLES)
        return;
    const bool few = json_array_size(names) <= 10;
    g_string_append(out, "\nExamples, as true label/answer.");
    for (size_t a = 0; few && a < json_array_size(names); a++) {
        g_autofree char *name = format_plain(json_string_value(json_array_get(names, a)));
        g_string_append_printf(out, "%s%s", a ? ", " : " A * marks a wrong appraisal. In order:\n",
                               name);
    }
    g_string_append_c(out, '\n');
    const char *key = NULL;
    json_t *group = NULL;
    json_object_foreach(groups, key, group) {
        g_string_append_printf(out, "\n%s (%s%% of answers)\n",
                               json_text_or(group, "description", ""),
                               figure(group, "percent", 1).text);
        const json_t *texts = json_object_get(group, "texts");
        for (size_t i = 0; i < json_array_size(texts); i++)
            if (i == 0 || !member_is(json_array_get(texts, i - 1), "label",
                                     json_text_or(json_array_get(texts, i), "label", "")))
                print_example(out, json_array_get(texts, i), few);
    }
}

static void print_warnings(json_t *tasks, GString *out) {
    const char *name = NULL;
    json_t *card = NULL;
    json_object_foreach(tasks, name, card) {
        if (json_is_true(json_object_get(card, "upper_bound")))
            g_string_append_printf(out,
                                   "The %s is told the true label: it is an upper bound, not "
                                   "a model.\n",
                                   name);
        if (member_count(card, "collapsed_folds"))
            g_string_append_printf(out, "Folds in which %s gave every text one answer: %zu\n", name,
                                   member_count(card, "collapsed_folds"));
    }
}

void crossval_print(const json_t *result, GString *out) {
    json_t *tasks = json_object_get(result, "tasks");
    const size_t repeats = member_count(result, "repeats");
    if (repeats > 1)
        g_string_append_printf(out, "%zu x ", repeats);
    g_string_append_printf(out, "%zu-fold cross-validation on %zu rows (%s):\n\n",
                           json_array_size(json_object_get(result, "folds")) / repeats,
                           member_count(result, "rows"), json_text_or(result, "model", ""));
    const bool several = json_object_size(tasks) > 1;
    if (several)
        print_overview(tasks, out);
    else
        print_one_task(result, out);
    print_warnings(tasks, out);
    if (several)
        print_labels(tasks, out);
    print_comparisons(result, out);
    print_examples(result, out);
}
