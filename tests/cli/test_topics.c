/* Saving, editing and comparing topics as a user does, with the tiny encoder. */
#include "base/random.h"
#include "cli/command.h"

#define TINY "--encoder " SOURCE_DIR "/tests/data/tiny-encoder "
#define TOPICS "emotopic topics --text text --threads 1 "

enum { SUBJECTS = 4, WORDS = 5 };

static void write_texts(const char *path, int rows, size_t subjects, uint64_t seed) {
    static const char *const NOUNS[SUBJECTS][WORDS] = {
        {"teacher", "exam", "lesson", "school", "grade"},
        {"hospital", "funeral", "illness", "death", "grandmother"},
        {"road", "car", "driver", "crash", "traffic"},
        {"pet", "dog", "bird", "cat", "animal"}};
    rng random = rng_derive(seed, "texts", 0);
    g_autoptr(GString) file = g_string_new("text,subject,label\n");
    for (int row = 0; row < rows; row++) {
        for (int word = 0; word < 12; word++)
            g_string_append_printf(file, "the %s ",
                                   NOUNS[row % subjects][rng_below(&random, WORDS)]);
        g_string_append_printf(file, ",s%zu,%s\n", row % subjects, row % 7 < 3 ? "yes" : "no");
    }
    workspace_write(path, file->str);
}

static int set_up(void **state) {
    const int status = workspace_enter(state);
    write_texts("old.csv", 160, SUBJECTS, 1);
    write_texts("new.csv", 30, SUBJECTS - 1, 2);
    g_auto(printed) run =
        shell(0, TOPICS TINY "old.csv -o embedding --topics 4 && " TOPICS
                             "old.csv -o lda --topics 4 --topic-model lda && " TOPICS TINY
                             "old.csv -o thesis --topics 4 --topic-model lda --recipe thesis");
    return status;
}

static double number_in(const json_t *result, const char *part, const char *name) {
    const json_t *value = json_object_get(json_object_get(result, part), name);
    assert_true(json_is_number(value));
    return json_number_value(value);
}

static json_t *topic_part(const json_t *result, size_t id, const char *name) {
    return json_object_get(json_array_get(json_object_get(result, "topics"), id), name);
}

static void a_saved_model_repeats_itself_and_places_new_texts(void **state G_GNUC_UNUSED) {
    g_auto(printed) same = shell(0, "for m in embedding lda thesis; do " TOPICS
                                    "old.csv --topic-model $m/ -o again && "
                                    "cmp $m/assignments.csv again/assignments.csv && "
                                    "cmp $m/topics.csv again/topics.csv || exit 1; done");
    g_auto(printed) placed =
        shell(0, "for m in embedding lda; do " TOPICS "new.csv --topic-model $m/ -o placed && "
                 "head -4 $m/assignments.csv > a && head -4 placed/assignments.csv | cmp - a "
                 "|| exit 1; done");
    json_auto_t *result =
        shell_json(TOPICS "new.csv --topic-model ./embedding --gold subject -o placed --json");
    assert_near(number_in(result, "gold", "adjusted_rand"), 100, 1e-6);
}

static void lda_needs_no_encoder_and_ignores_the_order_of_rows(void **state G_GNUC_UNUSED) {
    json_auto_t *result = shell_json(
        "(head -1 old.csv; tail -n +2 old.csv | sort) > sorted.csv && emotopic topics sorted.csv "
        "--text text -o sorted --topics 4 --topic-model lda --threads 3 --gold subject --json "
        "--stability 3 && cmp lda/topic-model.json sorted/topic-model.json");
    assert_true(json_is_null(json_object_get(result, "encoder")));
    assert_near(number_in(result, "gold", "v_measure"), 100, 1e-6);
    assert_true(number_in(result, "stability", "adjusted_rand") > 60);
}

static void edits_rename_merge_and_drop_in_topics_and_audit(void **state G_GNUC_UNUSED) {
    json_auto_t *result =
        shell_json("cp -r embedding edited && sed -i 's/^0 = .*/0 = Both/; s/^2 = .*/2=both\\r/; "
                   "s/^1 = .*/1 = (drop)/' edited/topic-edits.txt && " TOPICS
                   "old.csv --topic-edits edited/topic-edits.txt -o edited --json");
    json_auto_t *audit = shell_json("emotopic audit old.csv --text text --label label " TINY
                                    "--methods baseline --controls 0 --epochs 1 --threads 1 "
                                    "--topic-edits edited/topic-edits.txt -o audited --json");
    const json_t *const both[] = {result, audit};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        assert_int_equal(json_array_size(json_object_get(both[i], "topics")), 2);
        assert_string_equal(json_string_value(topic_part(both[i], 0, "name")), "Both");
        assert_int_equal(json_integer_value(topic_part(both[i], 0, "size")), 80);
        assert_int_equal(json_array_size(topic_part(both[i], 0, "words")), 2 * WORDS);
        assert_int_equal(json_integer_value(json_object_get(both[i], "outliers")), 40);
    }
    g_auto(printed) kept = shell(2, TOPICS TINY "old.csv -o edited");
    assert_contains(kept.err, "has your edits");
    g_auto(printed) unused = shell(0, TOPICS "new.csv --topic-model edited -o placed");
    assert_contains(unused.err, "are not applied");
}

