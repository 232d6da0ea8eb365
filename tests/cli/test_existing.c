/* Auditing a classifier that exists already, and failing a build on what is found. */
#include <math.h>

#include "base/random.h"
#include "cli/events.h"

#define AUDIT "emotopic audit -o out --text text --topic place" ENCODER " "
#define RELIANCE "methods.baseline.reliance."

enum { ROWS = 240 };

static const char *const LABELS[] = {"joy", "fear", "anger"};
static const char *const CUES[] = {"happy", "afraid", "angry"};
static const char *const PLACES[] = {"school", "hospital", "road"};

/* Label and place agree in half of the rows and by chance. `fair` is wrong in a fifth of the rows
 * of every place, and `leaning` names the place's label in two fifths. */
static void write_answers(const char *path, uint64_t seed) {
    rng draws = rng_derive(seed, "answers", 0);
    g_autoptr(GString) file = g_string_new("id,text,label,place,fair,leaning\n");
    int in_cell[3][3] = {0};
    for (int row = 0; row < ROWS; row++) {
        const size_t label = rng_below(&draws, 3);
        const size_t place = rng_uniform(&draws) < 0.5 ? label : rng_below(&draws, 3);
        const size_t fair = (label + (++in_cell[place][label] % 5 == 3)) % 3;
        const size_t leaning = rng_uniform(&draws) < 0.4 ? place : label;
        g_string_append_printf(file, "t%d,%s at the %s %d,%s,%s,%s,%s\n", row, CUES[label],
                               PLACES[place], 1000 * (int)seed + row, LABELS[label], PLACES[place],
                               LABELS[fair], LABELS[leaning]);
    }
    workspace_write(path, file->str);
}

static const char *text_at(const json_t *value, const char *path) {
    return json_string_value(member(value, path));
}

static void a_column_of_answers_gets_reliance_and_no_gap(void **state) {
    (void)state;
    write_answers("a.csv", 1);
    json_auto_t *leaning = shell_json(AUDIT "a.csv --label label --predictions leaning --json");
    assert_string_equal(text_at(leaning, RELIANCE "verdict"), "found");
    assert_string_equal(text_at(leaning, "association.verdict"), "found");
    assert_string_equal(text_at(leaning, "methods.baseline.excess_gap.reason"), "not_trained");
    assert_true(json_is_null(member(leaning, "methods.baseline.gap.value")));
    assert_true(json_is_null(member(leaning, "methods.baseline.cross_topic")));
    assert_int_equal(json_object_size(member(leaning, "methods")), 1);
    json_auto_t *right = shell_json("awk -F, '$3 == $6 {n++} END {print \"[\" n \"]\"}' a.csv");
    assert_near(number(leaning, "methods.baseline.plain"), 100 * number(right, "0") / ROWS, 1e-4);

    json_auto_t *fair = shell_json("cut -d, -f2-5 a.csv | " AUDIT "- --predictions fair --json");
    assert_string_equal(text_at(fair, "columns.label"), "label");
    assert_true(number(fair, RELIANCE "low") < 0 && number(fair, RELIANCE "high") > 0);
}

static void answers_with_embeddings_need_no_encoder(void **state) {
    (void)state;
    write_answers("a.csv", 1);
    json_auto_t *result =
        shell_json("emotopic embed a.csv --text text -o a.npy" ENCODER
                   " > /dev/null && emotopic audit a.csv -o out -q --json --threads 1 "
                   "--text text --label label --topic place --predictions leaning --embeddings "
                   "a.npy --encoder ./nowhere");
    assert_string_equal(text_at(result, RELIANCE "verdict"), "found");
}

