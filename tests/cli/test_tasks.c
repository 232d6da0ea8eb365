/* --task in crossval and train, given folds, and predict --explain, on the tiny encoder. */
#include <string.h>

#include "events.h"

#define APPRAISED " --label label --appraisal pleasant,loss"
#define ALL_TASKS                                                                                  \
    " --task all --folds 2 --repeats 2 --epochs 12 --batch-size 16 --json" APPRAISED FROZEN
#define FROM_APPRAISAL "emotopic crossval ids.csv -q --task from-appraisal --json" APPRAISED

static int prepare(void **state) {
    workspace_enter(state);
    write_events("train.csv", 150, 1);
    write_events("test.csv", 60, 2);
    g_auto(printed) text =
        shell(0, "awk '{print (NR == 1 ? \"id\" : \"e\" NR) \",\" $0}' test.csv >ids.csv && "
                 "emotopic train train.csv --task all -o models" APPRAISED FROZEN);
    return 0;
}

static void tasks_share_folds_and_fits_and_resume(void **state G_GNUC_UNUSED) {
    json_auto_t *all = shell_json("emotopic crossval train.csv -o all" ALL_TASKS);
    assert_int_equal(json_object_size(member(all, "tasks")), 10);
    assert_near(number(all, "micro_f1"), number(all, "tasks.emotion.micro_f1"), 0);
    assert_near(number(all, "tasks.pipeline.labels.joy.support"), 2 * 50, 0);
    assert_near(number(all, "tasks.from-appraisal.micro_f1"), 100, 0);
    assert_near(number(all, "profiles.means.gold.1.0"), 1, 0); /* joy is pleasant */
    assert_true(json_is_true(member(all, "tasks.oracle.upper_bound")));
    assert_true(number(all, "tasks.oracle.micro_f1") >=
                MAX(number(all, "micro_f1"), number(all, "tasks.pipeline.micro_f1")));
    assert_near(number(all, "comparisons.0.value"),
                number(all, "tasks.pipeline.micro_f1") - number(all, "micro_f1"), 1e-3);
    /* Here right appraisals always give the right emotion. */
    assert_near(number(all, "examples.emotion_wrong.percent"), 0, 0);
    assert_near(number(all, "examples.both_right.percent") +
                    number(all, "examples.appraisal_wrong.percent"),
                number(all, "tasks.pipeline.micro_f1"), 1e-3);

    json_auto_t *alone =
        shell_json("ls -i all/fits >before; emotopic crossval train.csv -o all" ALL_TASKS
                   " --task pipeline && ls -i all/fits | cmp - before");
    assert_true(json_equal(member(alone, "tasks.pipeline"), member(all, "tasks.pipeline")));
    json_auto_t *sorted = shell_json("(head -1 train.csv; tail -n +2 train.csv | sort) >sorted.csv;"
                                     "emotopic crossval sorted.csv" ALL_TASKS);
    assert_true(json_equal(member(sorted, "tasks"), member(all, "tasks")));
}

static void a_pipeline_never_sees_the_gold_appraisals_of_its_test_rows(void **state G_GNUC_UNUSED) {
    g_autoptr(GString) table = g_string_new("text,label,pleasant,loss\n");
    for (int row = 0; row < 60; row++) /* every text is one unknown word */
        g_string_append_printf(table, "ж%d,%s\n", row, row % 2 ? "joy,1,0" : "sadness,0,1");
    workspace_write("mute.csv", table->str);
    json_auto_t *all = shell_json("emotopic crossval mute.csv" ALL_TASKS " --repeats 1");
    assert_near(number(all, "tasks.from-appraisal.micro_f1"), 100, 0);
    assert_near(number(all, "tasks.pipeline.micro_f1"), 50, 0);
    assert_near(number(all, "tasks.pipeline-predicted.micro_f1"), 50, 0);
    assert_near(number(all, "tasks.joint.micro_f1"), 50, 0);
}

static void given_folds_are_found_by_id_or_by_row(void **state G_GNUC_UNUSED) {
    json_auto_t *by_id = shell_json(
        "mkdir -p given/round1 && (echo id; seq -f e%g 2 11) >given/round1/testset1 && "
        "(echo id; seq -f e%g 12 31) >given/round1/testset2 && " FROM_APPRAISAL " --folds given");
    assert_near(number(by_id, "folds.0.rows"), 10, 0);
    assert_near(number(by_id, "folds.1.rows"), 20, 0);
    json_auto_t *by_row =
        shell_json("mkdir rows && (echo row; seq 10) >rows/testset1 && "
                   "(echo row; seq 11 30) >rows/testset2 && " FROM_APPRAISAL " --folds rows");
    assert_true(json_equal(by_id, by_row));

    assert_refused(2, FROM_APPRAISAL " --folds given --repeats 2", "more than the 1");
    assert_refused(2, "echo 1 >>rows/testset2;" FROM_APPRAISAL " --folds rows", "testset1 too");
    assert_refused(2, "echo x >>given/round1/testset1;" FROM_APPRAISAL " --folds given",
                   "id \"x\"");
    assert_refused(2, "touch rows/testset4;" FROM_APPRAISAL " --folds rows", "without gaps");
    assert_refused(2, FROM_APPRAISAL " --folds 1", "a number from 2");
}

