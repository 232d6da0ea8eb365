/* What a language model may answer, and what is made of it. */
#include "study/audit/given/answer_reader.h"
#include "support/check.h"
#include "support/workspace.h"

typedef struct example {
    const char *written;
    answer_state state;
    float values[3]; /* in the order of the labels, if it is usable */
} example;

static void check(const char *file, settings options, const example *examples, size_t count) {
    AUTO(corpus) data = NULL;
    AUTO(answer_reader) reader = NULL;
    options.reading.text = "text";
    assert_ok(corpus_read(workspace_write("data.csv", file), &options.reading, CORPUS_LABELS, NULL,
                          &data, &error));
    assert_ok(answer_reader_new(data, &options, &reader, &error));
    for (const example *own = examples; own < examples + count; own++) {
        float values[3] = {0};
        const answer_state state = answer_read_text(reader, own->written, values);
        if (state != own->state)
            fail_msg("%s is in state %d, not %d", own->written, state, own->state);
        if (answer_is_usable(state))
            assert_memory_equal(values, own->values, sizeof values);
    }
}

static void one_label_is_tidied_but_never_guessed(void **state) {
    (void)state;
    static const example examples[] = {
        {"joy", ANSWER_EXACT, {0, 1, 0}},
        {"JOY.", ANSWER_TIDIED, {0, 1, 0}},
        {"“Joy”!", ANSWER_TIDIED, {0, 1, 0}},
        {"**Emotion**: `fear`", ANSWER_TIDIED, {1, 0, 0}},
        {"['shame']", ANSWER_EXACT, {0, 0, 1}},
        {"{\"emotion\": \"Fear\"}", ANSWER_TIDIED, {1, 0, 0}},
        {"guilt", ANSWER_TIDIED, {0, 0, 1}},
        {"POSITIVE", ANSWER_TIDIED, {0, 1, 0}},
        {"{\"labels\": [], \"scores\": {\"joy\": 0.2, \"fear\": 0.3}}", ANSWER_EXACT, {1, 0, 0}},
        {"", ANSWER_EMPTY, {0}},
        {"\"\"", ANSWER_EMPTY, {0}},
        {"NaN", ANSWER_EMPTY, {0}},
        {"{\"label\": null}", ANSWER_EMPTY, {0}},
        {"joy, fear", ANSWER_SEVERAL, {0}},
        {"not joy", ANSWER_UNKNOWN, {0}},
        {"Not: joy", ANSWER_UNKNOWN, {0}},
        {"joy, I think", ANSWER_UNKNOWN, {0}},
        {"joy?", ANSWER_UNKNOWN, {0}},
        {"joyful", ANSWER_UNKNOWN, {0}},
        {"1", ANSWER_UNKNOWN, {0}},
        {"LABEL_1", ANSWER_UNKNOWN, {0}},
    };
    check("text,label\na,joy\nb,fear\nc,guilt\n",
          (settings){.reading.scheme = "unified", .rename_answers = "positive=joy"}, examples,
          G_N_ELEMENTS(examples));
}

static void numbered_classes_keep_their_signs(void **state) {
    (void)state;
    static const example examples[] = {{"-1", ANSWER_EXACT, {1, 0, 0}},
                                       {"1.0", ANSWER_TIDIED, {0, 0, 1}},
                                       {"LABEL_0", ANSWER_TIDIED, {0, 1, 0}},
                                       {"0.7", ANSWER_UNKNOWN, {0}},
                                       {".1", ANSWER_UNKNOWN, {0}}};
    check("text,label\na,-1\nb,0\nc,1\n", (settings){.reading.label_type = "single"}, examples,
          G_N_ELEMENTS(examples));
}

static void a_list_is_used_whole_or_not_at_all(void **state) {
    (void)state;
    static const example examples[] = {
        {"joy; shame", ANSWER_EXACT, {1, 0, 1}},
        {"Labels: \"Joy\", \"Fear\".", ANSWER_TIDIED, {1, 1, 0}},
        {"[]", ANSWER_EXACT, {0}},
        {"None.", ANSWER_TIDIED, {0}},
        {"", ANSWER_NO_LABEL, {0}},
        {"joy, awe", ANSWER_TIDIED, {1, 0, 0}},
        {"{\"labels\": [\"fear\", \"love\"], \"scores\": {\"fear\": 1}}", ANSWER_EXACT, {0, 1, 0}},
        {"The emotions are joy, fear", ANSWER_UNKNOWN, {0}},
    };
    check("text,joy,fear,shame\na,1,0,0\nb,0,1,1\n",
          (settings){.reading.label = "joy,fear,shame", .rename_answers = "awe="}, examples,
          G_N_ELEMENTS(examples));
}

static void ratings_must_be_near_their_scale(void **state) {
    (void)state;
    static const example examples[] = {
        {"2.5, 40", ANSWER_EXACT, {2.5F, 40}},
        {"[5.5, 10]", ANSWER_EXACT, {5.5F, 10}},
        {"{\"A\": 20, \"v\": 3}", ANSWER_EXACT, {3, 20}},
        {"40, 2.5", ANSWER_OFF_SCALE, {0}},
        {"3", ANSWER_UNKNOWN, {0}},
        {"{\"v\": 3}", ANSWER_UNKNOWN, {0}},
        {"high, low", ANSWER_UNKNOWN, {0}},
    };
    check("text,v,a\na,1,10\nb,5,50\n", (settings){.reading.label = "v,a"}, examples,
          G_N_ELEMENTS(examples));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_label_is_tidied_but_never_guessed),
        cmocka_unit_test(numbered_classes_keep_their_signs),
        cmocka_unit_test(a_list_is_used_whole_or_not_at_all),
        cmocka_unit_test(ratings_must_be_near_their_scale),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
