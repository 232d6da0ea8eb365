/* The `split` study: training, validation and test files that share no group and no text. */
#include <math.h>
#include <stdio.h>

#include "corpus/cell.h"
#include "corpus/split_topics.h"
#include "corpus/suggest.h"
#include "store/json_file.h"
#include "store/sheet.h"
#include "store/staging.h"
#include "study/manifest.h"
#include "study/repair/repair.h"
#include "study/text_table.h"

enum { MOST_PARTS = 3, LEFT_OUT = -1 };

/* A part that is this many times larger or smaller than was asked for is pointed out. */
#define NOTABLE_MISFIT 1.5

static const char *const OWN_FILES[] = {RUN_RESULT_FILE, "assignments.csv"};

typedef struct splitting {
    repair source;
    size_t parts;
    double shares[MOST_PARTS];
    const char *format;
    folder *place;
    staging *draft;
    GPtrArray *stale;     /* names of the parts that an earlier split left in the folder */
    int32_t *row_parts;   /* for each row of the corpus */
    int32_t *topic_parts; /* NULL unless topics are kept apart */
} splitting;

static void splitting_clear(splitting *self) {
    repair_clear(&self->source);
    staging_free(self->draft);
    folder_free(self->place);
    g_ptr_array_unref(self->stale);
    free(self->row_parts);
    free(self->topic_parts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(splitting, splitting_clear)

static const char *part_name(size_t parts, int part) {
    return part == LEFT_OUT            ? "left-out"
           : part == 0                 ? "train"
           : (size_t)part + 1 == parts ? "test"
                                       : "validation";
}

static char *part_file(const splitting *self, int part) {
    return g_strconcat(part_name(self->parts, part), ".", self->format, NULL);
}

static emo_status parse_shares(const char *text, splitting *self, emo_error *error) {
    g_auto(GStrv) numbers = g_strsplit(text, ",", MOST_PARTS + 1);
    self->parts = g_strv_length(numbers);
    bool valid = self->parts >= 2 && self->parts <= MOST_PARTS;
    double sum = 0;
    for (size_t part = 0; valid && part < self->parts; part++) {
        valid = cell_number(g_strstrip(numbers[part]), &self->shares[part]) &&
                self->shares[part] > 1e-9;
        sum += self->shares[part];
    }
    if (!valid)
        return FAIL(
            error, EMO_BAD_INPUT,
            "--shares takes two or three numbers above 0, such as 80,20 or 80,10,10, not \"%s\"",
            text);
    for (size_t part = 0; part < self->parts; part++)
        self->shares[part] /= sum;
    return EMO_OK;
}

static emo_status spare_file(const splitting *self, const char *name, emo_error *error) {
    g_autofree char *path = folder_file(self->place, name);
    return repair_spare_inputs(&self->source, path, error);
}

/* A part that this split does not replace would share rows with those that it writes. */
static emo_status find_stale(splitting *self, emo_error *error) {
    json_auto_t *earlier = NULL;
    json_file_load_optional(folder_path(self->place), OWN_FILES[0], &earlier, NULL);
    const char *format = json_text_or(earlier, "file_format", "");
    for (int part = LEFT_OUT; part < MOST_PARTS && !strchr(format, '/'); part++) {
        const char *name = part_name(MOST_PARTS, part);
        const json_t *entry = part == LEFT_OUT
                                  ? json_object_get(earlier, "left_out")
                                  : json_object_get(json_object_get(earlier, "parts"), name);
        g_autofree char *file = g_strconcat(name, ".", format, NULL);
        if (!json_text_or(entry, "file", NULL))
            continue;
        TRY(spare_file(self, file, error));
        g_ptr_array_add(self->stale, TAKE(file));
    }
    return EMO_OK;
}

static emo_status claim_folder(splitting *self, emo_error *error) {
    TRY(folder_claim(self->source.options->output, "split", &self->place, error));
    for (size_t i = 0; i < COUNT_OF(OWN_FILES); i++)
        TRY(spare_file(self, OWN_FILES[i], error));
    for (int part = LEFT_OUT; part < (int)self->parts; part++) {
        g_autofree char *name = part_file(self, part);
        TRY(spare_file(self, name, error));
    }
    return find_stale(self, error);
}

/* The user's own topics go by name, and those that were found by their ids. */
static emo_status choose_tested(const repair *source, bool *tested, emo_error *error) {
    const topic_set *set = source->set;
    const category_set *given = &source->data->topics;
    g_auto(GStrv) names = g_strsplit(source->options->test_topics, ",", -1);
    for (char **name = names; *name; name++) {
        guint64 id =
            set->discovered ? set->count : (guint64)label_find(given->names, given->count, *name);
        if (set->discovered)
            g_ascii_string_to_unsigned(g_strstrip(*name), 10, 0, G_MAXINT32, &id, NULL);
        if (id < set->count && set->topics[id].size > 0 && !set->topics[id].names_feelings) {
            tested[id] = true;
            continue;
        }
        g_autofree char *advice =
            set->discovered ? g_strdup("give the ids that `emotopic topics` prints, of topics that "
                                       "have rows here and name no feelings")
                            : suggest(*name, (const char *const *)given->names, given->count);
        return FAIL(error, EMO_BAD_INPUT, "--test-topics: there is no topic \"%s\" to test on; %s",
                    *name, advice);
    }
    return EMO_OK;
}

static emo_status keep_topics_apart(splitting *self, emo_error *error) {
    const repair *source = &self->source;
    AUTO_FREE bool *tested = NULL;
    if (source->options->test_topics) {
        TRY_ALLOC(tested, source->set->count, error);
        TRY(choose_tested(source, tested, error));
    }
    const topic_split request = {source->data, source->row_topics, source->set->count,
                                 self->shares, self->parts,        tested};
    TRY_ALLOC(self->topic_parts, request.topics, error);
    TRY(split_by_topic(&request, (uint64_t)source->options->seed, self->topic_parts,
                       self->row_parts, error));
    for (int part = 0; part < (int)self->parts; part++) {
        size_t row = 0;
        while (row < source->data->rows && self->row_parts[row] != part)
            row++;
        if (row == source->data->rows)
            return FAIL(error, EMO_BAD_INPUT,
                        "%s: its groups span so many topics that nothing is left for the %s part; "
                        "name a finer --group, or pass --kind stratified",
                        source->data->path, part_name(self->parts, part));
    }
    return EMO_OK;
}

static emo_status divide(splitting *self, emo_error *error) {
    repair *source = &self->source;
    const corpus *data = source->data;
    const char *kind = source->options->split_kind;
    TRY_ALLOC(self->row_parts, data->rows, error);
    if (!g_str_equal(kind, "by-label"))
        TRY(repair_find_topics(source, error));
    if (g_str_equal(kind, "topic-disjoint"))
        return keep_topics_apart(self, error);
    AUTO_FREE int32_t *parts = NULL;
    TRY_ALLOC(parts, data->rows, error);
    const split_rows all = {data, data->order, data->rows,
                            source->set ? source->set->row_topics : NULL};
    TRY(split_shares(&all, self->shares, self->parts,
                     rng_derive((uint64_t)source->options->seed, "split", 0), parts, error));
    for (size_t i = 0; i < data->rows; i++)
        self->row_parts[data->order[i]] = parts[i];
    return EMO_OK;
}

/* The rows that the reader dropped are left out too. `count` receives the number written. */
static emo_status write_part(const splitting *self, int part, size_t *count, emo_error *error) {
    const corpus *data = self->source.data;
    AUTO_FREE int32_t *rows = NULL;
    TRY_ALLOC(rows, data->copy->rows, error);
    table_output output = {.copy = data->copy, .format = self->format, .rows = rows};
    for (size_t row = 0, kept = 0; row < data->copy->rows; row++) {
        const bool is_kept = kept < data->rows && (size_t)data->row_numbers[kept] == row + 1;
        if ((is_kept ? self->row_parts[kept++] : LEFT_OUT) == part)
            rows[output.count++] = (int32_t)row;
    }
    *count = output.count;
    g_autofree char *name = part_file(self, part),
                    *path = folder_file(staging_folder(self->draft), name);
    return output.count ? table_write(&output, path, error) : EMO_OK;
}

static emo_status write_assignments(const splitting *self, emo_error *error) {
    const repair *source = &self->source;
    g_autoptr(GString) sheet = g_string_new(source->set ? "row,part,topic\n" : "row,part\n");
    for (size_t row = 0; row < source->data->rows; row++) {
        sheet_integer(sheet, source->data->row_numbers[row]);
        sheet_text(sheet, part_name(self->parts, self->row_parts[row]));
        if (source->set)
            sheet_integer(sheet, source->set->row_topics[row]);
        sheet_end_row(sheet);
    }
    g_autofree char *path = folder_file(staging_folder(self->draft), OWN_FILES[1]);
    return file_write(path, FILE_DURABLE, sheet->str, sheet->len, error);
}

/* Each label's count, or each rating's mean. A label that the part lacks gets a caveat. */
static json_t *labels_json(const splitting *self, int part, size_t rows, json_t *result) {
    const corpus *data = self->source.data;
    const label_set *labels = &data->labels;
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    json_t *object = json_object();
    for (size_t label = 0; label < labels->count; label++) {
        double sum = 0;
        for (const int32_t *row = data->order; row < data->order + data->rows; row++)
            sum += self->row_parts[*row] == part ? labels->values[*row * labels->count + label] : 0;
        json_object_set_new(object, labels->names[label],
                            labels->task == TASK_RATING ? json_float(sum / (double)rows)
                                                        : json_integer((json_int_t)sum));
        if (labels->task != TASK_RATING && sum == 0)
            g_ptr_array_add(absent, labels->names[label]);
    }
    g_autofree char *list = suggest_list((const char *const *)absent->pdata, absent->len);
    if (absent->len)
        repair_caveat(result, json_sprintf("The %s part has no row of: %s.",
                                           part_name(self->parts, part), list));
    return object;
}

static json_t *topics_json(const splitting *self, int part) {
    json_t *ids = self->topic_parts ? json_array() : json_null();
    for (size_t id = 0; self->topic_parts && id < self->source.set->count; id++)
        if (self->topic_parts[id] == part)
            json_array_append_new(ids, json_integer((json_int_t)id));
    return ids;
}

static emo_status write_parts(const splitting *self, json_t *result, emo_error *error) {
    const corpus *data = self->source.data;
    size_t counts[MOST_PARTS], left_out;
    TRY(write_part(self, LEFT_OUT, &left_out, error));
    const size_t straddling = left_out - data->dropped_count;
    json_t *parts = json_object();
    json_object_set_new(result, "parts", parts);
    for (int part = 0; part < (int)self->parts; part++) {
        TRY(write_part(self, part, &counts[part], error));
        g_autofree char *file = part_file(self, part);
        const double share = (double)counts[part] / (double)(data->rows - straddling);
        json_object_set_new(parts, part_name(self->parts, part),
                            json_pack("{ss sI so so so}", "file", file, "rows",
                                      (json_int_t)counts[part], "share", json_float(100 * share),
                                      "labels", labels_json(self, part, counts[part], result),
                                      "topics", topics_json(self, part)));
        if (fabs(log(share / self->shares[part])) > log(NOTABLE_MISFIT))
            repair_caveat(
                result,
                json_sprintf(
                    "The %s part has %.0f%% of the rows, not %.0f%%, since %s cannot be cut.",
                    part_name(self->parts, part), 100 * share, 100 * self->shares[part],
                    self->topic_parts ? "topics and groups" : "groups and copies of a text"));
    }
    g_autofree char *file = left_out ? part_file(self, LEFT_OUT) : NULL;
    json_object_set_new(result, "left_out",
                        json_pack("{ss? sI sI}", "file", file, "rows", (json_int_t)left_out,
                                  "straddling", (json_int_t)straddling));
    if (straddling)
        repair_caveat(result,
                      json_sprintf("Rows whose topic is in one part and whose group or text is in "
                                   "another (%zu of %zu) are in %s.%s",
                                   straddling, data->rows, file,
                                   data->groups.ids
                                       ? " To keep them, pass --group none or --kind stratified."
                                       : ""));
    if (data->dropped_count)
        repair_caveat(result, json_sprintf("Rows without a text or a label (%zu) are in %s.",
                                           data->dropped_count, file));
    return EMO_OK;
}

static void print_topics(const splitting *self, int part, GString *summary) {
    const topic_set *set = self->source.set;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t id = 0; id < set->count; id++)
        if (self->topic_parts[id] == part)
            g_ptr_array_add(names, g_strdup_printf("\"%s\"", set->topics[id].name));
    g_autofree char *list = suggest_list((const char *const *)names->pdata, names->len);
    g_string_append_printf(summary, "Topics for %s: %s\n", part_name(self->parts, part), list);
}

static void summarise(const splitting *self, const json_t *result, GString *summary) {
    g_autoptr(GPtrArray) cells = text_table_new();
    text_table_row(cells, "");
    text_table_cell(cells, "rows");
    text_table_cell(cells, "share");
    for (int part = 0; part < (int)self->parts; part++) {
        const json_t *own =
            json_object_get(json_object_get(result, "parts"), part_name(self->parts, part));
        text_table_row(cells, json_text_or(own, "file", ""));
        text_table_cell(cells, "%.0f", json_number_value(json_object_get(own, "rows")));
        text_table_cell(cells, "%.0f%%", json_number_value(json_object_get(own, "share")));
    }
    g_string_append_printf(summary, "Wrote a %s split to %s:\n\n", self->source.options->split_kind,
                           self->source.options->output);
    text_table_print(cells, summary);
    for (int part = 1; self->topic_parts && part < (int)self->parts; part++)
        print_topics(self, part, part == 1 ? g_string_append_c(summary, '\n') : summary);
    repair_print_caveats(result, summary);
}

emo_status study_split(const settings *options, const progress *listener, study_output *output,
                       emo_error *error) {
    g_auto(splitting) self = {.stale = g_ptr_array_new_with_free_func(g_free)};
    if (options->test_topics && !g_str_equal(options->split_kind, "topic-disjoint"))
        return FAIL(error, EMO_BAD_INPUT,
                    "--test-topics is for --kind topic-disjoint; leave out one or the other");
    TRY(parse_shares(options->shares, &self, error));
    TRY(repair_open(options, listener, &self.source, error));
    self.format = options->output_format ? options->output_format
                                         : table_output_format(self.source.data->copy, NULL);
    TRY(claim_folder(&self, error));
    TRY(divide(&self, error));

    TRY(staging_begin(self.place, &self.draft, error));
    for (size_t i = 0; i < self.stale->len; i++)
        TRY(staging_retire(self.draft, self.stale->pdata[i], error));
    repair_describe(&self.source, self.format, output->result);
    json_object_set_new(output->result, "kind", json_string(options->split_kind));
    TRY(write_parts(&self, output->result, error));
    TRY(write_assignments(&self, error));
    summarise(&self, output->result, output->summary);
    g_autofree char *path = folder_file(staging_folder(self.draft), OWN_FILES[0]);
    TRY(json_file_save(path, FILE_DURABLE, output->result, error));
    return staging_commit(self.draft, error);
}