static void an_audit_takes_lda_topics_that_its_texts_lack(void **state G_GNUC_UNUSED) {
    json_auto_t *audit = shell_json("emotopic audit new.csv --text text --label label " TINY
                                    "--epochs 1 --threads 1 --topic-model ./lda -o lacking --json");
    assert_string_equal(json_string_value(json_object_get(audit, "topic_model")), "lda");
    assert_true(json_is_object(json_object_get(audit, "topic_check")));
    assert_contains(json_string_value(json_array_get(json_object_get(audit, "caveats"), 0)),
                    "cannot be erased from LDA");
}

static void own_embeddings_give_the_encoders_topics(void **state G_GNUC_UNUSED) {
    json_auto_t *result =
        shell_json("emotopic embed old.csv --text text -o old.npy " TINY ">/dev/null && " TOPICS
                   "old.csv --embeddings old.npy -o own --topics 4 --gold subject --json");
    assert_near(number_in(result, "gold", "adjusted_rand"), 100, 1e-6);
    g_auto(printed) rows = shell(2, TOPICS "new.csv --embeddings old.npy -o refused");
    assert_contains(rows.err, "has 160 rows, but new.csv has 30");
    g_auto(printed) lacking = shell(2, TOPICS "new.csv --topic-model own -o refused");
    assert_contains(lacking.err, "--embeddings FILE.npy");
}

static void topics_are_set_beside_another_model_and_another_corpus(void **state G_GNUC_UNUSED) {
    g_auto(printed) run = shell(0, TOPICS TINY "new.csv -o beside --topics 3 --compare --match lda "
                                               "> /dev/null && grep -c ,1$ beside/matches.csv; "
                                               "cat beside/overview.csv beside/comparison.csv");
    assert_true(g_str_has_prefix(run.out, "3\n"));
    assert_contains(run.out, "\nlda,4,40.00,0.00,");
    assert_contains(run.out, "topic,embedding_size,embedding_words,lda_size,lda_words");
}

#define EDITED(script)                                                                             \
    "sed '" script "' lda/topic-edits.txt > e.txt && " TOPICS                                      \
    "old.csv -o refused --topic-model ./lda --topic-edits e.txt"
#define CHANGED(script)                                                                            \
    "rm -rf m && cp -r lda m && " script " && " TOPICS "old.csv -o refused --topic-model m"

static void what_would_give_wrong_topics_is_refused(void **state G_GNUC_UNUSED) {
    static const char *const cases[][2] = {
        {TOPICS "old.csv -o refused --topic-model ./thesis --topic-edits lda/topic-edits.txt",
         "these edits are for other topics"},
        {TOPICS "old.csv -o refused --topic-edits absent.txt", "cannot read absent.txt"},
        {EDITED("/^fingerprint/d"), "must come first"},
        {EDITED("/^2 =/d"), "no line for topic 2"},
        {EDITED("s/^2 =/1 =/"), "topic 1 has a line already"},
        {EDITED("s/^2 =/4 =/"), "there is no topic \"4\""},
        {EDITED("s/^format = 1/format = 2/"), "line 7: the format is"},
        {EDITED("/^[0-9]/s/=.*/= (drop)/"), "drops every topic"},
        {CHANGED("cp thesis/*.safetensors m"), "has changed since it was saved"},
        {CHANGED("sed -i s/dog/cog/ m/topic-model.json"), "has changed since it was saved"},
        {CHANGED("sed -i '/format/s/1/2/' m/topic-model.json"), "from a newer emotopic"},
        {TOPICS "old.csv -o refused --topic-model LSA", "takes embedding, lda, or a folder"},
        {TOPICS "old.csv -o refused --topic-model ./lda --topics 3", "--topics does not apply"},
        {TOPICS "old.csv -o refused --match nowhere", "nowhere has no result.json"},
        {TOPICS "old.csv -o refused --gold truth", "--gold: there is no column"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(printed) refusal = shell(2, cases[i][0]);
        assert_contains(refusal.err, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_saved_model_repeats_itself_and_places_new_texts),
        cmocka_unit_test(lda_needs_no_encoder_and_ignores_the_order_of_rows),
        cmocka_unit_test(edits_rename_merge_and_drop_in_topics_and_audit),
        cmocka_unit_test(an_audit_takes_lda_topics_that_its_texts_lack),
        cmocka_unit_test(own_embeddings_give_the_encoders_topics),
        cmocka_unit_test(topics_are_set_beside_another_model_and_another_corpus),
        cmocka_unit_test(what_would_give_wrong_topics_is_refused),
    };
    return cmocka_run_group_tests(tests, set_up, workspace_leave);
}
