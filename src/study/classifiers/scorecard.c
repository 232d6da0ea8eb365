#include "study/classifiers/scorecard.h"

#include "base/arrays.h"
#include "stats/metrics.h"
#include "store/json_value.h"
#include "study/text_table.h"

/* A terminal gets no confusion matrix wider than this; the JSON always has it. */
enum { MOST_MATRIX_LABELS = 16, NAME_WIDTH = 24 };

void corpus_describe(const corpus *data, size_t cut, json_t *result) {
    json_object_update_new(result, json_pack("{s:i, s:s, s:I, s:I, s:I}", "format", TRAINING_FORMAT,
                                             "version", EMO_VERSION, "rows", (json_int_t)data->rows,
                                             "dropped", (json_int_t)data->dropped_count,
                                             "truncated", (json_int_t)cut));
}

void note_cut_texts(const progress *listener, size_t cut) {
    if (cut > 0)
        progress_note(listener, "%zu %s longer than the model takes, and cut at the end", cut,
                      cut == 1 ? "text was" : "texts were");
}

void scorecard_label(json_t *entry, task_kind task, const label_metrics *own, double scale) {
    if (task == TASK_RATING) {
        set_number(entry, "rmse", own->rmse * scale);
        set_number(entry, "r", own->r);
    } else {
        set_number(entry, "precision", own->precision);
        set_number(entry, "recall", own->recall);
        set_number(entry, "f1", own->f1);
        json_object_set_new(entry, "support", json_integer((json_int_t)own->support));
    }
}

static json_t *labels_json(const target_info *meaning, const metrics *scores) {
    json_t *labels = json_object();
    for (int label = 0; label < meaning->count; label++) {
        json_t *entry = json_object();
        scorecard_label(entry, meaning->task, &scores->per_label[label], 1);
        json_object_set_new(labels, meaning->labels[label], entry);
    }
    return labels;
}

/* Over the same labels as macro-F1, which are those that occur in the truth or the answers. */
static void add_macro_averages(json_t *card, const target_info *meaning, const metrics *scores) {
    label_metrics sum = {0};
    for (int label = 0; label < meaning->count; label++) {
        sum.precision += scores->per_label[label].precision;
        sum.recall += scores->per_label[label].recall;
        sum.f1 += scores->per_label[label].f1;
    }
    const double share = sum.f1 > 0 ? scores->macro_f1 / sum.f1 : 0; /* 1 / their number */
    set_number(card, "macro_precision", share * sum.precision);
    set_number(card, "macro_recall", share * sum.recall);
}

static json_t *confusion_json(const target_info *meaning, const size_t *confusion) {
    json_t *names = json_strings(meaning->labels, (size_t)meaning->count);
    json_t *counts = json_array();
    for (int truth = 0; truth < meaning->count; truth++) {
        json_t *row = json_array();
        for (int answer = 0; answer < meaning->count; answer++)
            json_array_append_new(row, json_integer((json_int_t)*confusion++));
        json_array_append_new(counts, row);
    }
    return json_pack("{s:o, s:o}", "labels", names, "counts", counts);
}

emo_status scorecard_add(json_t *result, const target_info *meaning, const float *truth,
                         const float *answers, size_t rows, emo_error *error) {
    const answer_sheet sheet = {meaning->task, rows, meaning->count, truth, answers, NULL};
    AUTO(metrics) scores = NULL;
    AUTO(metrics) constant = NULL;
    TRY(metrics_new(&sheet, &scores, error));
    TRY(constant_metrics_new(&sheet, &constant, error));

    json_t *card = result;
    if (json_object_get(result, "task"))
        json_object_set_new(result, meaning->name, card = json_object());
    json_object_set_new(card, "task", json_string(task_name(meaning->task)));
    if (meaning->task == TASK_RATING) {
        set_number(card, "rmse", scores->rmse);
        set_number(card, "r", scores->r);
        set_number(card, "constant_rmse", constant->rmse);
    } else {
        set_number(card, "micro_f1", scores->micro_f1);
        set_number(card, "macro_f1", scores->macro_f1);
        add_macro_averages(card, meaning, scores);
        set_number(card, "micro_precision", scores->micro_precision);
        set_number(card, "micro_recall", scores->micro_recall);
        set_number(card, "accuracy", scores->accuracy);
        set_number(card, "constant_f1", constant->micro_f1);
        set_number(card, "constant_macro_f1", constant->macro_f1);
    }
    json_object_set_new(card, "collapsed",
                        json_boolean(!rows_differ(answers, rows, meaning->count) &&
                                     rows_differ(truth, rows, meaning->count)));
    json_object_set_new(card, "labels", labels_json(meaning, scores));
    if (scores->confusion)
        json_object_set_new(card, "confusion", confusion_json(meaning, scores->confusion));
    return EMO_OK;
}