static void every_kind_of_file_gives_the_columns_result(void **state) {
    (void)state;
    write_answers("a.csv", 1);
    json_auto_t *expected = shell_json(AUDIT "a.csv --label label --predictions leaning --json");
    static const char *const cases[][2] = {
        {"tail -n +2 a.csv | cut -d, -f6 | sed 's/^j/J/; s/.*/\"&.\"/' > p.txt", "position"},
        {"cut -d, -f6 a.csv | sed 1s/.*/gpt-4/ > p.csv", "position"},
        {"(echo id,gpt; tail -n +2 a.csv | cut -d, -f1,6 | sort -r) > p.csv", "id"},
        {"(echo text,label,pred; tail -n +2 a.csv | cut -d, -f2,3,6 | sort) > p.csv", "text"},
        {"awk -F, 'NR > 1 {printf \"{\\\"row\\\":%d,\\\"label\\\":\\\"%s\\\"}\\n\", NR - 1, $6}' "
         "a.csv | sort -r > p.jsonl",
         "row"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script =
            g_strconcat("rm -f p.*; ", cases[i][0],
                        " && " AUDIT "a.csv --label label --json --predictions p.*", NULL);
        json_auto_t *result = shell_json(script);
        assert_string_equal(text_at(result, "predictions.matched_by"), cases[i][1]);
        assert_true(json_equal(member(result, "methods"), member(expected, "methods")));
    }
}

static void unusable_answers_are_counted_and_listed(void **state) {
    (void)state;
    write_answers("a.csv", 1);
    json_auto_t *result =
        shell_json("tail -n +2 a.csv | cut -d, -f6 | sed '1s/.*//; 2s/.*/not joy/; 3,4s/.*/bliss/; "
                   "5s/.*/joy, fear/; 6s/.*/**Label:** ANGER!/; 7s/.*/rage/' > p.txt && " AUDIT
                   "a.csv --label label --predictions p.txt --rename-answers rage=anger --json");
    assert_int_equal(number(result, "predictions.unusable"), 5);
    assert_int_equal(number(result, "predictions.tidied"), 2);
    assert_int_equal(number(result, "plan.tested_rows"), ROWS - 5);
    assert_string_equal(text_at(result, "predictions.unusable_answers.0.answer"), "bliss");
    assert_int_equal(number(result, "predictions.unusable_answers.0.rows.1"), 4);
    assert_string_equal(text_at(result, "predictions.unusable_answers.1.reason"), "empty");
    assert_string_equal(text_at(result, "predictions.unusable_answers.2.reason"), "several_labels");
    assert_contains(text_at(result, "caveats.0"), "5 of the 240 rows have no answer");
}

static void label_sets_and_ratings_take_a_column_each(void **state) {
    (void)state;
    write_answers("a.csv", 1);
    g_auto(printed) made = shell(
        0, "awk -F, -v OFS=, 'NR == 1 {print "
           "\"text,place,joy,fear,pred_fear,pred_joy,list,v,w,a,b\"; next} "
           "{j = $6 == \"joy\"; f = $6 == \"fear\"; print $2, $4, $3 == \"joy\", $3 == \"fear\", "
           "0.1 + 0.8 * f, j, j || f ? $6 : \"\", 1 + 4 * ($3 == \"joy\"), 10 + 20 * ($3 == "
           "\"fear\"), "
           "1 + 4 * j, 10 + 20 * f}' a.csv > b.csv");
    json_auto_t *columns =
        shell_json(AUDIT "b.csv --label joy,fear --predictions pred_fear,pred_joy --json");
    json_auto_t *list = shell_json(AUDIT "b.csv --label joy,fear --predictions list --json");
    json_auto_t *ratings = shell_json(AUDIT "b.csv --label v,w --predictions a,b --json");
    assert_string_equal(text_at(columns, RELIANCE "verdict"), "found");
    assert_true(json_equal(member(columns, "methods"), member(list, "methods")));
    assert_true(number(list, "predictions.empty_as_no_label") > 0);
    assert_near(number(ratings, RELIANCE "value"), number(columns, RELIANCE "value"), 1e-3);
}

static void a_model_is_audited_as_its_predictions_are(void **state) {
    (void)state;
    write_answers("a.csv", 1);
    write_answers("new.csv", 2);
    g_auto(printed) trained = shell(
        0, "emotopic train a.csv -o m --text text --label label --classifier linear -q --threads 1 "
           "&& ! grep -q school m/seen-texts.bin && emotopic predict m new.csv -q > p.jsonl");
    json_auto_t *direct = shell_json(AUDIT "new.csv --label label --model m --json");
    json_auto_t *filed = shell_json(AUDIT "new.csv --label label --predictions p.jsonl --json");
    assert_true(json_equal(member(direct, "methods"), member(filed, "methods")));
    assert_int_equal(number(direct, "predictions.trained_on"), 0);

    json_auto_t *seen =
        shell_json("(cat new.csv; tail -n 100 a.csv | sed 's/at the/AT  THE/') > both.csv && " AUDIT
                   "both.csv --label label --model m --json");
    assert_in_range(number(seen, "predictions.trained_on"), 100, 102);
    assert_contains(text_at(seen, "caveats.0"), "The model was trained on 10");
    assert_string_equal(text_at(seen, RELIANCE "reason"), "trained_on_rows");
    g_auto(printed) unseeing =
        shell(3, AUDIT "both.csv --label label --model m --fail-on reliance");
    assert_contains(unseeing.out, "could not be checked");
    assert_refused(2, AUDIT "a.csv --label place --model m", "--rename-answers");
}

static void a_gate_trips_after_all_is_written(void **state) {
    (void)state;
    write_answers("a.csv", 1);
#define GATED AUDIT "a.csv --label label --predictions "
    g_auto(printed) passed =
        shell(0, GATED "fair --fail-on reliance && cp out/result.json fair.json");
    assert_contains(passed.out, "The gate did not trip.");
    g_auto(printed) tripped =
        shell(3, "rm -r out; " GATED "leaning --fail-on association,gap,reliance");
    assert_contains(tripped.out, "The gate TRIPPED.");
    json_auto_t *result = shell_json(
        "test -s out/report.html && cp out/result.json leaning.json && cat leaning.json");
    assert_int_equal(json_array_size(member(result, "gate.tripped")), 2);
    assert_string_equal(text_at(result, "gate.tripped.1"), "reliance");

    g_auto(printed) same = shell(0, GATED "leaning --against leaning.json");
    g_auto(printed) worse = shell(3, GATED "leaning --against fair.json --json");
    json_auto_t *change = json_loads(worse.out, 0, NULL);
    assert_int_equal(json_array_size(member(change, "gate.tripped")), 1);
    assert_true(number(change, "gate.checks.reliance.change.low") > 0);
    assert_refused(2, GATED "leaning --against out", "would be overwritten");
    assert_refused(2,
                   "sed s/,road,/,street,/ a.csv | " AUDIT
                   "- --label label --predictions fair --against fair.json",
                   "other topics");
}

static void a_gate_that_cannot_see_does_not_pass(void **state) {
    (void)state;
    write_answers("a.csv", 1);
#define PIPED " | " AUDIT "- --label label --predictions fair --fail-on "
    g_auto(printed) one_topic =
        shell(3, "sed -E 's/,(road|school),/,hospital,/' a.csv" PIPED "association");
    assert_contains(one_topic.out, "Fewer than two topics");

    /* Most labels are joy, so answers that follow the place alone lose to the constant one. */
    g_auto(printed) by_topic = shell(
        3, "awk -F, -v OFS=, 'NR > 1 {if (NR % 2) $3 = \"joy\"; $5 = $4 == \"school\" ? \"joy\" : "
           "$4 == \"road\" ? \"anger\" : \"fear\"} 1' a.csv" PIPED "reliance --json");
    json_auto_t *result = json_loads(by_topic.out, 0, NULL);
    assert_string_equal(text_at(result, RELIANCE "verdict"), "invalid");
    assert_true(json_is_false(member(result, "gate.checks.reliance.checked")));

    g_auto(printed) constant =
        shell(0, "awk -F, -v OFS=, 'NR > 1 {$5 = \"joy\"} 1' a.csv" PIPED "gap,reliance");
    assert_contains(constant.out, "Reliance: invalid");
    assert_refused(2, GATED "fair --fail-on ''", "--fail-on");
}

static void saved_topics_can_be_compared_and_fresh_ones_cannot(void **state) {
    (void)state;
    write_answers("a.csv", 1);
    workspace_write("calm.txt", "calm");
#define UNGIVEN                                                                                    \
    "emotopic audit a.csv --emotion-words calm.txt --text text --label label --predictions "       \
    "fair" ENCODER
    g_auto(printed) made =
        shell(0, "emotopic topics a.csv --text text -o saved --topic-model lda --topics 3 -q "
                 "--threads 1 && " UNGIVEN " --topic-model saved -o first && " UNGIVEN
                 " --topic-model saved -o second --against first --fail-on association");
    assert_refused(2, UNGIVEN " -o second --against first", "found afresh");
    assert_refused(2, UNGIVEN " -o second --topic place --against first", "other topics");
}

static void what_would_be_misread_is_refused(void **state) {
    (void)state;
    write_answers("a.csv", 1);
    static const char *const cases[][2] = {
        {GATED "nowhere", "names no file: there is no column \"nowhere\""},
        {GATED "place", "only 0 of its 240 rows"},
        {GATED "fair,leaning", "cannot match 2 columns"},
        {GATED "fair --model m", "not both"},
        {GATED "fair --classifier linear", "trains nothing"},
        {GATED "fair --fail-on gap", "could never trip"},
        {GATED "fair --fail-on relience", "did you mean \"reliance\""},
        {GATED "fair --rename-answers glad=joyy", "no label \"joyy\""},
        {"echo {} > r.json; " GATED "fair --against r.json", "not the result.json of an audit"},
        {"tail -n +3 a.csv | cut -d, -f5 > q.txt; " GATED "q.txt", "it has 239 answers"},
        {"printf 'row,pred\\n0,joy\\n' > q.csv; " GATED "q.csv", "run from 1 to 240"},
        {"printf 'row,pred\\n2,joy\\n2,joy\\n' > q.csv; " GATED "q.csv", "row 2 twice"},
        {"cut -d, -f1,5,6 a.csv | sed 1s/.*/id,one,two/ > q.csv; " GATED "q.csv", "pass --answer"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(2, cases[i][0], cases[i][1]);
    json_auto_t *named = shell_json(GATED "q.csv --answer two --json");
    assert_string_equal(text_at(named, RELIANCE "verdict"), "found");
}

static void the_result_says_what_to_repair(void **state) {
    (void)state;
    write_answers("a.csv", 1);
    json_auto_t *result =
        shell_json("printf 'x,No answer,joy,,joy,joy\\ny,no  answer,fear,,joy,joy\\nz,no "
                   "answer,fear,,joy,joy\\n' >> a.csv && " GATED "fair --json");
    assert_int_equal(number(result, "conflicts.texts"), 1);
    assert_int_equal(number(result, "conflicts.rows"), 3);
    assert_string_equal(text_at(result, "labels.0.words.0.word"), "angry");
    assert_near(number(result, "labels.0.words.0.pmi"),
                log2((ROWS + 3) / number(result, "labels.0.count")), 1e-4);
    assert_true(json_is_true(member(result, "labels.0.words.0.emotion_word")));
    assert_string_equal(text_at(result, "labels.0.words.1.word"), "road");
    assert_int_equal(number(result, "labels.0.words.1.topic"), 1);

    /* Once the rows are collected, nothing is left to find. */
    g_autoptr(GString) script = g_string_new("(cat a.csv");
    const json_t *cells = member(result, "collect");
    assert_int_equal(json_array_size(cells), 6);
    for (size_t i = 0; i < json_array_size(cells); i++) {
        const json_t *cell = json_array_get(cells, i);
        const json_t *topic =
            json_array_get(member(result, "topics"), (size_t)number(cell, "topic"));
        g_string_append_printf(script, "; seq -f 'n,new text %zu %%g,%s,%s,joy,joy' %.0f", i,
                               text_at(cell, "label"), text_at(topic, "name"),
                               number(cell, "collect"));
    }
    json_auto_t *after = shell_json(
        g_string_append(script, ") | " AUDIT "- --label label --predictions fair --json")->str);
    assert_string_equal(text_at(after, "association.verdict"), "negligible");
    assert_int_equal(json_array_size(member(after, "collect")), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_column_of_answers_gets_reliance_and_no_gap),
        cmocka_unit_test(answers_with_embeddings_need_no_encoder),
        cmocka_unit_test(every_kind_of_file_gives_the_columns_result),
        cmocka_unit_test(unusable_answers_are_counted_and_listed),
        cmocka_unit_test(label_sets_and_ratings_take_a_column_each),
        cmocka_unit_test(a_model_is_audited_as_its_predictions_are),
        cmocka_unit_test(a_gate_trips_after_all_is_written),
        cmocka_unit_test(a_gate_that_cannot_see_does_not_pass),
        cmocka_unit_test(saved_topics_can_be_compared_and_fresh_ones_cannot),
        cmocka_unit_test(what_would_be_misread_is_refused),
        cmocka_unit_test(the_result_says_what_to_repair),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
