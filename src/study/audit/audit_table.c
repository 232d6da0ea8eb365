#include "study/audit/audit_table.h"

#include <math.h>
#include <string.h>

#include "store/json_file.h"
#include "study/audit/audit_result.h"
#include "study/manifest.h"

enum { FORMAT = 1 };

static const char *const SCORES[] = {"cross_topic", "in_topic", "gap", "control_gap"};

/* Over the entries that have the number; NaN if none has. */
static double mean_of(const json_t *list, const char *name) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const double value = number_at(json_array_get(list, i), name);
        sum += isnan(value) ? 0 : value;
        count += !isnan(value);
    }
    return count ? sum / count : NAN;
}

/* As in the thesis, every topic that was held out counts, even one that names feelings. */
static json_t *method_cells(const json_t *part) {
    json_t *cells = json_object();
    for (size_t i = 0; i < COUNT_OF(SCORES); i++)
        json_object_set_new(cells, SCORES[i],
                            json_float(mean_of(json_object_get(part, "by_topic"), SCORES[i])));
    json_object_set(cells, "excess_gap", json_object_get(part, "excess_gap"));
    return cells;
}

json_t *audit_table_row(const char *name, const json_t *result) {
    json_t *parts = json_object_get(result, "methods"), *methods = json_object(), *part;
    const char *method_name;
    json_object_foreach(parts, method_name, part)
        json_object_set_new(methods, method_name, method_cells(part));
    const json_t *by_topic = json_at(parts, "baseline.by_topic");
    const json_t *masked = json_at(parts, "mask.masked_words");
    return json_pack(
        "{ss ss ss sI so so so}", "name", name, "score", json_text_or(result, "score", ""),
        "classifier", json_text_or(json_object_get(result, "classifier"), "description", ""),
        "topics", (json_int_t)json_array_size(json_object_get(result, "topics")), "masked_words",
        masked ? json_integer((json_int_t)json_array_size(masked)) : json_null(), "constant",
        json_float(mean_of(by_topic, "constant")), "methods", methods);
}

/* The folder of a result.json, or else the file without its extension. */
static char *row_name(const char *file) {
    g_autofree char *whole = g_canonicalize_filename(file, NULL);
    g_autofree char *folder_name = g_path_get_dirname(whole);
    char *name = g_filename_display_basename(
        g_str_has_suffix(whole, "/" RUN_RESULT_FILE) ? folder_name : whole);
    if (g_str_has_suffix(name, ".json"))
        *strrchr(name, '.') = '\0';
    return name;
}

emo_status audit_table_read(const char *path, const settings *options, json_t **row,
                            emo_error *error) {
    g_autofree char *file = run_result_path(path);
    json_auto_t *result = NULL;
    if (options->output && file_same(file, options->output))
        return FAIL(error, EMO_BAD_INPUT, "%s would be overwritten: choose another -o", file);
    TRY(json_file_load(file, &result, error));
    const json_t *baseline = json_at(result, "methods.baseline");
    if (!json_is_array(json_object_get(baseline, "by_topic")))
        return FAIL(error, EMO_BAD_INPUT,
                    "%s is not the result of an audit; name a folder that `emotopic audit` wrote",
                    file);
    TRY(json_check_format(result, AUDIT_FORMAT, file, error));
    g_autofree char *name = row_name(file);
    *row = audit_table_row(name, result);
    return manifest_add_file(options, file, name, error);
}

static bool is_rated(const json_t *row) {
    return g_str_equal(json_text_or(row, "score", ""), RATING_SCORE);
}

/* NaN unless every audit has the number, and all are F1 or all are explained variance. */
static json_t *average_of(const json_t *rows, const char *method_name, const char *score) {
    double sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i), *methods = json_object_get(row, "methods");
        sum += is_rated(row) != is_rated(json_array_get(rows, 0))
                   ? NAN
                   : number_at(method_name ? json_object_get(methods, method_name) : row, score);
    }
    return json_float(sum / (double)json_array_size(rows));
}

void audit_table_join(json_t *rows, json_t *table) {
    json_t *names = json_array(), *averages = json_object(), *cells;
    const char *name;
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_object_foreach(json_object_get(json_array_get(rows, i), "methods"), name, cells) {
            if (json_object_get(averages, name))
                continue;
            json_t *own = json_object();
            for (size_t score = 0; score < COUNT_OF(SCORES); score++)
                json_object_set_new(own, SCORES[score], average_of(rows, name, SCORES[score]));
            json_object_set_new(averages, name, own);
            json_array_append_new(names, json_string(name));
        }
    json_object_update_new(table,
                           json_pack("{si so sO s{ss so so}}", "format", FORMAT, "methods", names,
                                     "audits", rows, "average", "name", "average", "constant",
                                     average_of(rows, NULL, "constant"), "methods", averages));
}
