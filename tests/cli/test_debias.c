/* train --debias, and the fixes on classifiers that read words. A text's cue gives its label three
 * times in four and its place nine times in ten, so an ordinary model goes by the place. */
#include "base/random.h"
#include "events.h"

#define TRAIN "emotopic train biased.csv --topic place --json "
#define LINEAR " --classifier linear --quiet --threads 1"

static void write_corpus(const char *path, int rows, double cue_right, double place_right) {
    static const char *const cues[] = {"happy", "sad"}, *const places[] = {"school", "hospital"};
    static const char *const fillers[] = {"my", "friend", "was", "at", "the", "when", "dog", "car"};
    rng draws = rng_derive(1, path, 0);
    g_autoptr(GString) table = g_string_new("text,label,pleasant,loss,valence,place\n");
    for (int row = 0; row < rows; row++) {
        const int sad = row % 2;
        const char *cue = cues[rng_uniform(&draws) < cue_right ? sad : !sad];
        const char *place = places[rng_uniform(&draws) < place_right ? sad : !sad];
        for (int i = 0; i < 3; i++)
            g_string_append_printf(table, "%s ", fillers[rng_below(&draws, G_N_ELEMENTS(fillers))]);
        g_string_append_printf(table, "%s %s,%s,%d,%d,%d,%s\n", cue, place, sad ? "sadness" : "joy",
                               !sad, sad, sad ? 10 : 90, place);
    }
    workspace_write(path, table->str);
}

static int prepare(void **state) {
    workspace_enter(state);
    write_corpus("biased.csv", 600, 0.75, 0.9);
    write_corpus("against.csv", 60, 1, 0);
    write_corpus("fair.csv", 300, 0.75, 0.5);
    return 0;
}

/* The saved model's score on texts whose place points the wrong way. */
static double against(const char *options, const char *method, const char *score) {
    g_autofree char *script = g_strdup_printf(
        TRAIN "-o model --debias %s %s >log && cut -d, -f1-5 against.csv >texts.csv && "
              "emotopic evaluate model texts.csv --threads 1 --json && rm -r model",
        method, options);
    json_auto_t *scores = shell_json(script);
    assert_true(json_is_false(member(scores, "collapsed"))); /* which would score 50 */
    return number(scores, score);
}

static void assert_fixed(const char *options, const char *methods, double least) {
    assert_true(against(options, "baseline", "micro_f1") < 15);
    g_auto(GStrv) names = g_strsplit(methods, ",", -1);
    for (char **name = names; *name; name++)
        assert_true(against(options, *name, "micro_f1") > least);
}

static void a_frozen_head_stops_going_by_the_place(void **state G_GNUC_UNUSED) {
    assert_fixed("--label label" FROZEN, "reweight,poe,leace,mask-specific", 65);
}

static void a_fine_tuned_encoder_does_too(void **state G_GNUC_UNUSED) {
    assert_fixed("--label label" ENCODER " --learning-rate 3e-3 --epochs 2", "reweight,poe,leace",
                 75);
}

static void so_do_models_of_words_and_of_label_sets(void **state G_GNUC_UNUSED) {
    assert_fixed("--label pleasant,loss" LINEAR, "reweight,poe,mask-specific", 55);
    assert_fixed("--label label --classifier cnn --epochs 2" ENCODER, "poe,leace", 35);
}

/* It learns from a fifth of the rows. */
static void the_last_layer_does_with_more_rows(void **state G_GNUC_UNUSED) {
    write_corpus("biased.csv", 3000, 0.75, 0.8);
    assert_fixed("--label label" FROZEN, "last-layer", 75);
    assert_fixed("--label label" ENCODER " --learning-rate 3e-3 --epochs 2", "last-layer", 75);
}

static void ratings_stop_following_the_place(void **state G_GNUC_UNUSED) {
    const char *options = "--label valence --label-type rating" FROZEN;
    const double error = against(options, "baseline", "rmse");
    assert_true(against(options, "reweight", "rmse") < 0.7 * error);
    assert_true(against(options, "poe", "rmse") < 0.7 * error);
    assert_true(against(options, "leace", "rmse") < 0.7 * error);
}

static void auto_takes_a_fix_only_where_there_is_bias(void **state G_GNUC_UNUSED) {
    json_auto_t *biased = shell_json(TRAIN "--label label --debias auto --methods poe -o a" FROZEN
                                           " && test ! -e a/fits");
    assert_string_equal(json_string_value(member(biased, "debias.method")), "poe");
    assert_true(number(biased, "debias.audit.methods.poe.balanced_gain.low") > 0);
    json_auto_t *fair = shell_json("emotopic train fair.csv --topic place --label label --json "
                                   "--debias auto --methods poe,grl -o b" FROZEN);
    assert_string_equal(json_string_value(member(fair, "debias.method")), "baseline");
    assert_null(json_object_get(fair, "adversary"));
}

