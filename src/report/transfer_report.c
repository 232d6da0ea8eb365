#include "report/transfer_report.h"

#include "report/exhibits.h"
#include "report/format.h"
#include "report/frame.h"
#include "store/json_file.h"

extern const char transfer_template[], transfer_script[];

void transfer_print(const json_t *result, GString *out) {
    const char *name;
    const json_t *part, *methods = json_object_get(result, "methods");
    append_wrapped(out, "Classifier: ", json_text_or(result, "model", ""));
    g_string_append(out, "Each pair is scored on the labels that it shares. Intervals are 95%.\n");
    g_autoptr(tabular) pairs = transfer_pairs_table(result), means = transfer_means_table(result);
    tabular_print(pairs, g_string_append_c(out, '\n'));
    g_string_append_printf(out, "\nMeans over the pairs; the constant answer's micro-F1 is %s:\n",
                           format_points(result, "constant_f1").text);
    tabular_print(means, out);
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
