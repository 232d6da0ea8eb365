/* One method's unseen-topic gap: by topic, and every topic left out against every topic tested. */
#include "report/exhibits.h"
#include "report/format.h"
#include "store/json_file.h"

typedef struct gap_matrix {
    const json_t *scores, *by_topic;
    bool control;
} gap_matrix;

static matrix_cell gap_cell(const void *context, size_t row, size_t column) {
    enum { STRONG_LOSS = 20 };
    const gap_matrix *own = context;
    const json_t *topic = json_array_get(own->by_topic, column);
    const json_t *score = json_array_get(json_array_get(own->scores, row), column);
    const json_t *unseen = json_array_get(json_array_get(own->scores, column), column);
    const double seen = own->control ? json_number_value(unseen) + number_at(topic, "control_gap")
                                     : number_at(topic, "in_topic");
    return (matrix_cell){score, (seen - json_number_value(score)) / STRONG_LOSS, row == column};
}

/* `by_topic` holds the rows of that member, each with its topic's `title`. */
static void exhibit_gap_matrices(exhibits *self, const json_t *result, const json_t *method,
                                 const json_t *by_topic, const char *suffix) {
    json_auto_t *titles = column_of(by_topic, "title"), *tags = column_of(by_topic, "topic");
    for (int control = 0; control <= 1; control++) {
        const gap_matrix own = {json_object_get(method, control ? "control_matrix" : "matrix"),
                                by_topic, control};
        const matrix cells = {"Left out",
                              "Tested on",
                              titles,
                              tags,
                              .decimals = 1,
                              .whole = true,
                              .scale = {"20 better", "as when seen", "20 worse"},
                              .cell_at = gap_cell,
                              .context = &own,
                              .key = "Colours compare a cell with its column's score when that "
                                     "topic was trained on."};
        g_autofree char *name = g_strconcat(control ? "control-matrix" : "matrix", suffix, NULL);
        exhibit_matrix(self, name, &cells,
                       "Scores (%s, with %s) of classifiers trained without the row's topic, on "
                       "the column's topic.%s",
                       json_text_or(result, "score", ""), json_text_or(method, "title", ""),
                       control ? " This is the control, in which random texts with each topic's "
                                 "size and labels stand in for it."
                               : feelings_note(result));
    }
}

void exhibit_gap(exhibits *self, const json_t *result, const json_t *method) {
    const bool baseline = member_is(method, "method", "baseline");
    g_autofree char *suffix = g_strconcat(
        baseline ? "" : "-", baseline ? NULL : json_text_or(method, "method", ""), NULL);
    g_autofree char *name = g_strconcat("gap", suffix, NULL);
    json_auto_t *rows = titled_rows(result, json_object_get(method, "by_topic"), "topic");
    g_autofree char *caption =
        g_strdup_printf("Scores (%s, with %s) on each topic, when it was seen in training and when "
                        "it was not.%s",
                        json_text_or(result, "score", ""), json_text_or(method, "title", ""),
                        feelings_note(result));
    exhibit_table(self, name,
                  tabular_new(json_incref(rows),
                              COLUMNS({"title", "Topic", 0, "topic"}, {"rows", "Texts"},
                                      {"in_topic", "Seen", 1}, {"cross_topic", "Unseen", 1},
                                      {"gap", "Gap", 1}, {"control_gap", "Control", 1},
                                      {"constant", "Constant", 1})),
                  "%s Control is the gap with shuffled topics, and Constant the score of the best "
                  "constant answer.",
                  caption);
    exhibit_figure(self, name,
                   intervals_figure(rows, (interval_paths){"title", "in_topic", "cross_topic"},
                                    json_pack("{ss s[ss]}", "x_title", "Score (points)", "keys",
                                              "topic seen", "topic unseen")),
                   "%s", caption);
    exhibit_gap_matrices(self, result, method, rows, suffix);
}
