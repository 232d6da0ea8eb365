#include "report/transfer_report.h"

#include "report/format.h"
#include "report/frame.h"
#include "store/json_file.h"
#include "study/text_table.h"

extern const char transfer_template[], transfer_script[];

static void add_scores(GPtrArray *cells, const json_t *scores, const char *method_name) {
    const json_t *part = json_object_get(json_object_get(scores, "methods"), method_name);
    const bool fix = json_is_object(json_object_get(part, "gain"));
    g_autofree char *text = format_estimate(json_object_get(part, fix ? "gain" : "micro_f1"));
    text_table_cell(cells, "%s", format_points(scores, "constant_f1").text);
    text_table_cell(cells, "%s", format_points(part, "macro_f1").text);
    if (fix)
        text_table_cell(cells, "%s",
                        format_points(json_object_get(part, "micro_f1"), "value").text);
    text_table_cell(cells, "%s", text);
}

static void print_pairs(const json_t *result, const char *method_name, const json_t *mean,
                        GString *out) {
    static const char *const HEADINGS[] = {"tested on", "constant", "macro-F1", "micro-F1", "gain"};
    const bool fix = json_is_object(json_object_get(mean, "gain"));
    const json_t *pairs = json_object_get(result, "pairs");
    g_autoptr(GPtrArray) cells = text_table_new();
    text_table_row(cells, "trained on");
    for (size_t i = 0; i < G_N_ELEMENTS(HEADINGS) - !fix; i++)
        text_table_cell(cells, "%s", HEADINGS[i]);
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        text_table_row(cells, json_text_or(pair, "train", ""));
        text_table_cell(cells, "%s", json_text_or(pair, "test", ""));
        if (json_object_get(pair, "methods"))
            add_scores(cells, pair, method_name);
    }
    text_table_row(cells, "mean");
    text_table_cell(cells, "%s", "");
    add_scores(cells, result, method_name);
    g_string_append_printf(out, "\nWith %s:\n", json_text_or(mean, "title", ""));
    text_table_print(cells, out);
}

void transfer_print(const json_t *result, GString *out) {
    const char *name;
    const json_t *part, *methods = json_object_get(result, "methods");
    append_wrapped(out, "Classifier: ", json_text_or(result, "model", ""));
    g_string_append(out, "Each pair is scored on the labels that it shares. Intervals are 95%.\n");
    json_object_foreach((json_t *)methods, name, part) print_pairs(result, name, part, out);
    g_string_append(out, "\nDoes removing topic help across corpora?\n");
    if (json_object_size(methods) == 1)
        append_wrapped(out, "  ", "No fix was tried; name one with --methods.");
    json_object_foreach((json_t *)methods, name, part) {
        g_autofree char *lead = g_strdup_printf("  %s: ", name);
        append_wrapped(out, lead, json_text_or(part, "answer", ""));
    }
    append_caveats(out, result);
}

emo_status transfer_report_write(const json_t *result, const char *path, emo_error *error) {
    const result_page page = {transfer_template, transfer_script, result, transfer_print};
    return frame_write_result(&page, path, error);
}
