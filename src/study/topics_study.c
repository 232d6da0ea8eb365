/* The `topics` study: a corpus's topics as tables, a JSON result and a summary. */
#include "study/topics.h"

#include "store/folder.h"
#include "store/json_file.h"
#include "store/sheet.h"

enum { FORMAT = 1, LISTED_TOPICS = 40 };

static double percent(size_t part, size_t whole) {
    return 100.0 * (double)part / (double)whole;
}

static void sheet_header(GString *sheet, const char *names) {
    g_string_append(sheet, names);
    sheet_end_row(sheet);
}

static void tabulate_assignments(const corpus *data, const topic_set *set, GString *sheet) {
    sheet_header(sheet, "row,topic");
    for (size_t row = 0; row < data->rows; row++) {
        sheet_integer(sheet, data->row_numbers[row]);
        sheet_integer(sheet, set->row_topics[row]);
        sheet_end_row(sheet);
    }
}

static void tabulate_topics(const corpus *data, const topic_set *set, GString *sheet) {
    g_autoptr(GString) words = g_string_new(NULL);
    sheet_header(sheet, "topic,name,size,share,emotion_words,words");
    for (size_t id = 0; id < set->count; id++) {
        const topic *own = &set->topics[id];
        g_string_truncate(words, 0);
        for (size_t i = 0; i < own->word_count; i++)
            g_string_append_printf(words, "%s%s", i ? " " : "", own->words[i]);
        sheet_integer(sheet, (int64_t)id);
        sheet_text(sheet, own->name);
        sheet_integer(sheet, (int64_t)own->size);
        sheet_real(sheet, percent(own->size, data->rows), 2);
        sheet_integer(sheet, own->names_feelings);
        sheet_text(sheet, words->str);
        sheet_end_row(sheet);
    }
}

static void tabulate_map(const corpus *data, const topic_set *set, GString *sheet) {
    sheet_header(sheet, "row,x,y");
    for (size_t row = 0; row < data->rows; row++) {
        sheet_integer(sheet, data->row_numbers[row]);
        for (size_t axis = 0; axis < 2; axis++)
            sheet_real(sheet, set->map[2 * (size_t)data->text_ids[row] + axis], 5);
        sheet_end_row(sheet);
    }
}

static const struct {
    const char *name;
    void (*fill)(const corpus *, const topic_set *, GString *);
} TABLES[] = {{"assignments.csv", tabulate_assignments},
              {"topics.csv", tabulate_topics},
              {"map.csv", tabulate_map}};
static const char RESULT_FILE[] = "result.json";

/* One of our tables is a fair input for a later run, which must not then replace it. */
static emo_status check_input_is_spared(const folder *place, const char *input, emo_error *error) {
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        g_autofree char *path = folder_file(place, TABLES[i].name);
        if (file_same(path, input))
            return FAIL(error, EMO_BAD_INPUT, "%s would be overwritten: choose another -o", input);
    }
    return EMO_OK;
}

static emo_status save(const folder *place, const corpus *data, const topic_set *set,
                       const json_t *result, emo_error *error) {
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        g_autoptr(GString) sheet = g_string_new(NULL);
        g_autofree char *path = folder_file(place, TABLES[i].name);
        TABLES[i].fill(data, set, sheet);
        TRY(file_write(path, FILE_DURABLE, sheet->str, sheet->len, error));
    }
    g_autofree char *path = folder_file(place, RESULT_FILE);
    return json_file_save(path, FILE_DURABLE, result, error);
}

static json_t *clustering_json(const topic_set *set) {
    if (!set->discovered)
        return json_null();
    const discovery *found = &set->clustering;
    return json_pack("{si si sI}", "min_topic_size", found->rule.min_size, "min_samples",
                     found->min_samples, "split_above", (json_int_t)found->rule.split_above);
}

