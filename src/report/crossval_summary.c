/* The tables of a cross-validation, laid out like Tables 4 to 7 of Hofmann et al. 2020. */
#include "report/crossval_report.h"
#include "report/exhibits.h"
#include "report/format.h"
#include "store/json_file.h"
#include "study/classifiers/scorecard.h"
#include "study/text_table.h"

enum { TASK_WIDTH = 19, TEXT_WIDTH = 64 };
enum { MOST_FOLDS_LISTED = 20, MOST_LABELS_WITH_EXAMPLES = 16 };

static bool is_rated(const json_t *card) {
    return member_is(card, "task", "rating");
}

static numeral figure(const json_t *object, const char *name, int decimals) {
    return member_is_number(object, name)
               ? format_decimal(json_number_value(json_object_get(object, name)), decimals)
               : (numeral){"-"};
}

static int decimals_of(const json_t *card) {
    return is_rated(card) ? 3 : 1;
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
                               figure(interval, "low", decimals_of(result)).text,
                               figure(interval, "high", decimals_of(result)).text);
    if (json_array_size(folds) > MOST_FOLDS_LISTED)
        return;
    g_string_append_printf(out, "%s by fold:", measure);
    for (size_t fold = 0; fold < json_array_size(folds); fold++) {
        const json_t *card = json_array_get(folds, fold);
        g_string_append_printf(
            out, " %s%s", figure(card, rated ? "rmse" : "micro_f1", decimals_of(result)).text,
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
        const json_t *interval = json_object_get(card, "interval");
        g_string_append_printf(out, " %8s  %6s to %-6s",
                               figure(interval, "value", decimals_of(card)).text,
                               figure(interval, "low", decimals_of(card)).text,
                               figure(interval, "high", decimals_of(card)).text);
        if (published)
            g_string_append_printf(out, " %5s", figure(card, "published_f1", 0).text);
        g_string_append_printf(out, "  %s%s\n", json_text_or(card, "description", ""),
                               is_rated(card) ? " (RMSE)" : "");
    }
}

/* One row of the table of labels. `average` is "" for a label, else "macro_" or "micro_". */
static void add_scores(GPtrArray *rows, const GPtrArray *cards, const char *title,
                       const char *average) {
    g_autofree char *precision_name = g_strconcat(average, "precision", NULL);
    g_autofree char *recall_name = g_strconcat(average, "recall", NULL);
    g_autofree char *f1_name = g_strconcat(average, "f1", NULL);
    text_table_row(rows, title);
    for (guint i = 0; i < cards->len; i++) {
        const json_t *card = cards->pdata[i];
        const json_t *own =
            *average ? card : json_object_get(json_object_get(card, "labels"), title);
        if (is_rated(card))
            text_table_cell(rows, " %6s %5s", figure(own, "rmse", 3).text,
                            figure(own, "r", 2).text);
        else
            text_table_cell(rows, " %3s %3s %3s", figure(own, precision_name, 0).text,
                            figure(own, recall_name, 0).text, figure(own, f1_name, 0).text);
    }
}

/* The task `appraisal` has a table to itself, since its labels are not the others'. */
static void print_labels(json_t *tasks, bool appraisals, GString *out) {
    g_autoptr(GPtrArray) rows = text_table_new();
    g_autoptr(GPtrArray) cards = g_ptr_array_new();
    const char *name = NULL;
    json_t *entry = NULL;
    text_table_row(rows, "");
    json_object_foreach(tasks, name, entry) {
        if (g_str_equal(name, "appraisal") != appraisals)
            continue;
        g_ptr_array_add(cards, entry);
        text_table_cell(rows, "%s", name);
    }
    if (cards->len == 0)
        return;
    const bool rated = is_rated(cards->pdata[0]);
    text_table_row(rows, "");
    for (guint i = 0; i < cards->len; i++)
        text_table_cell(rows, rated ? "RMSE     r" : "P   R  F1");
    json_object_foreach(json_object_get(cards->pdata[0], "labels"), name, entry) {
        add_scores(rows, cards, name, "");
    }
    if (!rated)
        add_scores(rows, cards, "macro average", "macro_");
    add_scores(rows, cards, rated ? "all ratings" : "micro average", "micro_");
    text_table_print(rows, g_string_append_c(out, '\n'));
}

static void print_comparisons(const json_t *result, GString *out) {
    g_autoptr(tabular) table = comparisons_table(result);
    if (json_array_size(table->rows))
        tabular_print(table, g_string_append(out, "\nPaired differences, with 95% intervals:\n"));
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
    g_autofree char *start = text_cut(text, TEXT_WIDTH, "…");
    g_string_append_printf(out, " %s\n", start);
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
    if (several) {
        print_labels(tasks, true, out);
        print_labels(tasks, false, out);
    }
    print_comparisons(result, out);
    print_examples(result, out);
}