static void print_number(GString *out, const json_t *card, const char *name, const char *format) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    const json_t *value = json_object_get(card, name);
    g_ascii_formatd(digits, sizeof digits, format, json_number_value(value));
    g_string_append_printf(out, " %9s", json_is_number(value) ? digits : "-");
}

/* One line: its name, then those of the card's members that `columns` names. */
static void print_line(GString *out, const char *name, const json_t *card, const char *format,
                       const char *const *columns, int count) {
    print_name(out, name, -NAME_WIDTH);
    for (int i = 0; i < count; i++)
        print_number(out, card, columns[i], g_str_equal(columns[i], "support") ? "%.0f" : format);
    g_string_append_c(out, '\n');
}

static void print_ratings(const json_t *card, GString *out) {
    static const char *const columns[] = {"rmse", "r"};
    g_string_append_printf(out, "%-*s %9s %9s\n", NAME_WIDTH, "", "RMSE", "r");
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(json_object_get(card, "labels"), name, entry) {
        print_line(out, name, entry, "%.3f", columns, 2);
    }
    g_string_append_c(out, '\n');
    print_line(out, "all ratings", card, "%.3f", columns, 2);
    print_line(out, "always the mean", card, "%.3f", (const char *[]){"constant_rmse"}, 1);
}

static void print_classes(const json_t *card, GString *out) {
    g_string_append_printf(out, "%-*s %9s %9s %9s %9s\n", NAME_WIDTH, "", "precision", "recall",
                           "F1", "rows");
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(json_object_get(card, "labels"), name, entry) {
        print_line(out, name, entry, "%.1f",
                   (const char *[]){"precision", "recall", "f1", "support"}, 4);
    }
    g_string_append_printf(out, "\n%-*s %9s %9s\n", NAME_WIDTH, "", "micro-F1", "macro-F1");
    print_line(out, "classifier", card, "%.1f", (const char *[]){"micro_f1", "macro_f1"}, 2);
    print_line(out, "best constant answer", card, "%.1f",
               (const char *[]){"constant_f1", "constant_macro_f1"}, 2);
}

static void print_confusion(const json_t *confusion, GString *out) {
    const json_t *names = json_object_get(confusion, "labels");
    const size_t count = json_array_size(names);
    if (count == 0 || count > MOST_MATRIX_LABELS)
        return;
    const int width = count > 9 ? 5 : 8;
    g_string_append_printf(out, "\n%-*s", NAME_WIDTH, "true label \\ answer");
    for (size_t answer = 0; answer < count; answer++)
        print_name(g_string_append_c(out, ' '), json_string_value(json_array_get(names, answer)),
                   width);
    for (size_t truth = 0; truth < count; truth++) {
        const json_t *row = json_array_get(json_object_get(confusion, "counts"), truth);
        print_name(g_string_append_c(out, '\n'), json_string_value(json_array_get(names, truth)),
                   -NAME_WIDTH);
        for (size_t answer = 0; answer < count; answer++)
            g_string_append_printf(out, " %*" JSON_INTEGER_FORMAT, width,
                                   json_integer_value(json_array_get(row, answer)));
    }
    g_string_append_c(out, '\n');
}

static void print_card(const json_t *card, GString *out) {
    (json_object_get(card, "rmse") ? print_ratings : print_classes)(card, out);
    print_confusion(json_object_get(card, "confusion"), out);
    if (json_is_true(json_object_get(card, "collapsed")))
        g_string_append(out, "\nCollapsed: every text got the same answer.\n");
}

void scorecard_print(const json_t *result, GString *summary) {
    print_card(result, summary);
    const char *name = NULL;
    json_t *member = NULL;
    json_object_foreach((json_t *)result, name, member) {
        if (json_is_string(json_object_get(member, "task"))) {
            g_string_append_printf(summary, "\nThe target \"%s\":\n", name);
            print_card(member, summary);
        }
    }
}
