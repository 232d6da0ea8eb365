/* train, predict, evaluate and crossval, end to end on the tiny encoder. */
#include <string.h>

#include "events.h"

static int prepare(void **state) {
    workspace_enter(state);
    write_events("train.csv", 240, 1);
    write_events("test.csv", 60, 2);
    json_decref(shell_json("emotopic train train.csv --label label -o single --json" FINETUNE));
    return 0;
}

static void learns_single_labels(void **state G_GNUC_UNUSED) {
    json_auto_t *scores = shell_json("emotopic evaluate single test.csv --label label --json");
    assert_true(number(scores, "micro_f1") > 95 && number(scores, "labels.fear.f1") > 95);
    assert_near(number(scores, "constant_f1"), 100.0 / 3, 1e-3);
    assert_near(number(scores, "confusion.counts.1.1"), 20, 1);

    json_auto_t *answer = shell_json("echo 'my dog was sad school' | emotopic predict single");
    assert_string_equal(json_string_value(member(answer, "label")), "sadness");
    assert_near(number(answer, "scores.joy") + number(answer, "scores.sadness") +
                    number(answer, "scores.fear"),
                1, 1e-5);
}

static void a_model_reads_the_columns_that_it_was_trained_on(void **state G_GNUC_UNUSED) {
    workspace_write("two.csv", "text,label,story,feeling\n"
                               "my dog was happy school,joy,my dog was sad school,sadness\n"
                               "my dog was sad school,fear,my dog was happy school,joy\n");
    json_auto_t *scores = shell_json(
        "sed '1s/text,label/story,feeling/' train.csv >stories.csv && "
        "emotopic train stories.csv --text story --label feeling -o stories" FINETUNE " >log && "
        "cat two.csv | emotopic evaluate stories - --json");
    assert_near(number(scores, "micro_f1"), 100, 0);
    g_auto(printed) own = shell(0, "emotopic predict stories two.csv");
    assert_contains(own.out, "{\"row\":1,\"label\":\"sadness\"");
    g_auto(printed) asked = shell(0, "emotopic predict stories two.csv --text text");
    assert_contains(asked.out, "{\"row\":1,\"label\":\"joy\"");
}

static void learns_labels_and_appraisals_at_once(void **state G_GNUC_UNUSED) {
    json_auto_t *trained =
        shell_json("emotopic train train.csv --label label --appraisal pleasant,loss "
                   "--validation test.csv --class-weights balanced -o both --json" FINETUNE);
    assert_near(number(trained, "train_rows"), 240, 0);
    assert_near(number(trained, "tokens"), 240 * 7 * 8, 0);
    assert_true(number(trained, "train_seconds") > 0);
    assert_true(number(trained, "targets.appraisal.thresholds.loss") != 0.5);
    assert_true(number(trained, "validation.appraisal.micro_f1") > 95);

    /* The saved thresholds give the saved scores. */
    json_auto_t *scores =
        shell_json("emotopic evaluate both test.csv --label loss,pleasant --json");
    assert_near(number(scores, "micro_f1"), number(trained, "validation.appraisal.micro_f1"), 1e-3);
    json_auto_t *answer = shell_json("echo 'my dog was happy school' | emotopic predict both");
    assert_string_equal(json_string_value(member(answer, "appraisal.labels.0")), "pleasant");
}

static void learns_ratings_on_their_own_scale(void **state G_GNUC_UNUSED) {
    json_auto_t *scores = shell_json(
        "emotopic train train.csv --label valence --label-type rating -o rated" FINETUNE " >log && "
        "emotopic evaluate rated test.csv --json");
    assert_true(number(scores, "rmse") < 10 && number(scores, "r") > 0.95);
    assert_near(number(scores, "constant_rmse"), 33, 0.01);
}

static void a_frozen_head_learns_too(void **state G_GNUC_UNUSED) {
    json_auto_t *scores =
        shell_json("emotopic train train.csv --label label -o head" FROZEN " >log && "
                   "emotopic evaluate head test.csv --label label --json");
    assert_true(number(scores, "macro_f1") > 90);
}

