#include "study/corpora/inspect_profiles.h"

#include <math.h>
#include <string.h>

#include "study/corpora/inspect_theory.h"
#include "study/text_table.h"

/* Summed in canonical order, so that the last digit does not depend on the file's. */
static void sum_by_label(const corpus *data, double *sums, size_t *rows) {
    const label_set *labels = &data->labels, *appraisals = &data->appraisals;
    for (size_t i = 0; i < data->rows; i++) {
        const size_t r = data->order[i];
        for (size_t l = 0; l < labels->count; l++) {
            if (labels->values[r * labels->count + l] == 0)
                continue;
            rows[l]++;
            for (size_t a = 0; a < appraisals->count; a++)
                sums[l * appraisals->count + a] += appraisals->values[r * appraisals->count + a];
        }
    }
}

/* Hofmann et al. 2020, Table 3: each count, with its share of all the counts in its line. */
static json_t *add_counts(const label_set *appraisals, const double *counts, GPtrArray *table) {
    json_t *by_name = json_object(), *shares = json_object();
    double total = 0;
    for (size_t a = 0; a < appraisals->count; a++)
        total += counts[a];
    for (size_t a = 0; a < appraisals->count; a++) {
        char shown[G_ASCII_DTOSTR_BUF_SIZE];
        const double share = counts[a] / MAX(total, 1);
        json_object_set_new(by_name, appraisals->names[a], json_integer(lround(counts[a])));
        json_object_set_new(shares, appraisals->names[a], json_real(share));
        g_ascii_formatd(shown, sizeof shown, "%.2f", share);
        text_table_cell(table, "%ld %s", lround(counts[a]), shown + (*shown == '0'));
    }
    text_table_cell(table, "%ld", lround(total));
    return json_pack("{sososI}", "counts", by_name, "shares", shares, "total",
                     (json_int_t)lround(total));
}

/* Turns the label's sums into means. */
static json_t *add_profile(const label_set *appraisals, size_t rows, double *sums,
                           GPtrArray *table) {
    const bool rated = appraisals->task == TASK_RATING;
    json_t *profile = rated ? json_object() : add_counts(appraisals, sums, table);
    json_t *means = json_object();
    for (size_t a = 0; a < appraisals->count; a++) {
        sums[a] = rows > 0 ? sums[a] / (double)rows : NAN;
        json_object_set_new(means, appraisals->names[a], rows ? json_real(sums[a]) : json_null());
        if (rated)
            text_table_number(table, sums[a]);
    }
    json_object_set_new(profile, "means", means);
    return profile;
}

static void add_totals(const corpus *data, GPtrArray *table) {
    text_table_row(table, "All rows");
    for (size_t a = 0; a < data->appraisals.count; a++) {
        size_t count = 0;
        for (size_t r = 0; r < data->rows; r++)
            count += data->appraisals.values[r * data->appraisals.count + a] != 0;
        text_table_cell(table, "%zu    ", count);
    }
}

emo_status inspect_profiles(const corpus *data, study_output *output, emo_error *error) {
    const label_set *labels = &data->labels, *appraisals = &data->appraisals;
    if (appraisals->count == 0 || labels->task == TASK_RATING ||
        strcmp(data->columns.label, data->columns.appraisal) == 0)
        return EMO_OK;
    AUTO_FREE double *sums = NULL;
    AUTO_FREE size_t *rows = NULL;
    TRY_ALLOC(sums, labels->count * appraisals->count, error);
    TRY_ALLOC(rows, labels->count, error);
    sum_by_label(data, sums, rows);

    const bool rated = appraisals->task == TASK_RATING;
    g_autoptr(GPtrArray) table = text_table_new();
    text_table_row(table, "");
    for (size_t a = 0; a < appraisals->count + !rated; a++)
        text_table_cell(table, "%s", a < appraisals->count ? appraisals->names[a] : "Total");
    json_t *profiles = json_object();
    for (size_t l = 0; l < labels->count; l++) {
        text_table_row(table, labels->names[l]);
        json_object_set_new(profiles, labels->names[l],
                            add_profile(appraisals, rows[l], sums + l * appraisals->count, table));
    }
    if (!rated)
        add_totals(data, table);
    json_object_set_new(output->result, "profiles", profiles);
    g_string_append_printf(output->summary, "\nAppraisals by label (%s):\n",
                           rated ? "mean ratings" : "rows, and their share of the label's total");
    text_table_print(table, output->summary);
    inspect_theory(data, sums, output);
    return EMO_OK;
}