static void a_linear_second_step_needs_no_text_task(void **state G_GNUC_UNUSED) {
    json_auto_t *alone = shell_json(FROM_APPRAISAL " --classifier linear --folds 2");
    assert_text(alone, "model", "a linear model");
    assert_int_equal(json_array_size(member(alone, "classifier.head.hidden")), 0);
}

static void the_papers_recipe_reads_counts_of_votes(void **state G_GNUC_UNUSED) {
    g_autoptr(GString) table = g_string_new(
        "Prior_Emotion,Sentence,Attention,Certainty,Effort,Pleasant,Responsibility,Control,"
        "Circumstance\n");
    for (int row = 0; row < 200; row++) /* the majorities say nothing about the emotion */
        g_string_append_printf(table, "%s,event %d,%s,%d\n", row % 2 ? "Joy" : "Fear", row,
                               row % 2 ? "3,3,3,0,0,0" : "2,2,2,1,1,1", row / 2 % 2 * 3);
    workspace_write("votes.csv", table->str);
#define VOTES                                                                                      \
    "emotopic crossval votes.csv -q --corpus enisear --task from-appraisal --json --folds 2"
    json_auto_t *votes = shell_json(VOTES " --repeats 1 --recipe hofmann");
    json_auto_t *majority = shell_json(VOTES);
    assert_true(number(votes, "micro_f1") > 95 && number(majority, "micro_f1") < 65);

    json_auto_t *folder = shell_json(
        "mkdir en && awk '{print (NR == 1 ? \"id\" : NR) \",\" $0}' votes.csv | tr , '\\t' "
        ">en/enISEAR_appraisal_merged.tsv && touch en/enISEAR_appraisal_majority.tsv && "
        "(echo id; seq 2 41) >en/testset1 && emotopic crossval en -q --corpus enisear --json "
        "--task from-appraisal --recipe hofmann --folds en");
    assert_near(number(folder, "folds.0.rows"), 40, 0);
    assert_true(number(folder, "micro_f1") > 95);
}

static void only_the_papers_cnn_sees_how_enisear_is_masked(void **state G_GNUC_UNUSED) {
    g_autoptr(GString) table = g_string_new("Prior_Emotion,Sentence\n");
    for (int row = 0; row < 200; row++)
        g_string_append_printf(table, "%s when %d\n", row % 2 ? "Joy,felt ..." : "Fear,felt …",
                               row);
    workspace_write("masks.csv", table->str);
    workspace_write("masks.txt", "felt 1 0 0\nwhen 0 1 0\n… 0 0 1\n");
#define MASKS                                                                                      \
    "emotopic crossval masks.csv --corpus enisear --folds 2 --repeats 1 --vectors masks.txt"
    g_auto(printed) paper = shell(0, MASKS " --recipe hofmann --json | grep -m1 micro_f1");
    assert_contains(paper.out, "100");
    assert_contains(paper.err, "gives part of the label away");
    json_auto_t *usual = shell_json(MASKS " -q --json");
    assert_near(number(usual, "micro_f1"), 50, 0);
}

static void saved_models_score_as_they_did_in_training(void **state G_GNUC_UNUSED) {
    json_auto_t *trained =
        shell_json("emotopic train train.csv --task joint,pipeline,from-appraisal --label label "
                   "--appraisal valence --validation test.csv --epochs 3 -o rated --json" FROZEN);
    const char *name = NULL;
    json_t *own = NULL;
    json_object_foreach(json_object_get(trained, "tasks"), name, own) {
        g_autofree char *script =
            g_strdup_printf("emotopic evaluate rated/%s test.csv --json", name);
        json_auto_t *scores = shell_json(script);
        assert_true(json_equal(member(scores, "confusion"), member(own, "validation.confusion")));
        if (!g_str_equal(name, "from-appraisal"))
            assert_near(number(scores, "appraisal.rmse"), number(own, "validation.appraisal.rmse"),
                        0.1);
    }
    /* Joy is 90 and fear 40. */
    json_auto_t *answer = shell_json("echo 90 | emotopic predict rated/from-appraisal --explain");
    assert_text(answer, "explanation.change.label", "fear");
    assert_near(number(answer, "explanation.change.appraisals.0.to"), 65, 15);
}