static void the_thesis_recipe_has_an_adversary_on_its_relu_layer(void **state G_GNUC_UNUSED) {
    json_auto_t *trained =
        shell_json("emotopic train train.csv --label label --topic place --recipe thesis "
                   "--ramp-lambda --epochs 2 -o thesis --json" ENCODER);
    assert_string_equal(json_string_value(member(trained, "classifier.head.hidden.1.activation")),
                        "relu");
    assert_in_range((int)number(trained, "history.1.adversary_accuracy"), 25, 100);
    json_auto_t *scores = shell_json("emotopic evaluate thesis test.csv --label label --json");
    assert_near(number(scores, "rows"), 60, 0);
}

static void a_small_encoder_gets_a_greater_learning_rate(void **state G_GNUC_UNUSED) {
    json_auto_t *trained =
        shell_json("emotopic train train.csv --label label --epochs 1 -o small --json" ENCODER);
    assert_near(number(trained, "classifier.learning_rate"), 1e-4, 1e-9);
}

static void the_order_of_rows_does_not_matter(void **state G_GNUC_UNUSED) {
    g_auto(printed) text =
        shell(0, "(head -1 train.csv; tail -n +2 train.csv | sort) >sorted.csv && "
                 "emotopic train sorted.csv --label label -o sorted" FINETUNE " && "
                 "cmp sorted/model.safetensors single/model.safetensors");
}

static void a_killed_run_resumes_to_the_same_model(void **state G_GNUC_UNUSED) {
    json_auto_t *resumed = shell_json(
        "set -- train train.csv --label label --topic place --epochs 30 --batch-size 4 "
        "--learning-rate "
        "1e-3" ENCODER ";"
        "emotopic \"$@\" -o whole >log || exit;"
        "emotopic \"$@\" -o killed --checkpoint-seconds 0 >log & "
        "until [ -e killed/checkpoint.bin ] || [ -e killed/config.json ]; do sleep 0.01; done;"
        "sleep 0.03; kill -KILL $!; wait;"
        "emotopic \"$@\" -o killed --json && diff -r whole killed");
    assert_true(json_is_true(member(resumed, "resumed")));
}

static void predict_answers_each_line_as_it_comes(void **state G_GNUC_UNUSED) {
    g_auto(printed) text = shell(
        0, "mkfifo questions answers; timeout 60 emotopic predict single <questions >answers & "
           "exec 3>questions 4<answers;"
           "for text in 'my dog was happy school' '' 'my dog was afraid school'; do "
           "echo $text >&3; read -r line <&4; echo $line; done;"
           "exec 3>&-; wait $!");
    assert_contains(text.out, "{\"row\":1,\"label\":\"joy\"");
    assert_contains(text.out, "{\"row\":2,\"label\":null,\"scores\":{},\"skipped\":\"no text\"}");
    assert_contains(text.out, "{\"row\":3,\"label\":\"fear\"");
}

static void predict_answers_all_rows_before_a_bad_one(void **state G_GNUC_UNUSED) {
    g_auto(printed) text =
        shell(2, "(yes 'my dog was sad school' | head -1200; printf '\\377\\n') >lines.txt;"
                 "emotopic predict single --threads 1 <lines.txt");
    assert_contains(text.out, "{\"row\":1200,\"label\":\"sadness\"");
    assert_contains(text.err, "1201");
}

static void crossval_scores_every_row_once_and_resumes(void **state G_GNUC_UNUSED) {
    const char *script = "emotopic crossval train.csv --label label --appraisal valence --folds 3 "
                         "-o folds --json" FROZEN;
    json_auto_t *first = shell_json(script);
    assert_true(number(first, "micro_f1") > 85 && number(first, "appraisal.r") > 0.8);
    assert_near(number(first, "folds.0.rows") + number(first, "folds.1.rows") +
                    number(first, "folds.2.rows"),
                240, 0);
    json_auto_t *again = shell_json(script);
    assert_true(json_equal(first, again));
}

