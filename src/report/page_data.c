#include "report/page_data.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "corpus/canonical.h"
#include "report/frame.h"
#include "report/palette.h"
#include "text/plain.h"

/* A sample keeps about this many rows of even the smallest topic. */
enum { FEWEST_SAMPLED = 30, MOST_ATTEMPTS = 30 };

static emo_status append_text(GString *page, const char *text, emo_error *error) {
    g_autofree char *start = text_cut(text, PAGE_TEXT_CHARACTERS, " […]");
    json_auto_t *value = json_string(start);
    return append_json(page, value, error);
}

static void append_real(GString *page, const char *format, float value) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(page,
                    isfinite(value) ? g_ascii_formatd(text, sizeof text, format, value) : "null");
}

/* A page holds millions of these, and g_string_append_printf allocates for each. */
static void append_whole(GString *page, size_t value) {
    if (value >= 10)
        append_whole(page, value / 10);
    g_string_append_c(page, (char)('0' + value % 10));
}

/* Starts an element of the array that is open. */
static void next_element(GString *page) {
    if (page->str[page->len - 1] != '[')
        g_string_append_c(page, ',');
}

/* Nine digits tell any two floats apart, so the page compares them as the audit did. */
static void append_reals(GString *page, const float *values, int count) {
    g_string_append_c(page, '[');
    for (int i = 0; i < count; i++) {
        next_element(page);
        append_real(page, "%.9g", values[i]);
    }
    g_string_append_c(page, ']');
}

/* The ratings, or the indices of the labels that the row has. */
static void append_truth(GString *page, const audit_details *details, const float *truth) {
    if (details->task == TASK_RATING) {
        append_reals(page, truth, details->labels);
        return;
    }
    g_string_append_c(page, '[');
    for (int label = 0; label < details->labels; label++) {
        if (truth[label] > details->present_above[label]) {
            next_element(page);
            append_whole(page, (size_t)label);
        }
    }
    g_string_append_c(page, ']');
}

/* Each rating's step, or the indices of the labels that were answered. */
static void append_answer(GString *page, const audit_details *details, int method, int model,
                          size_t row) {
    const uint8_t *steps = details->answers + details_index(details, method, model, row);
    const bool ratings = details->task == TASK_RATING;
    next_element(page);
    g_string_append_c(page, '[');
    for (int label = 0; label < details->labels; label++) {
        if (ratings || steps[label] > ANSWER_STEPS / 2) {
            next_element(page);
            append_whole(page, ratings ? steps[label] : (size_t)label);
        }
    }
    g_string_append_c(page, ']');
}

/* For each method [seen], [seen, unseen], or [seen, unseen, then every held-out model's]. */
static void append_answers(GString *page, const audit_details *details, size_t row,
                           bool other_topics) {
    const int unseen = details->rows[row].unseen_model;
    g_string_append_c(page, '[');
    for (int method = 0; details->rows[row].tested && method < details->methods; method++) {
        next_element(page);
        g_string_append_c(page, '[');
        append_answer(page, details, method, MODEL_SEEN, row);
        if (unseen != MODEL_SEEN) {
            append_answer(page, details, method, unseen, row);
            for (int model = 0; other_topics && model < details->held_out; model++)
                append_answer(page, details, method, model, row);
        }
        g_string_append_c(page, ']');
    }
    g_string_append_c(page, ']');
}

/* [number, topic, against its topic, x, y, text, truth, answers] */
static emo_status append_row(GString *page, const audit_details *details, size_t index,
                             bool other_topics, emo_error *error) {
    const audit_row *row = &details->rows[index];
    next_element(page);
    g_string_append_printf(page, "\n[%zu,%d,%d,", row->number, row->topic, row->against_topic);
    append_real(page, "%.5g", row->x);
    g_string_append_c(page, ',');
    append_real(page, "%.5g", row->y);
    g_string_append_c(page, ',');
    TRY(append_text(page, row->text, error));
    g_string_append_c(page, ',');
    append_truth(page, details, row->truth);
    g_string_append_c(page, ',');
    append_answers(page, details, index, other_topics);
    g_string_append_c(page, ']');
    return EMO_OK;
}

/* Each row's lot, from 0 to 1, follows from its text, so the order of the file does not choose the
 * sample. Copies of a text draw in turn. */
