#include "report/bars.h"

#include <math.h>

#include "report/format.h"
#include "store/json_file.h"
#include "study/text_table.h"

enum { NAME_WIDTH = 18, BAR_WIDTH = 20, TEXT_CHARACTERS = 300 };

static double number_of(const json_t *object, const char *name) {
    return json_number_value(json_object_get(object, name));
}

static void print_plain(GString *out, const char *before, const char *text) {
    g_autofree char *plain = format_plain(text);
    g_string_append(g_string_append(out, before), plain);
}

/* Starts a line. `share` is from 0 to 1. */
static void print_bar(GString *out, const char *name, double share, const char *ink, double value) {
    g_autofree char *plain = format_plain(name);
    print_name(g_string_append(out, "\n    "), plain, -NAME_WIDTH);
    g_string_append_c(out, ' ');
    for (int cell = 0; cell < BAR_WIDTH; cell++)
        g_string_append(out, cell + 0.5 <= share * BAR_WIDTH ? ink : "·");
    g_string_append_printf(out, " %5s", format_decimal(value, 2).text);
}

static void print_answer(const json_t *record, const json_t *explanation, GString *out) {
    const char *label = json_text_or(record, "label", NULL);
    const json_t *labels = json_object_get(record, "labels");
    json_t *scores = json_object_get(record, "scores");
    g_string_append(out, "\n  Answer: ");
    if (label) {
        print_plain(out, "", label);
        g_string_append_printf(out, " (%s)", format_decimal(number_of(scores, label), 2).text);
    } else if (labels) {
        for (size_t i = 0; i < json_array_size(labels); i++)
            print_plain(out, i ? ", " : "", json_string_value(json_array_get(labels, i)));
        g_string_append(out, json_array_size(labels) ? "" : "no label");
    } else {
        json_t *rating = NULL;
        json_object_foreach(scores, label, rating) {
            print_plain(out, "", label);
            g_string_append_printf(out, " %s  ", format_decimal(json_number_value(rating), 2).text);
        }
    }
    if (*json_text_or(explanation, "reason", ""))
        print_plain(out,
                    "\n  Appraisals that speak for it: ", json_text_or(explanation, "reason", ""));
}

static void print_profile(const json_t *explanation, GString *out) {
    const json_t *profile = json_object_get(explanation, "appraisals");
    const double low = number_of(explanation, "low"), high = number_of(explanation, "high");
    if (profile)
        print_plain(out, "\n  ", json_text_or(explanation, "note", ""));
    for (size_t a = 0; a < json_array_size(profile); a++) {
        const json_t *entry = json_array_get(profile, a);
        const double score = number_of(entry, "score"), value = number_of(entry, "value");
        print_bar(out, json_text_or(entry, "name", ""), (score - low) / (high - low), "█", score);
        if (value != score || (low == 0 && high == 1 && value == round(value)))
            g_string_append(out, value > 0 ? "  yes" : "  no");
    }
}

static void print_words(const json_t *record, const json_t *words, GString *out) {
    if (words)
        g_string_append(out, json_array_size(words) ? "\n  Words (█ for, ░ against):"
                                                    : "\n  No single word matters.");
    const double largest = fmax(1, fabs(number_of(json_array_get(words, 0), "weight")));
    for (size_t i = 0; i < json_array_size(words); i++) {
        const json_t *word = json_array_get(words, i);
        const double weight = number_of(word, "weight");
        print_bar(out, json_text_or(word, "word", ""), fabs(weight) / largest,
                  weight > 0 ? "█" : "░", weight);
        if (!json_object_get(record, "label"))
            print_plain(out, "  ", json_text_or(word, "label", ""));
        if (json_object_get(word, "appraisal"))
            print_plain(out, number_of(word, "appraisal_weight") > 0 ? "  raises " : "  lowers ",
                        json_text_or(word, "appraisal", ""));
        if (json_object_get(word, "without"))
            print_plain(out, "  without it: ", json_text_or(word, "without", ""));
    }
}

static void print_change(const json_t *change, GString *out) {
    if (json_is_null(change))
        g_string_append(out, "\n  No change of appraisal was found that changes the answer.");
    if (!json_is_object(change))
        return;
    const json_t *moves = json_object_get(change, "appraisals");
    const int decimals = json_is_true(json_object_get(change, "exact")) ? 0 : 2;
    print_plain(out, "\n  It would be ", json_text_or(change, "label", ""));
    for (size_t i = 0; i < json_array_size(moves); i++) {
        const json_t *move = json_array_get(moves, i);
        print_plain(out, i ? ", " : " with ", json_text_or(move, "name", ""));
        g_string_append_printf(out, " %s → %s",
                               format_decimal(number_of(move, "from"), decimals).text,
                               format_decimal(number_of(move, "to"), decimals).text);
    }
}

void bars_print(const json_t *record, GString *out) {
    const json_t *explanation = json_object_get(record, "explanation");
    const char *text = json_text_or(explanation, "text", json_text_or(record, "skipped", ""));
    g_autofree char *start = text_cut(text, TEXT_CHARACTERS, "…");
    g_string_append_printf(out, "%zu.", member_count(record, "row"));
    print_plain(out, " ", start);
    if (explanation) {
        print_answer(record, explanation, out);
        print_profile(explanation, out);
        print_words(record, json_object_get(explanation, "words"), out);
        print_change(json_object_get(explanation, "change"), out);
    }
    g_string_append(out, "\n\n");
}
