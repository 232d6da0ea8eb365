#include "support/check.h"

#include <string.h>

#include "invented.h"
#include "report/format.h"
#include "report/report.h"
#include "report/wording.h"

static const audit_shape SHAPE = {TASK_SINGLE, .rows = 1200, .labels = 7, .topics = 2};

/* "verdict" or "verdict:reason". */
static json_t *finding_of(const char *outcome) {
    g_auto(GStrv) parts = g_strsplit(outcome, ":", 2);
    if (parts[1])
        return json_pack("{ss,ss,sn}", "verdict", parts[0], "reason", parts[1], "value");
    return json_pack("{ss,sf}", "verdict", outcome, "value", 3.0);
}

static void set_findings(json_t *result, const char *association, const char *gap,
                         const char *reliance) {
    json_t *baseline = json_object_get(json_object_get(result, "methods"), "baseline");
    json_object_set_new(result, "association", finding_of(association));
    json_object_set_new(baseline, "excess_gap", finding_of(gap));
    json_object_set_new(baseline, "reliance", finding_of(reliance));
}

static void the_summary_gives_each_finding(void **state) {
    (void)state;
    g_auto(invented_audit) audit = invent_audit(SHAPE);
    g_autofree char *summary = report_summary(audit.result);
    assert_true(g_str_has_prefix(summary, "The classifier uses the topic as a shortcut"));
    assert_true(g_str_has_suffix(summary, "Change nothing.\nNote: These numbers are invented.\n"));
    assert_non_null(strstr(summary, "1,200 rows, 7 labels, 2 discovered topics"));
    assert_non_null(strstr(summary, "Association: FOUND, 17.2 points (95% interval 14.1 to 20.4)"));
    assert_non_null(strstr(summary, "INCONCLUSIVE, 1.5 points (95% interval 0.0 to 3.0)"));
    assert_non_null(strstr(summary, "an invented classifier"));
    g_auto(GStrv) lines = g_strsplit(summary, "\n", -1);
    for (char **line = lines; *line; line++)
        assert_in_range(g_utf8_strlen(*line, -1), 0, 79);
}

static void the_headline_follows_the_findings(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"found", "negligible", "found", "uses the topic as a shortcut"},
        {"found", "found", "negligible", "lacks coverage"},
        {"negligible", "inconclusive:missing_coverage", "negligible:no_association",
         "lacks coverage"},
        {"inconclusive", "inconclusive:missing_coverage", "inconclusive:no_association",
         "worse on topics that it has not seen"},
        {"found", "negligible", "inconclusive:inseparable", "from the topic alone"},
        {"inconclusive:topics_too_small", "inconclusive", "inconclusive", "too small"},
        {"found", "found", "inconclusive", "worse on topics that it has not seen"},
        {"found", "negligible", "negligible", "linked, but the classifier shows no shortcut"},
        {"found", "negligible", "inconclusive", "not settled"},
        {"found", "invalid", "invalid", "linked, but the classifier learnt too little"},
        {"negligible", "invalid", "invalid", "No verdict: the classifier"},
        {"negligible", "negligible", "negligible:no_association", "No topic bias"},
        {"negligible", "inconclusive", "negligible:no_association", "new topics is not settled"},
        {"inconclusive:topics_are_labels", "negligible", "inconclusive", "told from the labels"},
        {"inconclusive:too_few_topics", "inconclusive", "inconclusive", "too few topics"},
        {"inconclusive", "negligible", "inconclusive:no_association", "neither show nor rule out"},
    };
    g_auto(invented_audit) audit = invent_audit(SHAPE);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set_findings(audit.result, cases[i][0], cases[i][1], cases[i][2]);
        g_auto(wording) words = wording_of(audit.result);
        if (!strstr(words.headline, cases[i][3]))
            fail_msg("\"%s\" does not say \"%s\"", words.headline, cases[i][3]);
    }
}

static void a_finding_without_a_value_gives_a_remedy_and_no_number(void **state) {
    (void)state;
    g_auto(invented_audit) audit = invent_audit(SHAPE);
    set_findings(audit.result, "inconclusive:too_few_topics", "invalid:no_better_than_constant",
                 "negligible:no_association");
    g_autofree char *summary = report_summary(audit.result);
    assert_non_null(strstr(summary, "Reliance: NEGLIGIBLE\n"));
    assert_non_null(strstr(summary, "--topic"));
    assert_non_null(strstr(summary, "--encoder"));
    assert_null(strstr(summary, "interval"));
}

static void findings_come_with_their_figures(void **state) {
    (void)state;
    g_auto(invented_audit) audit = invent_audit((audit_shape){TASK_SINGLE, 8, 2, 0});
    const char *topic = "{ss,sb,s[ff],s[bb],s[ff]}";
    json_object_set_new(audit.result, "topics",
                        json_pack("[oo]",
                                  json_pack(topic, "name", "afraid", "emotion_words", 1, "npmi",
                                            0.9, 0.0, "significant", 1, 1, "means", 1.0, 0.0),
                                  json_pack(topic, "name", "exams", "emotion_words", 0, "npmi", 0.6,
                                            0.3, "significant", 0, 1, "means", 0.9, 0.754)));
    g_auto(wording) words = wording_of(audit.result);
    assert_string_equal(
        words.findings[0].evidence,
        "In the topic \"exams\", 75% of the texts are labelled label 1, against 50% overall.");
    assert_non_null(strstr(words.findings[1].evidence, "60.0 on seen topics and 52.0 on unseen"));
    assert_non_null(strstr(words.findings[1].action, "Roughly 4,300 more rows"));
    assert_non_null(strstr(words.findings[2].evidence, "61.0 on all texts, and 41.0 on those"));
}

static void users_text_cannot_steer_a_terminal(void **state) {
    (void)state;
    g_auto(invented_audit) audit = invent_audit(SHAPE);
    json_object_set_new(audit.result, "recommendation",
                        json_string("a\x1b[2J\r\n\xc2\x9b%s%n\xe2\x81\xa9שלום"));
    g_autofree char *summary = report_summary(audit.result);
    assert_non_null(strstr(summary, "help? a [2J %s%n שלום\n"));
}

static void counts_are_grouped_in_thousands(void **state) {
    (void)state;
    assert_string_equal(format_count(0).text, "0");
    assert_string_equal(format_count(999).text, "999");
    assert_string_equal(format_count(1000).text, "1,000");
    assert_string_equal(format_count(120034500).text, "120,034,500");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_summary_gives_each_finding),
        cmocka_unit_test(the_headline_follows_the_findings),
        cmocka_unit_test(a_finding_without_a_value_gives_a_remedy_and_no_number),
        cmocka_unit_test(findings_come_with_their_figures),
        cmocka_unit_test(users_text_cannot_steer_a_terminal),
        cmocka_unit_test(counts_are_grouped_in_thousands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