static void draw_lots(const audit_details *details, float *lots) {
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    for (size_t row = 0; row < details->row_count; row++) {
        const char *text = details->rows[row].text;
        const guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(copies, text));
        g_hash_table_insert(copies, (gpointer)text, GUINT_TO_POINTER(earlier + 1));
        rng random = rng_derive(canonical_hash(text, strlen(text)), "report sample", earlier);
        lots[row] = (float)(rng_next(&random) >> 40) * 0x1p-24F;
    }
}

typedef struct row_sample {
    const audit_details *details;
    const float *lots;
    const size_t *sizes; /* of the topics, among these rows */
    double share, share_in_full, fewest;
} row_sample;

/* The share of the rows that each part of the budget pays for, judged from a few of them. */
static emo_status set_shares(row_sample *self, page_budget budget, emo_error *error) {
    enum { PROBES = 500 };
    const double probed = fmin(1, PROBES / (double)self->details->row_count);
    g_autoptr(GString) brief = g_string_new("[");
    g_autoptr(GString) full = g_string_new("[");
    for (size_t row = 0; row < self->details->row_count; row++)
        if (self->lots[row] < probed) {
            TRY(append_row(brief, self->details, row, false, error));
            TRY(append_row(full, self->details, row, true, error));
        }
    self->share = budget.rows * probed / (double)brief->len;
    self->share_in_full = budget.other_topics * probed / (double)(full->len - brief->len + 1);
    return EMO_OK;
}

/* Stops once the page is longer than `limit`. */
static emo_status append_sample(GString *page, const row_sample *self, double limit,
                                emo_error *error) {
    const audit_details *details = self->details;
    for (size_t row = 0; row < details->row_count && (double)page->len <= limit; row++) {
        const int topic = details->rows[row].topic;
        const double least = topic >= 0 ? self->fewest / (double)self->sizes[topic] : 0;
        if (self->lots[row] < fmax(self->share, least))
            TRY(append_row(page, details, row, self->lots[row] < fmax(self->share_in_full, least),
                           error));
    }
    return EMO_OK;
}

/* A thousand topics, a few very long rows or a large result can break the limit. The sample is
 * then drawn again, smaller. */
static emo_status append_rows(GString *page, size_t topics, const audit_details *details,
                              page_budget budget, emo_error *error) {
    const double shrink = 0.7;
    AUTO_FREE float *lots = NULL;
    AUTO_FREE size_t *sizes = NULL;
    TRY_ALLOC(lots, details->row_count, error);
    TRY_ALLOC(sizes, topics, error);
    draw_lots(details, lots);
    for (size_t row = 0; row < details->row_count; row++)
        if (details->rows[row].topic >= 0)
            sizes[details->rows[row].topic]++;
    row_sample chosen = {details, lots, sizes, .fewest = FEWEST_SAMPLED};
    TRY(set_shares(&chosen, budget, error));

    const size_t start = g_string_append_c(page, '[')->len;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        TRY(append_sample(page, &chosen, budget.limit, error));
        if ((double)page->len <= budget.limit)
            break;
        g_string_truncate(page, start);
        chosen.share = fmin(chosen.share, 1) * shrink;
        chosen.share_in_full = fmin(chosen.share_in_full, 1) * shrink;
        chosen.fewest *= shrink;
    }
    g_string_append_c(page, ']');
    return EMO_OK;
}

static void append_palette(GString *page) {
    g_string_append(page, ",\"palette\":[");
    for (size_t i = 0; i < COUNT_OF(PALETTE); i++) {
        next_element(page);
        g_string_append_printf(page, "\"#%06x\"", (unsigned)PALETTE[i]);
    }
    g_string_append_c(page, ']');
}

emo_status page_data_append(GString *page, const json_t *result, const audit_details *details,
                            page_budget budget, emo_error *error) {
    g_string_append(page, "{\"result\":");
    TRY(append_json(page, result, error));
    g_string_append(page, ",\"lowest\":");
    append_reals(page, details->lowest, details->labels);
    g_string_append(page, ",\"highest\":");
    append_reals(page, details->highest, details->labels);
    g_string_append(page, ",\"present_above\":");
    append_reals(page, details->present_above, details->labels);
    append_palette(page);
    g_string_append_printf(page, ",\"steps\":%d,\"rows\":", ANSWER_STEPS);
    TRY(append_rows(page, json_array_size(json_object_get(result, "topics")), details, budget,
                    error));
    g_string_append_c(page, '}');
    return EMO_OK;
}