static json_t *result_json(const topic_request *request, const topic_set *set, size_t cut) {
    const corpus *data = request->data;
    json_t *result =
        json_pack("{si ss sI sI sI sI si so}", "format", FORMAT, "version", EMO_VERSION, "rows",
                  (json_int_t)data->rows, "distinct_texts", (json_int_t)data->text_count, "dropped",
                  (json_int_t)data->dropped_count, "truncated", (json_int_t)cut, "seed",
                  request->options->seed, "encoder", embedder_json(request->embedder));
    json_object_update_new(result,
                           json_pack("{ss so sI sf so}", "topic_source",
                                     set->discovered ? "discovered" : "given", "clustering",
                                     clustering_json(set), "outliers", (json_int_t)set->outliers,
                                     "outlier_share", percent(set->outliers, data->rows), "topics",
                                     topic_set_json(set)));
    return result;
}

static void list_topics(const topic_set *set, GString *summary) {
    bool any_feelings = false;
    g_string_append(summary, "\ntopic    rows  words\n");
    for (size_t id = 0; id < MIN(set->count, LISTED_TOPICS); id++) {
        const topic *own = &set->topics[id];
        any_feelings |= own->names_feelings;
        g_string_append_printf(summary, "%5zu %7zu%c ", id, own->size,
                               own->names_feelings ? '*' : ' ');
        if (!set->discovered) {
            g_autofree char *name = g_strdelimit(g_strdup(own->name), "\r\n", ' ');
            g_string_append_printf(summary, "%s: ", name);
        }
        for (size_t i = 0; i < MIN(own->word_count, 6); i++)
            g_string_append_printf(summary, "%s%s", i ? ", " : "", own->words[i]);
        g_string_append_c(summary, '\n');
    }
    if (set->count > LISTED_TOPICS)
        g_string_append_printf(summary, "and %zu more, in topics.csv\n",
                               set->count - LISTED_TOPICS);
    if (any_feelings)
        g_string_append(summary, "* The top words name a feeling rather than a subject.\n");
}

static void summarise(const topic_request *request, const topic_set *set, GString *summary) {
    const size_t rows = request->data->rows;
    g_string_append_printf(summary, "%zu topic%s in %zu rows; %zu rows (%.0f%%) are outliers.\n",
                           set->count, set->count == 1 ? "" : "s", rows, set->outliers,
                           percent(set->outliers, rows));
    if (set->count)
        list_topics(set, summary);
    if (set->discovered && !set->count)
        g_string_append(summary, "The texts form no clusters. Try a smaller --min-topic-size, more "
                                 "texts, or your own topics with --topic COL.\n");
    else if (set->discovered && 2 * set->outliers > rows)
        g_string_append(summary, "--assign-outliers gives each outlier its nearest topic.\n");
    g_string_append_printf(summary, "\nWrote assignments.csv, topics.csv, map.csv and %s to %s\n",
                           RESULT_FILE, request->options->output);
}

emo_status study_topics(const settings *options, const progress *listener, study_output *output,
                        emo_error *error) {
    AUTO(corpus) data = NULL;
    AUTO(folder) place = NULL;
    AUTO(embedder) encoder = NULL;
    AUTO_FREE float *vectors = NULL;
    AUTO(topic_set) set = NULL;
    TRY(topics_check_options(options, error));
    TRY(corpus_read(options->data, &options->reading, CORPUS_TEXTS, listener, &data, error));
    if (!data->topics.ids && data->text_count < FEWEST_TEXTS)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: finding topics takes at least %d different texts, and works best from a "
                    "few hundred; it has %zu. Add texts, or name your own topics with --topic COL",
                    options->data, FEWEST_TEXTS, data->text_count);
    TRY(folder_claim(options->output, "topics", &place, error));
    TRY(check_input_is_spared(place, options->data, error));

    size_t cut = 0;
    const embed_request texts = {
        .texts = data->texts, .count = data->text_count, .stage = "Embedding texts"};
    TRY(embedder_open(options->encoder, options, listener, &encoder, error));
    TRY(embedder_run(encoder, texts, listener, &vectors, &cut, error));
    const topic_request request = {
        .options = options,
        .data = data,
        .embedder = encoder,
        .embeddings = {data->text_count, embedder_about(encoder)->width, vectors},
        .map = true};
    TRY(topics_of_corpus(&request, listener, &set, error));

    json_object_update_new(output->result, result_json(&request, set, cut));
    TRY(save(place, data, set, output->result, error));
    summarise(&request, set, output->summary);
    return EMO_OK;
}