static void collapse_is_reported(void **state G_GNUC_UNUSED) {
    g_autoptr(GString) table = g_string_new("text,label\n");
    for (int row = 0; row < 100; row++) /* every text is one unknown word */
        g_string_append_printf(table, "ж%d,%s\n", row, row % 4 ? "usual" : "rare");
    workspace_write("noise.csv", table->str);
    json_auto_t *trained = shell_json("emotopic train noise.csv -o flat --epochs 1 --json" ENCODER);
    assert_true(json_is_true(member(trained, "collapsed")));
    json_auto_t *unvalidated = shell_json(
        "emotopic train noise.csv -o flat --epochs 1 --validation-share 0 --json" ENCODER);
    assert_true(json_is_true(member(unvalidated, "collapsed")));
    json_auto_t *folded = shell_json(
        "emotopic crossval noise.csv --folds 2 --classifier finetune --epochs 1 --json" ENCODER);
    assert_true(json_is_true(member(folded, "folds.0.restarted")));
    assert_near(number(folded, "collapsed_folds"), 2, 0);
}

static void weights_that_are_not_numbers_are_reported(void **state G_GNUC_UNUSED) {
    g_auto(printed) made =
        shell(0, "cp -r single broken && (head -c -60000 single/model.safetensors;"
                 "head -c 60000 /dev/zero | tr '\\0' '\\377') >broken/model.safetensors");
    assert_refused(2, "echo sad | emotopic predict broken", "not numbers");
    assert_refused(1, "emotopic train test.csv --label label --encoder broken -o m", "diverged");
}

static void mistakes_get_a_remedy(void **state G_GNUC_UNUSED) {
    workspace_write("other.csv", "text,label\nso happy,JOY\nso angry,anger\n");
    assert_refused(2, "emotopic evaluate single other.csv --label label", "no label \"anger\"");
    assert_refused(2, "emotopic train train.csv --label label --validation other.csv -o m" ENCODER,
                   "the training data has no label \"anger\"");
    assert_refused(2, "emotopic evaluate single test.csv --label valence --label-type rating",
                   "--label-type");
    assert_refused(2, "emotopic evaluate single test.csv --label pleasant,loss",
                   "no label \"pleasant\"");
    workspace_write("one.csv", "text,label\nso happy,joy\nso glad,joy\n");
    assert_refused(2, "emotopic train one.csv --label label -o m" ENCODER, "at least two");
    assert_refused(2, "emotopic crossval other.csv --label label" ENCODER, "at least 5");
    assert_refused(2, "echo a | emotopic predict " TINY, "not a classifier");
    assert_refused(2, "emotopic train test.csv --label label --precision int8 -o m" ENCODER,
                   "int8");
    assert_refused(2, "emotopic train test.csv --label label --max-length 999 -o m" ENCODER,
                   "--max-length 999");
    assert_refused(2, "emotopic train test.csv --label label --encoder single -o single/",
                   "overwritten");
}

/* Texts with "glad" are not in the training rows; its vector is that of "happy". */
static void a_cnn_stands_alone_and_knows_other_words(void **state G_GNUC_UNUSED) {
    workspace_write("vectors.txt", "happy 1 0 0 0\nsad 0 1 0 0\nafraid 0 0 1 0\nmy 0 0 0 1\n"
                                   "glad 1 0 0 0\n");
    json_decref(shell_json("emotopic train train.csv --label label --vectors vectors.txt -o cnn "
                           "--epochs 8 --threads 1 --json && rm vectors.txt"));
    json_auto_t *scores = shell_json("emotopic evaluate cnn test.csv --label label --json");
    assert_true(number(scores, "micro_f1") > 95);
    json_auto_t *answer = shell_json("echo 'My dog was GLAD!' | emotopic predict cnn");
    assert_true(number(answer, "scores.joy") > 0.8);
    json_decref(shell_json("echo '!!!' | emotopic predict cnn"));
    assert_refused(2, "emotopic embed test.csv --encoder cnn -o x.npy", "cnn holds no encoder");
    assert_refused(2, "echo '{\"words\": []}' >cnn/words.json; echo a | emotopic predict cnn",
                   "words.weight");

    workspace_write("german.txt", "froh 1 0\ntraurig 0 1\n");
    assert_refused(2, "emotopic crossval train.csv --label label --vectors german.txt",
                   "has a vector for no word");
    assert_refused(2, "emotopic crossval train.csv --label label --vectors x --classifier linear",
                   "--vectors is for --classifier cnn");
}

