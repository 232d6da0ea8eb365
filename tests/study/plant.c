#include "study/plant.h"

#include <string.h>

#include "base/random.h"
#include "support/workspace.h"

enum { LABELS = 4, TOPICS = 4, WIDTH = 32 };

typedef struct planted_row {
    int topic;
    int labels[LABELS];
    float embedding[WIDTH];
} planted_row;

static planted_row make_row(const plant *design, size_t index) {
    rng random = rng_derive(1 + (uint64_t)design->draw, "row", index);
    planted_row row = {0};
    const int lead = (int)rng_below(&random, LABELS);
    row.topic = rng_uniform(&random) < design->dose ? lead : (int)rng_below(&random, TOPICS);
    for (int i = 0; i < WIDTH; i++)
        row.embedding[i] = (float)rng_normal(&random);
    const int signs = TOPICS + (design->own_signs ? row.topic * LABELS : 0);
    const int top = design->task == TASK_RATING ? 4 : 1;
    for (int label = 0; label < LABELS; label++) {
        const int other = design->task == TASK_SINGLE  ? 0
                          : design->task == TASK_MULTI ? rng_uniform(&random) < 0.15
                                                       : (int)rng_below(&random, 3);
        row.labels[label] = label == lead ? top : other;
        row.embedding[signs + label] += (float)(design->label_signal * row.labels[label] / top);
    }
    row.embedding[row.topic] += (float)design->topic_signal;
    return row;
}

/* Each text is its row's index. */
static void write_corpus(const plant *design) {
    g_autoptr(GString) file = g_string_new("text,topic,label,a,b,c,d\n");
    for (size_t i = 0; i < design->rows + design->copies; i++) {
        const size_t index = i >= design->rows ? 0 : design->reversed ? design->rows - 1 - i : i;
        const planted_row row = make_row(design, index);
        const int *y = row.labels;
        g_string_append_printf(file, "%zu,t%d,class%d,%d,%d,%d,%d\n", index, row.topic,
                               y[1] + 2 * y[2] + 3 * y[3], y[0], y[1], y[2], y[3]);
    }
    workspace_write("planted.csv", file->str);
}

settings settings_for(const plant *design) {
    return (settings){.seed = 1 + design->draw,
                      .reading = {.text = "text",
                                  .label = design->task == TASK_SINGLE ? "label" : "a,b,c,d",
                                  .topic = design->discovered ? NULL : "topic"},
                      .encoder = SOURCE_DIR "/tests/data/tiny-encoder",
                      .no_cache = true,
                      .methods = design->methods,
                      .controls = 1,
                      .sample = design->sample,
                      .held_out = 40,
                      .strength = 1,
                      .margin = 2,
                      .epochs =
                          design->rows < 1000 ? 10 : 0, /* no more for few rows, to be quick */
                      .validation_share = 0.1,
                      .lambda = 0.1};
}

/* 0 or 1 for a label; a rating to within 1/500 of its range. */
static float details_answer(const audit_details *details, int method, int which_model, size_t row,
                            int label) {
    const float step = details->answers[details_index(details, method, which_model, row) + label];
    return details->lowest[label] +
           (details->highest[label] - details->lowest[label]) * (step / ANSWER_STEPS);
}

/* The details repeat the result: the seen answers give the plain score, and the rest the matrix. */
static void check_details(const json_t *result, const audit_details *details) {
    const json_t *baseline = json_object_get(json_object_get(result, "methods"), "baseline");
    const bool sampled = json_is_object(json_object_get(result, "sample"));
    double seen = 0, unseen = 0, in_first_topic = 0;
    for (size_t i = 0; i < details->row_count; i++) {
        const audit_row *row = &details->rows[i];
        assert_true(sampled ? row->number > i : row->number == i + 1);
        in_first_topic += row->unseen_model == 0;
        for (int label = 0; label < details->labels; label++) {
            seen += row->truth[label] * details_answer(details, 0, MODEL_SEEN, i, label);
            if (row->unseen_model == 0)
                unseen += row->truth[label] * details_answer(details, 0, 0, i, label);
        }
    }
    assert_near(100 * seen / (double)details->row_count,
                json_number_value(json_object_get(baseline, "plain")), 1e-4);
    const json_t *first = json_array_get(json_object_get(baseline, "matrix"), 0);
    if (first)
        assert_near(100 * unseen / in_first_topic, json_number_value(json_array_get(first, 0)),
                    1e-4);
}

emo_status try_audit(const plant *design, const settings *options, const char *output,
                     const progress *listener, json_t *result, emo_error *error) {
    AUTO(corpus) data = NULL;
    AUTO(classifier) head = NULL;
    AUTO(folder) place = NULL;
    AUTO(audit_details) details = NULL;
    AUTO_FREE float *vectors = NULL;
    write_corpus(design);
    TRY(corpus_read("planted.csv", &options->reading, CORPUS_LABELS, NULL, &data, error));
    TRY(classifier_open(options, CLASSIFIER_FROZEN, NULL, NULL, &head, error));
    if (output)
        TRY(folder_claim(output, "audit", &place, error));
    TRY_ALLOC(vectors, data->text_count * WIDTH, error);
    for (size_t text = 0; text < data->text_count; text++) {
        const planted_row row = make_row(design, strtoul(data->texts[text], NULL, 10));
        memcpy(vectors + text * WIDTH, row.embedding, sizeof row.embedding);
    }
    const audit_request request = {
        {options, data, head->embedder, .embeddings = {data->text_count, WIDTH, vectors}},
        .model = head,
        .place = place};
    TRY(audit_embedded(&request, listener, result, &details, error));
    if (design->task == TASK_SINGLE && !design->copies)
        check_details(result, details);
    return EMO_OK;
}

json_t *audit(plant design) {
    const settings options = settings_for(&design);
    json_t *result = json_object();
    assert_ok(try_audit(&design, &options, NULL, NULL, result, &error));
    return result;
}
