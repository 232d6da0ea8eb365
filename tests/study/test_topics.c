#include <string.h>

#include "base/random.h"
#include "study/topics/topics.h"
#include "support/check.h"
#include "support/workspace.h"

enum { SUBJECTS = 8, WORDS = 5, ROWS = 320 };

static const char *const VOCABULARY[SUBJECTS][WORDS] = {
    {"exam", "grade", "teacher", "school", "lesson"},
    {"funeral", "death", "grandmother", "hospital", "illness"},
    {"car", "crash", "road", "traffic", "driver"},
    {"dog", "cat", "pet", "animal", "bird"},
    {"dinner", "cake", "bread", "kitchen", "restaurant"},
    {"boss", "salary", "office", "job", "colleague"},
    {"football", "goal", "match", "team", "coach"},
    {"afraid", "angry", "ashamed", "scared", "sad"},
};

typedef struct scene {
    settings options;
    json_t *result;
    GString *summary;
} scene;

static int set_up(void **state) {
    scene *self = *state = g_new0(scene, 1);
    self->options = (settings){.data = "data.csv",
                               .output = "out",
                               .reading = {.text = "text"},
                               .encoder = SOURCE_DIR "/tests/data/tiny-encoder",
                               .no_cache = true};
    self->result = json_object();
    self->summary = g_string_new(NULL);
    return 0;
}

static int tear_down(void **state) {
    scene *self = *state;
    json_decref(self->result);
    g_string_free(self->summary, true);
    g_free(self);
    return 0;
}

/* Text `index` is about subject index % SUBJECTS. Past ROWS, every text is a copy of text 2. */
static void add_row(GString *file, size_t index) {
    index = index < ROWS ? index : 2;
    rng draws = rng_derive(0, "text", index);
    g_string_append(file, "yesterday");
    for (int word = 0; word < 12; word++)
        g_string_append_printf(file, " %s", VOCABULARY[index % SUBJECTS][rng_below(&draws, WORDS)]);
    g_string_append_printf(file, ",=%s\n", VOCABULARY[index % SUBJECTS][0]);
}

static void write_rows(const scene *self, size_t rows, bool reversed) {
    g_autoptr(GString) file = g_string_new("text,subject\n");
    for (size_t row = 0; row < rows; row++)
        add_row(file, reversed ? rows - 1 - row : row);
    workspace_write(self->options.data, file->str);
}

static emo_status run(scene *self, emo_error *error) {
    json_object_clear(self->result);
    g_string_truncate(self->summary, 0);
    study_output output = {.result = self->result, .summary = self->summary};
    return study_topics(&self->options, NULL, &output, error);
}

static char *output_file(const scene *self, const char *name) {
    g_autofree char *path = g_build_filename(self->options.output, name, NULL);
    char *contents = NULL;
    assert_true(g_file_get_contents(path, &contents, NULL, NULL));
    return contents;
}

static int32_t *read_assignments(const scene *self, size_t rows) {
    g_autofree char *contents = output_file(self, "assignments.csv");
    g_auto(GStrv) lines = g_strsplit(contents, "\n", -1);
    assert_int_equal(g_strv_length(lines), rows + 2);
    assert_string_equal(g_strchomp(lines[0]), "row,topic");
    int32_t *topics = array_new(rows, sizeof *topics);
    for (size_t row = 0; row < rows; row++) {
        char *comma = NULL;
        assert_int_equal(strtol(lines[row + 1], &comma, 10), row + 1);
        topics[row] = (int32_t)strtol(comma + 1, NULL, 10);
    }
    return topics;
}

static json_t *topic_field(const scene *self, int32_t id, const char *name) {
    return json_object_get(json_array_get(json_object_get(self->result, "topics"), id), name);
}

static void assert_words_are_of(const scene *self, int32_t id, int subject) {
    const json_t *words = topic_field(self, id, "words");
    assert_int_equal(json_array_size(words), WORDS);
    for (size_t i = 0; i < WORDS; i++) {
        bool known = false;
        for (int word = 0; word < WORDS; word++)
            known |=
                !strcmp(json_string_value(json_array_get(words, i)), VOCABULARY[subject][word]);
        assert_true(known);
    }
}

static void subjects_become_topics_and_a_feeling_is_flagged(void **state) {
    scene *self = *state;
    write_rows(self, ROWS, false);
    assert_ok(run(self, &error));
    AUTO_FREE int32_t *topics = read_assignments(self, ROWS);
    assert_int_equal(json_array_size(json_object_get(self->result, "topics")), SUBJECTS);
    for (size_t row = 0; row < ROWS; row++)
        assert_int_equal(topics[row], topics[row % SUBJECTS]);
    for (int subject = 0; subject < SUBJECTS; subject++) {
        assert_words_are_of(self, topics[subject], subject);
        assert_int_equal(json_is_true(topic_field(self, topics[subject], "emotion_words")),
                         subject == SUBJECTS - 1);
    }
    assert_non_null(strstr(self->summary->str, "8 topics in 320 rows"));
}

static void copies_and_the_order_of_rows_change_nothing(void **state) {
    scene *self = *state;
    enum { ALL = ROWS + 3000 };
    write_rows(self, ALL, false);
    assert_ok(run(self, &error));
    AUTO_FREE int32_t *forward = read_assignments(self, ALL);
    json_auto_t *first = json_deep_copy(self->result);
    assert_int_equal(json_integer_value(topic_field(self, 0, "size")), 3000 + ROWS / SUBJECTS);
    assert_words_are_of(self, 0, 2);

    write_rows(self, ALL, true);
    assert_ok(run(self, &error));
    AUTO_FREE int32_t *backward = read_assignments(self, ALL);
    assert_true(json_equal(first, self->result));
    for (size_t row = 0; row < ALL; row++)
        assert_int_equal(forward[row], backward[ALL - 1 - row]);
}