static void a_cnn_takes_word_vectors_from_an_encoder(void **state G_GNUC_UNUSED) {
    json_decref(shell_json("emotopic train train.csv --label label --classifier cnn --epochs 8 "
                           "--learning-rate 5e-3 -o derived --json" ENCODER));
    json_auto_t *scores = shell_json("emotopic evaluate derived test.csv --label label --json");
    assert_true(number(scores, "micro_f1") > 95);
    json_auto_t *stored = json_load_file("derived/words.json", 0, NULL);
    assert_true(json_array_size(member(stored, "words")) > 50);
}

static void a_linear_model_learns_each_kind_of_label(void **state G_GNUC_UNUSED) {
    static const char *const labels[] = {"label", "pleasant,loss", "valence --label-type rating"};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        g_autofree char *script = g_strdup_printf(
            "emotopic train train.csv --classifier linear -o linear --threads 1 --label %s "
            ">/dev/null && emotopic evaluate linear test.csv --json --label %s",
            labels[i], labels[i]);
        json_auto_t *scores = shell_json(script);
        assert_true(i < 2 ? number(scores, "micro_f1") > 95 : number(scores, "rmse") < 10);
    }
}

static void validation_rows_of_one_label_choose_nothing(void **state G_GNUC_UNUSED) {
    workspace_write("alike.csv", "text,label\nmy dog was sad,joy\nmy car was afraid,joy\n");
    json_auto_t *trained = shell_json("emotopic train train.csv --label label --classifier linear "
                                      "--validation alike.csv -o alike --threads 1 -q --json");
    assert_near(number(trained, "best_epoch"), 80, 0);
    assert_near(number(trained, "targets.label.temperature"), 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(learns_single_labels),
        cmocka_unit_test(a_cnn_stands_alone_and_knows_other_words),
        cmocka_unit_test(a_cnn_takes_word_vectors_from_an_encoder),
        cmocka_unit_test(a_linear_model_learns_each_kind_of_label),
        cmocka_unit_test(validation_rows_of_one_label_choose_nothing),
        cmocka_unit_test(a_model_reads_the_columns_that_it_was_trained_on),
        cmocka_unit_test(learns_labels_and_appraisals_at_once),
        cmocka_unit_test(learns_ratings_on_their_own_scale),
        cmocka_unit_test(a_frozen_head_learns_too),
        cmocka_unit_test(the_thesis_recipe_has_an_adversary_on_its_relu_layer),
        cmocka_unit_test(a_small_encoder_gets_a_greater_learning_rate),
        cmocka_unit_test(the_order_of_rows_does_not_matter),
        cmocka_unit_test(a_killed_run_resumes_to_the_same_model),
        cmocka_unit_test(predict_answers_each_line_as_it_comes),
        cmocka_unit_test(predict_answers_all_rows_before_a_bad_one),
        cmocka_unit_test(crossval_scores_every_row_once_and_resumes),
        cmocka_unit_test(collapse_is_reported),
        cmocka_unit_test(weights_that_are_not_numbers_are_reported),
        cmocka_unit_test(mistakes_get_a_remedy),
    };
    return cmocka_run_group_tests(tests, prepare, workspace_leave);
}
