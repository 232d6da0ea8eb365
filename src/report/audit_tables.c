#include "report/audit_tables.h"

#include "report/format.h"
#include "store/json_file.h"
#include "study/audit_table.h"
#include "study/text_table.h"

typedef struct column {
    const char *heading, *member;
} column;

static const column GAP_COLUMNS[] = {{"CrossTopic", "cross_topic"},
                                     {"InTopic", "in_topic"},
                                     {"gap", "gap"},
                                     {"control", "control_gap"}};

static void add_points(GPtrArray *cells, const json_t *object, const char *name) {
    text_table_cell(cells, "%s", format_points(object, name).text);
}

static void add_finding(GPtrArray *cells, const json_t *found) {
    g_autofree char *text = found ? format_estimate(found) : g_strdup("");
    text_table_cell(cells, "%s", text);
    text_table_cell(cells, "%s", json_text_or(found, "verdict", ""));
}

static void add_audit(GPtrArray *cells, const json_t *row) {
    const char *name;
    const json_t *scores;
    text_table_row(cells, json_text_or(row, "name", ""));
    json_object_foreach(json_object_get(row, "methods"), name, scores) {
        g_autofree char *title = g_strconcat("  ", name, NULL);
        text_table_row(cells, title);
        for (size_t i = 0; i < G_N_ELEMENTS(GAP_COLUMNS); i++)
            add_points(cells, scores, GAP_COLUMNS[i].member);
        add_finding(cells, json_object_get(scores, "excess_gap"));
    }
}

static void print_gaps(const json_t *table, GString *out) {
    const json_t *rows = json_object_get(table, "audits");
    g_autoptr(GPtrArray) cells = text_table_new();
    text_table_row(cells, "");
    for (size_t i = 0; i < G_N_ELEMENTS(GAP_COLUMNS); i++)
        text_table_cell(cells, "%s", GAP_COLUMNS[i].heading);
    text_table_cell(cells, "excess gap");
    text_table_cell(cells, "verdict");
    for (size_t i = 0; i < json_array_size(rows); i++)
        add_audit(cells, json_array_get(rows, i));
    if (json_array_size(rows) > 1)
        add_audit(cells, json_object_get(table, "average"));
    g_string_append(out, "Scores with a topic unseen and seen (the thesis's Table 14):\n");
    text_table_print(cells, out);
    g_string_append(out,
                    "The control is the gap with shuffled topics. The excess gap, with its 95% "
                    "interval,\nleaves out topics that name feelings.\n");
}

static void print_settings(const json_t *rows, GString *out) {
    g_autoptr(GPtrArray) cells = text_table_new();
    text_table_row(cells, "");
    text_table_cell(cells, "topics");
    text_table_cell(cells, "masked words");
    text_table_cell(cells, "constant answer");
    text_table_cell(cells, "score");
    const char *model = json_text_or(json_array_get(rows, 0), "classifier", "");
    bool alike = true;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        text_table_row(cells, json_text_or(row, "name", ""));
        text_table_cell(cells, "%zu", member_count(row, "topics"));
        text_table_cell(cells, "%zu", member_count(row, "masked_words"));
        add_points(cells, row, "constant");
        text_table_cell(cells, "%s", json_text_or(row, "score", ""));
        alike &= member_is(row, "classifier", model);
    }
    g_string_append(out, "\nTopics and masked words (its Table 15):\n");
    text_table_print(cells, out);
    append_wrapped(out, "Classifier: ", alike ? model : "not the same in all audits");
}

void audit_table_print(const json_t *table, GString *out) {
    print_gaps(table, out);
    print_settings(json_object_get(table, "audits"), out);
}

static void print_sweep(const json_t *steps, GString *out) {
    static const column COLUMNS[] = {{"validation", "validation_balanced"},
                                     {"plain", "plain"},
                                     {"balanced", "balanced"},
                                     {"adversary", "adversary_accuracy"}};
    g_autoptr(GPtrArray) cells = text_table_new();
    text_table_row(cells, "lambda");
    text_table_cell(cells, "chosen by");
    for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++)
        text_table_cell(cells, "%s", COLUMNS[i].heading);
    text_table_cell(cells, "gap");
    text_table_cell(cells, "reliance");
    for (size_t at = 0; at < json_array_size(steps); at++) {
        const json_t *step = json_array_get(steps, at);
        numeral strength;
        g_ascii_formatd(strength.text, sizeof strength.text, "%g",
                        json_number_value(json_object_get(step, "lambda")));
        text_table_row(cells, strength.text);
        text_table_cell(cells, "%zu", member_count(step, "chosen"));
        for (size_t i = 0; i < G_N_ELEMENTS(COLUMNS); i++)
            add_points(cells, step, COLUMNS[i].member);
        add_points(cells, json_object_get(step, "all_topics"), "gap");
        add_points(cells, json_object_get(step, "reliance"), "value");
    }
    g_string_append(out, "\nGradient reversal at each strength. Every fit chose on its validation "
                         "rows:\n");
    text_table_print(cells, out);
}

void audit_extras_print(const json_t *result, GString *out) {
    if (member_is(result, "recipe", "thesis")) {
        json_auto_t *table = json_object();
        json_auto_t *rows =
            json_pack("[o]", audit_table_row(json_text_or(result, "data", ""), result));
        audit_table_join(rows, table);
        audit_table_print(table, g_string_append_c(out, '\n'));
    }
    const json_t *steps =
        json_object_get(json_object_get(json_object_get(result, "methods"), "grl"), "lambda_sweep");
    if (steps)
        print_sweep(steps, out);
}
