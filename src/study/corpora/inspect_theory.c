#include "study/corpora/inspect_theory.h"

#include <math.h>

#include "corpus/scheme.h"
#include "study/text_table.h"

enum { DIMENSIONS = 6, FEWEST_EMOTIONS = 3 };

/* Their Unpleasant and Uncertainty point against the corpora's appraisals. Their Control is the
 * situation's, not the writer's: enISEAR's Circumstance (Hofmann et al. 2020, footnote 2). */
static const struct {
    const char *name, *unified;
    double sign;
} dimensions[DIMENSIONS] = {
    {"Unpleasant", "pleasantness", -1},
    {"Responsibility", "self responsibility", 1},
    {"Uncertainty", "predict consequences", -1},
    {"Attention", "attention", 1},
    {"Effort", "effort", 1},
    {"Control", "chance control", 1},
};

/* Smith and Ellsworth 1985, Table 6, as given in Hofmann et al. 2020, Table 1. */
static const struct {
    const char *names[4];
    double at[DIMENSIONS];
} emotions[] = {
    {{"happiness", "joy", "happy"}, {-1.46, 0.09, -0.46, 0.15, -0.33, -0.21}},
    {{"sadness", "sad"}, {0.87, -0.36, 0.00, -0.21, -0.14, 1.15}},
    {{"anger", "angry"}, {0.85, -0.94, -0.29, 0.12, 0.53, -0.96}},
    {{"fear", "fearful", "afraid"}, {0.44, -0.17, 0.73, 0.03, 0.63, 0.59}},
    {{"disgust", "disgusted"}, {0.38, -0.50, -0.39, -0.96, 0.06, -0.19}},
    {{"shame", "ashamed"}, {0.73, 1.31, 0.21, -0.11, 0.07, -0.07}},
    {{"guilt", "guilty"}, {0.60, 1.31, -0.15, -0.36, 0.00, -0.29}},
    {{"boredom", "bored"}, {0.34, -0.19, -0.35, -1.27, -1.19, 0.12}},
    {{"challenge"}, {-0.37, 0.44, -0.01, 0.52, 1.19, -0.20}},
    {{"hope"}, {-0.50, 0.15, 0.46, 0.31, -0.18, 0.35}},
    {{"interest"}, {-1.05, -0.13, -0.07, 0.70, -0.07, -0.63}},
    {{"contempt"}, {0.89, -0.50, -0.12, 0.08, -0.07, -0.63}},
    {{"frustration"}, {0.88, -0.37, -0.08, 0.60, 0.48, 0.22}},
    {{"surprise", "surprised"}, {-1.35, -0.94, 0.73, 0.40, -0.66, 0.15}},
    {{"pride", "proud"}, {-1.25, 0.81, -0.32, 0.02, -0.31, -0.46}},
};

/* The emotions that both have: the corpus's label, and the row of the table above. */
typedef struct overlap {
    size_t count, label[COUNT_OF(emotions)], emotion[COUNT_OF(emotions)];
} overlap;

static overlap find_overlap(const corpus *data, const double *means) {
    overlap both = {0};
    for (size_t e = 0; e < COUNT_OF(emotions); e++) {
        int label = -1;
        for (const char *const *name = emotions[e].names; *name && label < 0; name++)
            label = label_find(data->labels.names, data->labels.count, *name);
        if (label >= 0 && !isnan(means[label * data->appraisals.count])) {
            both.label[both.count] = label;
            both.emotion[both.count++] = e;
        }
    }
    return both;
}

static int find_dimension(const char *appraisal) {
    const char *unified = scheme_unified_appraisal(appraisal);
    for (int d = 0; d < DIMENSIONS; d++)
        if (g_strcmp0(unified, dimensions[d].unified) == 0)
            return d;
    return -1;
}

static double correlation(const double *x, const double *y, size_t count) {
    double x_mean = 0, y_mean = 0, xx = 0, yy = 0, xy = 0;
    for (size_t i = 0; i < count; i++) {
        x_mean += x[i] / (double)count;
        y_mean += y[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++) {
        xx += (x[i] - x_mean) * (x[i] - x_mean);
        yy += (y[i] - y_mean) * (y[i] - y_mean);
        xy += (x[i] - x_mean) * (y[i] - y_mean);
    }
    return xx * yy > 1e-20 ? xy / sqrt(xx * yy) : NAN;
}

/* Adds two lines to the table: the corpus's means, and theirs. */
static json_t *compare(const corpus *data, const double *means, const overlap *both,
                       size_t appraisal, int d, GPtrArray *table) {
    double ours[COUNT_OF(emotions)], theirs[COUNT_OF(emotions)];
    json_t *by_label = json_object();
    text_table_row(table, data->appraisals.names[appraisal]);
    for (size_t i = 0; i < both->count; i++) {
        ours[i] = means[both->label[i] * data->appraisals.count + appraisal];
        theirs[i] = dimensions[d].sign * emotions[both->emotion[i]].at[d] + 0.0;
        json_object_set_new(by_label, data->labels.names[both->label[i]],
                            json_pack("{sfsf}", "mean", ours[i], "theirs", theirs[i]));
        text_table_number(table, ours[i]);
    }
    const bool reversed = dimensions[d].sign < 0;
    g_autofree char *name =
        g_strdup_printf("  their %s%s", dimensions[d].name, reversed ? ", reversed" : "");
    text_table_row(table, name);
    for (size_t i = 0; i < both->count; i++)
        text_table_number(table, theirs[i]);
    const double r = correlation(ours, theirs, both->count);
    text_table_number(table, r);
    return json_pack("{sssbso?so}", "dimension", dimensions[d].name, "reversed", reversed, "r",
                     json_real(r), "labels", by_label);
}

void inspect_theory(const corpus *data, const double *means, study_output *output) {
    const overlap both = find_overlap(data, means);
    g_autoptr(GPtrArray) table = text_table_new();
    text_table_row(table, "");
    for (size_t i = 0; i <= both.count; i++)
        text_table_cell(table, "%s", i < both.count ? data->labels.names[both.label[i]] : "r");
    json_auto_t *compared = json_object();
    for (size_t a = 0; both.count >= FEWEST_EMOTIONS && a < data->appraisals.count; a++) {
        const int d = find_dimension(data->appraisals.names[a]);
        if (d >= 0)
            json_object_set_new(compared, data->appraisals.names[a],
                                compare(data, means, &both, a, d, table));
    }
    if (json_object_size(compared) == 0)
        return;
    json_object_set(output->result, "smith_ellsworth", compared);
    g_string_append_printf(
        output->summary, "\nEach emotion's %s, above its place in Smith and Ellsworth (1985):\n",
        data->appraisals.task == TASK_RATING ? "mean rating" : "share of rows with an appraisal");
    text_table_print(table, output->summary);
}
