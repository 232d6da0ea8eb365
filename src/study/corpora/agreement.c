#include "study/corpora/agreement.h"

#include <math.h>
#include <string.h>

#include "corpus/bounds.h"
#include "corpus/corpus.h"
#include "corpus/names.h"
#include "stats/kappa.h"
#include "study/manifest.h"
#include "study/text_table.h"

enum { MAX_ANNOTATORS = 100 };

/* The annotators' files, and the rows that all of them have. */
typedef struct panel {
    size_t count, rows;
    corpus *files[MAX_ANNOTATORS];
    int32_t *matches; /* [rows, count]: the row in each file */
} panel;

static void panel_clear(panel *all) {
    for (size_t a = 0; a < all->count; a++)
        corpus_free(all->files[a]);
    free(all->matches);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(panel, panel_clear)

static emo_status read_files(const settings *options, const progress *listener, panel *all,
                             emo_error *error) {
    g_auto(GStrv) paths = g_strsplit(options->data, "\n", -1);
    const size_t count = g_strv_length(paths);
    if (count < 2 || count > MAX_ANNOTATORS)
        return FAIL(error, EMO_BAD_INPUT,
                    "agreement needs from 2 to %d files, one for each annotator", MAX_ANNOTATORS);
    data_options reading = options->reading;
    if (!reading.corpus && !reading.label && !reading.appraisal) {
        reading.corpus = corpus_recognise(paths[0], &reading);
        if (reading.corpus)
            progress_note(listener, "Using --corpus %s", reading.corpus);
    }
    for (; all->count < count; all->count++)
        TRY(corpus_read(paths[all->count], &reading, CORPUS_LABELS, listener,
                        &all->files[all->count], error));
    for (size_t a = 0; a < count; a++) {
        const settings own = {.data = paths[a], .reading = reading, .manifest = options->manifest};
        TRY(manifest_add_corpus(&own, all->files[a], NULL, error));
    }
    return EMO_OK;
}

/* Sets matches[r, annotator] to the file's row with the text of the first file's row r, or to -1.
 * Copies of one text pair up in the order of the files. */
static emo_status match_file(panel *all, size_t annotator, emo_error *error) {
    const corpus *first = all->files[0], *file = all->files[annotator];
    AUTO_FREE int32_t *next_copy = NULL;
    TRY_ALLOC(next_copy, file->rows, error);
    g_autoptr(GHashTable) unused = g_hash_table_new(g_str_hash, g_str_equal); /* to row + 1 */
    for (int32_t r = (int32_t)file->rows - 1; r >= 0; r--) {
        next_copy[r] = GPOINTER_TO_INT(g_hash_table_lookup(unused, corpus_text(file, r)));
        g_hash_table_insert(unused, (gpointer)corpus_text(file, r), GINT_TO_POINTER(r + 1));
    }
    for (size_t r = 0; r < first->rows; r++) {
        const char *text = corpus_text(first, r);
        const int32_t match = GPOINTER_TO_INT(g_hash_table_lookup(unused, text)) - 1;
        all->matches[r * all->count + annotator] = match;
        if (match >= 0)
            g_hash_table_insert(unused, (gpointer)text, GINT_TO_POINTER(next_copy[match]));
    }
    return EMO_OK;
}

static emo_status match_rows(panel *all, emo_error *error) {
    TRY_ALLOC(all->matches, all->files[0]->rows * all->count, error);
    for (size_t a = 0; a < all->count; a++)
        TRY(match_file(all, a, error));
    for (size_t r = 0; r < all->files[0]->rows; r++) {
        const int32_t *match = all->matches + r * all->count;
        bool everywhere = true;
        for (size_t a = 0; a < all->count; a++)
            everywhere &= match[a] >= 0;
        if (everywhere)
            memmove(all->matches + all->rows++ * all->count, match, all->count * sizeof *match);
    }
    if (all->rows == 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "no text is in all of these files; rows are matched by their --text");
    return EMO_OK;
}

/* The labels, or the appraisals, of all annotators under one list of names. */
typedef struct judgments {
    judgment_shape shape;
    char **names;
    float *values; /* [annotators + 1, rows, labels]; the last is the majority */
} judgments;

static void judgments_clear(judgments *set) {
    g_strfreev(set->names);
    free(set->values);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(judgments, judgments_clear)

static float *judgments_of(const judgments *set, size_t annotator) {
    return set->values + annotator * set->shape.rows * set->shape.labels;
}

static const label_set *set_of(const corpus *file, bool appraisals) {
    return appraisals ? &file->appraisals : &file->labels;
}

/* One annotator may never have used some name, but all must have the same columns. */
static emo_status gather_names(const panel *all, bool appraisals, judgments *out,
                               emo_error *error) {
    const corpus *first = all->files[0];
    const label_set *model = set_of(first, appraisals);
    const bool columns =
        appraisals || model->task == TASK_RATING || strchr(first->columns.label, ',');
    g_autoptr(name_pool) pool = name_pool_new();
    for (size_t a = 0; a < all->count; a++) {
        const label_set *set = set_of(all->files[a], appraisals);
        for (size_t i = 0; i < set->count; i++)
            name_pool_add(pool, set->names[i], 1);
        if (set->task != model->task || name_pool_size(pool) > MAX_LABELS ||
            (columns && (set->count != model->count || name_pool_size(pool) > set->count)))
            return FAIL(error, EMO_BAD_INPUT,
                        "%s and %s do not have the same kind of labels; pass --label and "
                        "--label-type",
                        first->path, all->files[a]->path);
    }
    out->shape = (judgment_shape){model->task, all->rows, name_pool_size(pool)};
    out->names = columns ? g_strdupv(model->names) : name_pool_sort(pool);
    return EMO_OK;
}

static emo_status gather(const panel *all, bool appraisals, judgments *out, emo_error *error) {
    TRY(gather_names(all, appraisals, out, error));
    const size_t labels = out->shape.labels;
    TRY_ALLOC(out->values, (all->count + 1) * all->rows * labels, error);
    for (size_t a = 0; a < all->count; a++) {
        const label_set *set = set_of(all->files[a], appraisals);
        for (size_t i = 0; i < set->count; i++) {
            float *column = judgments_of(out, a) + label_find(out->names, labels, set->names[i]);
            for (size_t r = 0; r < all->rows; r++)
                column[r * labels] = set->values[all->matches[r * all->count + a] * set->count + i];
        }
    }
    float scratch[MAX_ANNOTATORS];
    kappa_majority(out->shape, out->values, all->count, scratch, judgments_of(out, all->count));
    return EMO_OK;
}

static bool are_all_alike(const judgments *set, size_t annotators) {
    const size_t bytes = set->shape.rows * set->shape.labels * sizeof(float);
    return memcmp(set->values, judgments_of(set, 1), (annotators - 1) * bytes) == 0;
}

static json_t *json_kappa(double kappa) {
    return isnan(kappa) ? json_null() : json_real(kappa);
}

/* Each adds its columns of the table, under `key`, to the labels' entries and the overall one. */
static void add_kappas(const judgments *set, size_t a, size_t b, const char *key,
                       const char *heading, json_t *entries) {
    g_autofree double *kappas = g_new(double, set->shape.labels + 1);
    kappa_measure(set->shape, judgments_of(set, a), judgments_of(set, b), kappas);
    for (size_t i = 0; i <= set->shape.labels; i++)
        json_object_set_new(json_object_get(json_array_get(entries, i), key), heading,
                            json_kappa(kappas[i]));
}

static void add_mean(json_t *kappas) {
    double sum = 0, count = 0;
    const char *heading;
    json_t *kappa;
    json_object_foreach(kappas, heading, kappa) {
        sum += json_number_value(kappa);
        count += json_is_number(kappa);
    }
    if (json_object_size(kappas) > 0)
        json_object_set_new(kappas, "mean", json_kappa(sum / count));
}

/* One entry for each label and one for all: {pairs: {"A1/A2", mean}, majority: {"A1", mean}}. */
static json_t *measure(const judgments *set, size_t annotators) {
    json_t *entries = json_array();
    for (size_t i = 0; i <= set->shape.labels; i++)
        json_array_append_new(entries, json_pack("{s{}s{}}", "pairs", "majority"));
    char heading[48];
    for (size_t a = 0; a < annotators; a++) {
        for (size_t b = a + 1; b < annotators; b++) {
            g_snprintf(heading, sizeof heading, "A%zu/A%zu", a + 1, b + 1);
            add_kappas(set, a, b, "pairs", heading, entries);
        }
        g_snprintf(heading, sizeof heading, "A%zu", a + 1);
        if (annotators > 2)
            add_kappas(set, a, annotators, "majority", heading, entries);
    }
    for (size_t i = 0; i <= set->shape.labels; i++) {
        add_mean(json_object_get(json_array_get(entries, i), "pairs"));
        add_mean(json_object_get(json_array_get(entries, i), "majority"));
    }
    return entries;
}

static void add_row(GPtrArray *rows, const char *name, json_t *entry) {
    text_table_row(rows, name ? name : "");
    const char *key, *heading;
    json_t *kappas, *kappa;
    json_object_foreach(entry, key, kappas) {
        json_object_foreach(kappas, heading, kappa) {
            if (name)
                text_table_number(rows, json_is_number(kappa) ? json_number_value(kappa) : NAN);
            else
                text_table_cell(rows, "%s", heading);
        }
    }
}

static json_t *report(const judgments *set, size_t annotators, GString *summary) {
    const size_t labels = set->shape.labels;
    json_auto_t *entries = measure(set, annotators);
    json_t *by_name = json_object();
    g_autoptr(GPtrArray) rows = text_table_new();
    add_row(rows, NULL, json_array_get(entries, 0));
    for (size_t i = 0; i < labels; i++) {
        json_object_set(by_name, set->names[i], json_array_get(entries, i));
        add_row(rows, set->names[i], json_array_get(entries, i));
    }
    add_row(rows, set->shape.task == TASK_SINGLE ? "All classes" : "All, pooled",
            json_array_get(entries, labels));
    const bool rated = set->shape.task == TASK_RATING;
    g_string_append_printf(summary, "\nCohen's kappa%s between annotators%s%s:\n",
                           rated ? ", with quadratic weights," : "",
                           annotators > 2 ? ", then between each and their " : "",
                           annotators > 2 ? (rated ? "median" : "majority") : "");
    text_table_print(rows, summary);
    return json_pack("{sssosO}", "task", task_name(set->shape.task), "each", by_name, "overall",
                     json_array_get(entries, labels));
}

static void report_files(const panel *all, study_output *output) {
    json_t *files = json_array();
    g_string_append_printf(output->summary, "%zu rows are in all %zu files:\n", all->rows,
                           all->count);
    for (size_t a = 0; a < all->count; a++) {
        const corpus *file = all->files[a];
        const size_t unmatched = file->rows - all->rows;
        json_array_append_new(files, json_pack("{sssIsI}", "path", file->path, "unmatched",
                                               (json_int_t)unmatched, "dropped",
                                               (json_int_t)file->dropped_count));
        g_string_append_printf(output->summary, "  A%zu  %s", a + 1, file->path);
        if (unmatched > 0)
            g_string_append_printf(output->summary, " (%zu more are left out)", unmatched);
        g_string_append_c(output->summary, '\n');
    }
    json_object_set_new(output->result, "rows", json_integer((json_int_t)all->rows));
    json_object_set_new(output->result, "annotators", files);
}

emo_status study_agreement(const settings *options, const progress *listener, study_output *output,
                           emo_error *error) {
    g_auto(panel) all = {0};
    g_auto(judgments) labels = {0}, appraisals = {0};
    TRY(read_files(options, listener, &all, error));
    TRY(match_rows(&all, error));
    const data_options *asked = &options->reading;
    const bool both = all.files[0]->appraisals.count > 0 && (asked->appraisal || !asked->label) &&
                      strcmp(all.files[0]->columns.label, all.files[0]->columns.appraisal) != 0;
    TRY(gather(&all, false, &labels, error));
    if (both)
        TRY(gather(&all, true, &appraisals, error));
    report_files(&all, output);
    /* Labels that all files share were given to those who judged the appraisals. */
    if (!both || asked->label || !are_all_alike(&labels, all.count))
        json_object_set_new(output->result, "labels", report(&labels, all.count, output->summary));
    if (both)
        json_object_set_new(output->result, "appraisals",
                            report(&appraisals, all.count, output->summary));
    return EMO_OK;
}