static void an_explanation_holds_when_it_is_tried(void **state G_GNUC_UNUSED) {
    json_auto_t *answer =
        shell_json("echo 'my dog was happy school' | emotopic predict models/pipeline --explain");
    const json_t *why = member(answer, "explanation");
    assert_text(answer, "label", "joy");
    assert_text(why, "appraisal_role", "decided");
    assert_contains(json_string_value(member(why, "reason")), "pleasant");
    assert_text(why, "words.0.word", "happy");
    assert_near(number(why, "words.0.start"), 11, 0);
    json_auto_t *without = shell_json("echo my dog was school | emotopic predict models/pipeline");
    assert_true(json_equal(member(without, "label"), member(why, "words.0.without")));

    assert_int_equal(json_array_size(member(why, "change.appraisals")), 1);
    const bool loses =
        g_str_equal(json_string_value(member(why, "change.appraisals.0.name")), "loss");
    json_auto_t *changed =
        shell_json(loses ? "echo 1,1 | emotopic predict models/pipeline/second-step"
                         : "echo 0,0 | emotopic predict models/pipeline/second-step");
    assert_true(json_equal(member(changed, "label"), member(why, "change.label")));
    assert_false(json_equal(member(changed, "label"), member(answer, "label")));
}

static void appraisals_that_did_not_decide_are_not_given_as_reasons(void **state G_GNUC_UNUSED) {
    json_auto_t *answer = shell_json("echo so sad | emotopic predict models/multitask --explain");
    assert_text(answer, "explanation.appraisal_role", "alongside");
    assert_null(json_object_get(member(answer, "explanation"), "reason"));
    assert_null(json_object_get(member(answer, "explanation"), "change"));
}

static void bars_and_pages_keep_text_as_text(void **state G_GNUC_UNUSED) {
    g_auto(printed) text = shell(0, "(printf 'sad \\033[2J\\n\\n?!\\n'; seq 3000 | tr '\\n' ' ') | "
                                    "emotopic predict models/joint --bars");
    assert_contains(text.out, "█");
    assert_contains(text.out, "2. no text");
    assert_null(strchr(text.out, '\033'));
    g_auto(printed) page =
        shell(0, "sed 's|,joy,|,</script><b>@@data@@,|' ids.csv >odd.csv && "
                 "emotopic crossval odd.csv --task from-appraisal -o odd" APPRAISED
                 " >log && cat odd/report.html");
    assert_contains(page.out, "&lt;/script&gt;&lt;b&gt;@@data@@");
    assert_null(strstr(page.out, "<b>@@"));
}

static void mistakes_get_a_remedy(void **state G_GNUC_UNUSED) {
    assert_refused(2, "emotopic crossval test.csv --label label --task pipeline", "--appraisal");
    assert_refused(2, "emotopic crossval test.csv --task pipelin" APPRAISED, "\"pipeline\"");
    assert_refused(2, "emotopic train test.csv --task oracle -o m" APPRAISED, "crossval");
    assert_refused(
        2, "emotopic crossval test.csv --task joint --label pleasant,loss --appraisal valence",
        "one label for each row");
    assert_refused(2, "echo so sad | emotopic predict models/from-appraisal", "2 numbers");
    assert_refused(2, "echo 0,3 | emotopic predict models/from-appraisal", "loss is 3");
    assert_refused(2,
                   "cp -r models/pipeline mixed && cp models/joint/second-step/* mixed/second-step;"
                   "echo so sad | emotopic predict mixed",
                   "belong together");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_share_folds_and_fits_and_resume),
        cmocka_unit_test(a_pipeline_never_sees_the_gold_appraisals_of_its_test_rows),
        cmocka_unit_test(given_folds_are_found_by_id_or_by_row),
        cmocka_unit_test(a_linear_second_step_needs_no_text_task),
        cmocka_unit_test(the_papers_recipe_reads_counts_of_votes),
        cmocka_unit_test(only_the_papers_cnn_sees_how_enisear_is_masked),
        cmocka_unit_test(saved_models_score_as_they_did_in_training),
        cmocka_unit_test(an_explanation_holds_when_it_is_tried),
        cmocka_unit_test(appraisals_that_did_not_decide_are_not_given_as_reasons),
        cmocka_unit_test(bars_and_pages_keep_text_as_text),
        cmocka_unit_test(mistakes_get_a_remedy),
    };
    return cmocka_run_group_tests(tests, prepare, workspace_leave);
}