static void an_audit_probes_every_method_and_never_takes_the_control(void **state G_GNUC_UNUSED) {
    json_auto_t *result = shell_json("emotopic audit biased.csv --label label --topic place -o all "
                                     "--methods all --mask-words 1 --held-out 0 --json" FROZEN);
    const json_t *methods = member(result, "methods");
    assert_int_equal(json_object_size(methods), 10);
    assert_near(number(methods, "baseline.probe.from_labels"), 90, 3);
    assert_true(number(methods, "baseline.probe.accuracy") > 97);
    assert_true(number(methods, "mask-specific.probe.accuracy") < 80);
    assert_near(number(methods, "conditional-grl.adversary_accuracy"), 92, 8);

    const json_t *random = member(methods, "mask-random.masked_words");
    assert_int_equal(json_array_size(random),
                     json_array_size(member(methods, "mask.masked_words")));
    assert_true(number(methods, "mask-random.probe.accuracy") > 97);
    assert_string_not_equal(json_string_value(member(result, "recommended")), "baseline");
    json_auto_t *control =
        shell_json("emotopic audit biased.csv --label label --topic place -o all "
                   "--methods mask-random --mask-words 1 --held-out 0 --json" FROZEN);
    assert_true(json_is_null(member(control, "candidate")));
}

static void a_fix_carries_over_to_another_corpus(void **state G_GNUC_UNUSED) {
    json_auto_t *result =
        shell_json("emotopic transfer biased.csv against.csv --label label --topic place -o across "
                   "--methods poe,leace --repeats 1 --json" FROZEN);
    assert_true(number(result, "pairs.0.methods.poe.gain.low") > 20);
    assert_true(number(result, "pairs.0.methods.leace.gain.low") > 20);
}

static void topics_are_found_if_none_are_given(void **state G_GNUC_UNUSED) {
    json_auto_t *trained = shell_json("emotopic train biased.csv --label label --debias reweight "
                                      "--topic-model lda --topics 3 --validation fair.csv --json "
                                      "--emotion-words /dev/null -o found" FROZEN);
    assert_string_equal(json_string_value(member(trained, "debias.topic_source")), "discovered");
    assert_true(json_array_size(member(trained, "debias.topics")) >= 2);
}

static void the_order_of_rows_does_not_matter(void **state G_GNUC_UNUSED) {
    g_auto(printed) text = shell(
        0, "(head -1 biased.csv; tail -n +2 biased.csv | sort) >sorted.csv; "
           "for fix in last-layer leace; do for data in biased sorted; do "
           "emotopic train $data.csv --label valence --label-type rating --topic place --epochs 2 "
           "--debias $fix -o $data" FROZEN " || exit; done; "
           "cmp biased/*.safetensors sorted/*.safetensors || exit; done");
}

static void what_cannot_work_is_refused(void **state G_GNUC_UNUSED) {
    assert_refused(2, TRAIN "-o no --debias rewieght", "did you mean \"reweight\"");
    assert_refused(2, TRAIN "-o no --debias mask-random", "is a control");
    assert_refused(2, TRAIN "-o no --debias leace" LINEAR, "hidden layer");
    assert_refused(2, "emotopic train biased.csv -o no --topics 5", "add --debias");
    assert_refused(2,
                   "emotopic train against.csv --label label -o no --debias poe "
                   "--min-topic-size 50" FROZEN,
                   "fewer than two topics");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frozen_head_stops_going_by_the_place),
        cmocka_unit_test(a_fine_tuned_encoder_does_too),
        cmocka_unit_test(so_do_models_of_words_and_of_label_sets),
        cmocka_unit_test(ratings_stop_following_the_place),
        cmocka_unit_test(auto_takes_a_fix_only_where_there_is_bias),
        cmocka_unit_test(an_audit_probes_every_method_and_never_takes_the_control),
        cmocka_unit_test(a_fix_carries_over_to_another_corpus),
        cmocka_unit_test(topics_are_found_if_none_are_given),
        cmocka_unit_test(the_order_of_rows_does_not_matter),
        cmocka_unit_test(what_cannot_work_is_refused),
        cmocka_unit_test(the_last_layer_does_with_more_rows), /* last: it rewrites the corpus */
    };
    return cmocka_run_group_tests(tests, prepare, workspace_leave);
}
