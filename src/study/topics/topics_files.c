/* The files of a `topics` folder. */
#include <math.h>

#include "store/json_value.h"
#include "store/sheet.h"
#include "store/staging.h"
#include "study/manifest.h"
#include "study/map_file.h"
#include "study/topics/topics_edits.h"
#include "study/topics/topics_output.h"
#include "text/plain.h"

typedef struct findings {
    const corpus *data;
    const topic_set *set;
    const json_t *result;
} findings;

static void sheet_header(GString *sheet, const char *names) {
    g_string_append(sheet, names);
    sheet_end_row(sheet);
}

static void tabulate_assignments(const findings *run, GString *sheet) {
    sheet_header(sheet, "row,topic");
    for (size_t row = 0; row < run->data->rows; row++) {
        sheet_integer(sheet, run->data->row_numbers[row]);
        sheet_integer(sheet, run->set->row_topics[row]);
        sheet_end_row(sheet);
    }
}

static void tabulate_map(const findings *run, GString *sheet) {
    for (size_t row = 0; run->set->map && row < run->data->rows; row++) {
        const float *place = run->set->map + 2 * (size_t)run->data->text_ids[row];
        map_file_add(sheet, (size_t)run->data->row_numbers[row], place[0], place[1],
                     run->set->row_topics[row]);
    }
}

/* Names may have spaces and commas, and words have neither. */
static void sheet_member(GString *sheet, const json_t *object, const char *name) {
    const json_t *value = json_object_get(object, name);
    g_autofree char *list = json_join(value, SIZE_MAX, g_str_equal(name, "names") ? "; " : " ");
    g_autofree char *text = format_plain(json_is_string(value) ? json_string_value(value) : list);
    if (json_is_real(value))
        sheet_real(sheet, json_real_value(value), 2);
    else if (json_is_integer(value) || json_is_boolean(value))
        sheet_integer(sheet, json_integer_value(value) + json_is_true(value));
    else
        sheet_text(sheet, text);
}

/* A row for each object, unless there is no array of them. */
static void tabulate_objects(const json_t *objects, const char *columns, GString *sheet) {
    g_auto(GStrv) names = g_strsplit(columns, ",", -1);
    if (json_is_array(objects))
        sheet_header(sheet, columns);
    for (size_t i = 0; i < json_array_size(objects); i++) {
        for (char **name = names; *name; name++)
            sheet_member(sheet, json_array_get(objects, i), *name);
        sheet_end_row(sheet);
    }
}

static void tabulate_topics(const findings *run, GString *sheet) {
    json_auto_t *topics = topic_set_json(run->set);
    for (size_t id = 0; id < run->set->count; id++) {
        const double share = 100.0 * (double)run->set->topics[id].size / (double)run->data->rows;
        json_object_update_new(json_array_get(topics, id),
                               json_pack("{sI sf}", "topic", (json_int_t)id, "share", share));
    }
    tabulate_objects(topics, "topic,name,size,share,emotion_words,words", sheet);
}

static void tabulate_overview(const findings *run, GString *sheet) {
    tabulate_objects(json_object_get(run->result, "overview"),
                     "corpus,topics,mean_size,size_deviation,names,rows,outliers", sheet);
}

static void tabulate_matches(const findings *run, GString *sheet) {
    tabulate_objects(
        json_object_get(run->result, "matches"),
        "topic,name,words,corpus,other_topic,other_name,other_words,similarity,matched", sheet);
}

static void tabulate_comparison(const findings *run, GString *sheet) {
    const json_t *other = json_object_get(json_object_get(run->result, "comparison"), "topics");
    const json_t *own = json_object_get(run->result, "topics");
    const json_t *const sides[] = {run->set->by_lda ? other : own, run->set->by_lda ? own : other};
    if (!other)
        return;
    sheet_header(sheet, "topic,embedding_size,embedding_words,lda_size,lda_words");
    for (size_t id = 0; id < MAX(json_array_size(own), json_array_size(other)); id++) {
        sheet_integer(sheet, (int64_t)id);
        for (size_t side = 0; side < COUNT_OF(sides); side++) {
            sheet_member(sheet, json_array_get(sides[side], id), "size");
            sheet_member(sheet, json_array_get(sides[side], id), "words");
        }
        sheet_end_row(sheet);
    }
}

/* A table that stays empty is not one of this run's. */
static const struct {
    const char *name;
    void (*fill)(const findings *, GString *);
} TABLES[] = {{"assignments.csv", tabulate_assignments}, {"topics.csv", tabulate_topics},
              {"overview.csv", tabulate_overview},       {MAP_FILE, tabulate_map},
              {"comparison.csv", tabulate_comparison},   {"matches.csv", tabulate_matches}};

static const char *const MODEL_FILES[] = {TOPIC_EDITS_FILE, TOPIC_MODEL_FILE, TOPIC_TENSORS_FILE};

static bool applies_own_model(const folder *place, const settings *options) {
    if (topics_method(options) != TOPICS_SAVED)
        return false;
    g_autofree char *source = topics_saved_folder(options);
    return file_same(source, folder_path(place));
}

emo_status topics_check_folder(const folder *place, const settings *options, emo_error *error) {
    /* One of our tables is a fair input for a later run, which must not then replace it. */
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        g_autofree char *path = folder_file(place, TABLES[i].name);
        if (file_same(path, options->data))
            return FAIL(error, EMO_BAD_INPUT, "%s would be overwritten: choose another -o",
                        options->data);
    }
    if (applies_own_model(place, options) || !topic_edits_were_made(folder_path(place)))
        return EMO_OK;
    g_autofree char *edits = folder_file(place, TOPIC_EDITS_FILE);
    return FAIL(error, EMO_BAD_INPUT,
                "%s has your edits, and new topics would replace those that they are for. Apply "
                "them with --topic-edits, choose another -o, or delete that file",
                edits);
}

static emo_status save_model(const staging *draft, const topic_inputs *inputs, const topic_set *set,
                             GString *written, emo_error *error) {
    const folder *place = staging_folder(draft);
    for (size_t i = 0; i < COUNT_OF(MODEL_FILES); i++)
        TRY(staging_retire(draft, MODEL_FILES[i], error));
    if (!set->discovered || inputs->saved || !set->count)
        return EMO_OK;
    TRY(topic_model_save(place, set, inputs->data, &inputs->embeddings, inputs->embedder, error));
    g_string_append(written, "the topic model, " TOPIC_EDITS_FILE ", ");
    return topic_edits_write(place, error);
}

emo_status topics_save(const folder *place, const topic_inputs *inputs, const topic_set *set,
                       const json_t *result, GString *written, emo_error *error) {
    const findings run = {inputs->data, set, result};
    TRY(topics_check_folder(place, inputs->options, error)); /* edits may have come meanwhile */
    AUTO(staging) draft = NULL;
    TRY(staging_begin(place, &draft, error));
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        g_autoptr(GString) sheet = g_string_new(NULL);
        g_autofree char *path = folder_file(staging_folder(draft), TABLES[i].name);
        TABLES[i].fill(&run, sheet);
        TRY(sheet->len ? file_write(path, FILE_DURABLE, sheet->str, sheet->len, error)
                       : staging_retire(draft, TABLES[i].name, error));
        if (sheet->len)
            g_string_append_printf(written, "%s, ", TABLES[i].name);
    }
    if (!applies_own_model(place, inputs->options))
        TRY(save_model(draft, inputs, set, written, error));
    g_string_append(written, RUN_RESULT_FILE ", " RUN_MANIFEST_FILE);
    TRY(manifest_save(inputs->options, staging_folder(draft), result, error));
    return staging_commit(draft, error);
}
