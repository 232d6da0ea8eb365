/* The input is a bundle. Its first file is the data, unless it holds the parts of a workbook, which
 * are then zipped. "options" has lines such as `label=2`, and "scheme.csv" or "scheme.json" is a
 * file of label rules. */
#include <archive.h>
#include <archive_entry.h>
#include <math.h>
#include <omp.h>

#include "corpus/corpus.h"
#include "corpus/stream.h"
#include "target.h"

static void write_zip(const bundle *files, const char *path) {
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_zip_set_compression_store(zip);
    archive_write_open_filename(zip, path);
    for (guint i = 0; i < files->len; i++) {
        const bundled_file *file = bundle_at(files, i);
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, file->name);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)file->bytes->len);
        archive_write_header(zip, entry);
        archive_write_data(zip, file->bytes->str, file->bytes->len);
        archive_entry_free(entry);
    }
    archive_write_free(zip);
}

/* The value in the line that starts with `start`, or NULL. */
static const char *value_of(char **lines, const char *start) {
    while (*lines && !g_str_has_prefix(*lines, start))
        lines++;
    return *lines && (*lines)[strlen(start)] ? *lines + strlen(start) : NULL;
}

/* For options whose values the table of options checks before any reader sees them. */
static const char *choice_of(char **lines, const char *start, const char *const *choices) {
    const char *value = value_of(lines, start);
    return value && g_strv_contains(choices, value) ? value : NULL;
}
#define CHOICE_OF(lines, start, ...)                                                               \
    choice_of((lines), (start), (const char *const[]){__VA_ARGS__, NULL})

static data_options options_of(char **lines, const bundle *files) {
    const char *scheme = bundle_find(files, "scheme.csv") ? "data/scheme.csv"
                         : bundle_find(files, "scheme.json")
                             ? "data/scheme.json"
                             : CHOICE_OF(lines, "scheme=", "unified");
    return (data_options){
        .text = value_of(lines, "text="),
        .label = value_of(lines, "label="),
        .label_type = CHOICE_OF(lines, "label-type=", "single", "multi", "rating"),
        .appraisal = value_of(lines, "appraisal="),
        .topic = value_of(lines, "topic="),
        .group = value_of(lines, "group="),
        .encoding = CHOICE_OF(lines, "encoding=", "utf-16", "windows-1252", "shift_jis", "utf-8"),
        .format = CHOICE_OF(lines, "format=", "csv", "tsv", "json", "jsonl", "lines"),
        .sheet = value_of(lines, "sheet="),
        .header = CHOICE_OF(lines, "header=", "yes", "no"),
        .corpus = value_of(lines, "corpus="),
        .scheme = scheme,
        .copied = true,
        .threshold = value_of(lines, "threshold=")};
}

static void check_labels(const label_set *labels, size_t rows) {
    for (size_t i = 0; i < labels->count; i++)
        g_assert_true(g_utf8_validate(labels->names[i], -1, NULL));
    for (size_t i = 0; i < rows * labels->count; i++)
        g_assert_true(isfinite(labels->values[i]));
    for (size_t row = 0; labels->count && labels->task == TASK_SINGLE && row < rows; row++)
        g_assert_true((size_t)labels->classes[row] < labels->count &&
                      labels->values[row * labels->count + labels->classes[row]] == 1);
}

static void check_categories(const category_set *set, size_t rows) {
    for (size_t row = 0; set->ids && row < rows; row++)
        g_assert_true(set->ids[row] >= -1 && set->ids[row] < (int32_t)set->count);
}

/* As if for two threads, but on this one, so that an input always takes the same path. */
static emo_status read_in_parts(const char *path, data_options options, corpus **out,
                                emo_error *error) {
    const int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(0);
    omp_set_num_threads(2);
    options.copied = false;
    const emo_status status = corpus_read(path, &options, CORPUS_LABELS, NULL, out, error);
    omp_set_num_threads(1);
    omp_set_max_active_levels(levels);
    return status;
}

static void check_alike(const corpus *a, const corpus *b) {
    g_assert_true(a->rows == b->rows && a->dropped_count == b->dropped_count &&
                  g_strv_equal((const char **)a->labels.names, (const char **)b->labels.names));
    for (size_t row = 0; row < a->rows; row++)
        g_assert_true(g_str_equal(corpus_text(a, row), corpus_text(b, row)) &&
                      a->row_numbers[row] == b->row_numbers[row] &&
                      a->order[row] == b->order[row] && a->units[row] == b->units[row]);
    for (size_t i = 0; i < a->rows * a->labels.count; i++)
        g_assert_true(a->labels.values[i] == b->labels.values[i]);
    for (size_t i = 0; i < a->dropped_count; i++)
        g_assert_true(a->dropped[i].line == b->dropped[i].line &&
                      g_str_equal(a->dropped[i].reason, b->dropped[i].reason));
}

static emo_status read_corpus(const char *path, const data_options *options, emo_error *error) {
    AUTO(corpus) data = NULL;
    AUTO(corpus) parted = NULL;
    emo_error in_parts = {0};
    const emo_status status = corpus_read(path, options, CORPUS_LABELS, NULL, &data, error);
    g_assert_true(read_in_parts(path, *options, &parted, &in_parts) == status);
    if (status != EMO_OK) {
        g_assert_cmpstr(in_parts.message, ==, error->message);
        return status;
    }
    check_alike(data, parted);
    g_assert_true(data->rows > 0 && data->labels.count > 0);
    for (size_t row = 0; row < data->rows; row++) {
        const char *text = corpus_text(data, row);
        g_assert_true(*text && g_utf8_validate(text, -1, NULL));
        g_assert_true((size_t)data->order[row] < data->rows &&
                      (size_t)data->units[row] < data->unit_count);
    }
    check_labels(&data->labels, data->rows);
    check_labels(&data->appraisals, data->rows);
    check_categories(&data->topics, data->rows);
    check_categories(&data->groups, data->rows);
    return EMO_OK;
}

static emo_status read_texts(const char *path, const data_options *options, emo_error *error) {
    AUTO(text_stream) stream = NULL;
    TRY(text_stream_open(path, options, NULL, &stream, error));
    for (streamed_text next = {.text = ""}; next.text;) {
        g_assert_true(g_utf8_validate(next.text, -1, NULL));
        TRY(text_stream_next(stream, &next, error));
    }
    return EMO_OK;
}

static emo_status read_data(const void *input, size_t size, emo_error *error) {
    g_autoptr(bundle) files = bundle_parse(input, size);
    if (files->len == 0)
        bundle_add(files, "plain", input, size);
    const GString *given = bundle_find(files, "options");
    g_autofree char *valid = g_utf8_make_valid(given ? given->str : "", -1);
    g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
    const bool is_workbook = bundle_find(files, "_rels/.rels");
    const data_options options = options_of(lines, files);
    g_autofree char *path =
        is_workbook ? g_strdup("a.xlsx") : g_strconcat("data/", bundle_at(files, 0)->name, NULL);
    if (is_workbook)
        write_zip(files, path);
    if (!is_workbook || options.scheme)
        bundle_unpack(files, "data");
    return (value_of(lines, "texts-only=") ? read_texts : read_corpus)(path, &options, error);
}

const fuzz_target data_target = {"data", read_data, NULL};