/* The encoder reads only the start of these texts. */
static void texts_with_one_embedding_share_a_topic(void **state) {
    scene *self = *state;
    enum { TWINS = 200 };
    g_autoptr(GString) file = g_string_new("text,subject\n");
    for (size_t row = 0; row < ROWS; row++)
        add_row(file, row);
    for (int twin = 0; twin < TWINS; twin++) {
        for (int word = 0; word < 16; word++)
            g_string_append(file, "dog cat pet bird ");
        g_string_append_printf(file, "%d,dog\n", twin);
    }
    workspace_write(self->options.data, file->str);
    assert_ok(run(self, &error));
    AUTO_FREE int32_t *topics = read_assignments(self, ROWS + TWINS);
    assert_int_equal(json_integer_value(json_object_get(self->result, "truncated")), TWINS);
    for (size_t row = ROWS; row < ROWS + TWINS; row++)
        assert_int_equal(topics[row], topics[3]);
}

static void given_topics_get_words_and_stay_text(void **state) {
    scene *self = *state;
    self->options.reading.topic = "subject";
    write_rows(self, ROWS, false);
    assert_ok(run(self, &error));
    AUTO_FREE int32_t *topics = read_assignments(self, ROWS);
    assert_string_equal(json_string_value(topic_field(self, topics[3], "name")), "=dog");
    assert_words_are_of(self, topics[3], 3);
    assert_true(json_is_false(topic_field(self, topics[SUBJECTS - 1], "emotion_words")));
    g_autofree char *table = output_file(self, "topics.csv");
    assert_non_null(strstr(table, "'=dog"));

    write_rows(self, 1, false);
    assert_ok(run(self, &error));
    g_autofree char *map = output_file(self, "map.csv");
    assert_non_null(strstr(map, "1,0.50000,0.50000"));
}

static void a_job_that_cannot_be_done_says_what_is_needed(void **state) {
    scene *self = *state;
    self->options.output = "fresh";
    write_rows(self, 5, false);
    assert_fails(run(self, &error), EMO_BAD_INPUT, "at least 10 different texts");
    assert_false(g_file_test(self->options.output, G_FILE_TEST_EXISTS));

    write_rows(self, 30, false);
    self->options.min_topic_size = 20;
    assert_ok(run(self, &error));
    assert_int_equal(json_integer_value(json_object_get(self->result, "outliers")), 30);
    assert_non_null(strstr(self->summary->str, "no clusters"));

    self->options.reading.topic = "subject";
    assert_fails(run(self, &error), EMO_BAD_INPUT, "--min-topic-size");
}

/* The share of rows that are in the same topic as the next row of their subject. */
static double cohesion(const topic_request *request) {
    AUTO(topic_set) set = NULL;
    assert_ok(topics_of_corpus(request, NULL, &set, &error));
    double together = 0;
    for (size_t row = 0; row + SUBJECTS < ROWS; row++)
        together += set->row_topics[row] != OUTLIER &&
                    set->row_topics[row] == set->row_topics[row + SUBJECTS];
    return together / (ROWS - SUBJECTS);
}

static void erasing_the_labels_dissolves_topics_that_are_labels(void **state) {
    scene *self = *state;
    enum { WIDTH = 32 };
    AUTO(corpus) data = NULL;
    AUTO(embedder) encoder = NULL;
    write_rows(self, ROWS, false);
    self->options.reading.label = "subject";
    assert_ok(corpus_read(self->options.data, &self->options.reading, CORPUS_LABELS, NULL, &data,
                          &error));
    assert_ok(embedder_open(self->options.encoder, &self->options, NULL, &encoder, &error));
    float vectors[ROWS][WIDTH] = {0};
    rng draws = rng_derive(0, "noise", 0);
    for (size_t row = 0; row < ROWS; row++)
        for (int i = 0; i < WIDTH; i++)
            vectors[data->text_ids[row]][i] =
                (float)rng_normal(&draws) + (i == data->labels.classes[row] ? 10.0F : 0);
    topic_request request = {.options = &self->options,
                             .data = data,
                             .embedder = encoder,
                             .embeddings = {data->text_count, WIDTH, vectors[0]}};
    assert_true(cohesion(&request) > 0.95);
    request.erase_labels = true;
    assert_true(cohesion(&request) < 0.25);
}

static void the_input_is_never_overwritten(void **state) {
    scene *self = *state;
    write_rows(self, 30, false);
    assert_ok(run(self, &error));
    self->options.data = "out/topics.csv";
    write_rows(self, 30, false);
    assert_fails(run(self, &error), EMO_BAD_INPUT, "would be overwritten");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(subjects_become_topics_and_a_feeling_is_flagged),
        TEST(copies_and_the_order_of_rows_change_nothing),
        TEST(texts_with_one_embedding_share_a_topic),
        TEST(given_topics_get_words_and_stay_text),
        TEST(a_job_that_cannot_be_done_says_what_is_needed),
        TEST(the_input_is_never_overwritten),
        TEST(erasing_the_labels_dissolves_topics_that_are_labels),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
