/* How often --against trips on fresh rows from a biased source that has not changed, or has. */
#include "base/random.h"
#include "stats/association.h"
#include "stats/reliance.h"
#include "store/json_file.h"
#include "study/audit/audit_gate.h"
#include "study/audit/audit_words.h"
#include "support/check.h"
#include "support/workspace.h"

enum { ROWS = 500, LABELS = 3, AUDITS = 60, WORSE_AUDITS = 10 };

static json_t *judged_json(estimate measured) {
    return finding_json(finding_judge(measured, 2, ROWS));
}

/* In `dose` of the rows the topic is the label's, and in `lean` of them the answer is the topic's.
 */
static json_t *simulate_audit(uint64_t index, double dose, double lean) {
    static float truth[ROWS][LABELS], answers[ROWS][LABELS];
    static int32_t topics[ROWS], all[ROWS];
    rng draws = rng_derive(1, "audit", index);
    for (int32_t row = 0; row < ROWS; row++) {
        const size_t label = rng_below(&draws, LABELS);
        const size_t id = rng_uniform(&draws) < dose ? label : rng_below(&draws, LABELS);
        const double draw = rng_uniform(&draws);
        const size_t answer = draw < lean ? id : draw < 0.8 ? label : rng_below(&draws, LABELS);
        for (size_t each = 0; each < LABELS; each++) {
            truth[row][each] = each == label;
            answers[row][each] = each == answer;
        }
        topics[row] = (int32_t)id;
        all[row] = row;
    }
    const sample data = {.task = TASK_SINGLE,
                         .rows = ROWS,
                         .labels = LABELS,
                         .truth = truth[0],
                         .present_above = (const float[]){0.5F, 0.5F, 0.5F},
                         .units = all,
                         .unit_count = ROWS};
    AUTO(topic_table) cells = NULL;
    association tie;
    estimate reliance;
    assert_ok(topic_table_new(&data, topics, LABELS, &cells, &error));
    assert_ok(association_measure(cells, index, NULL, &tie, NULL, &error));
    assert_ok(reliance_measure(cells, (row_list){all, ROWS}, answers[0], &reliance, NULL, &error));
    return json_pack("{si ss so s{s{so}}}", "format", 1, "topic_source", "given", "association",
                     judged_json(tie.explained), "methods", "baseline", "reliance",
                     judged_json(reliance));
}

/* The share of all pairs of an earlier and another, later result in which the gate trips. */
static double trip_rate(const json_t *earlier, const json_t *later, const char *fail_on) {
    const settings options = {
        .against = "earlier.json", .fail_on = fail_on, .reading.topic = "topic"};
    double trips = 0, pairs = 0;
    for (size_t i = 0; i < json_array_size(earlier); i++) {
        AUTO(audit_gate) gate = NULL;
        assert_ok(json_file_save(options.against, FILE_QUICK, json_array_get(earlier, i), &error));
        assert_ok(audit_gate_open(&options, &gate, &error));
        for (size_t j = 0; j < json_array_size(later); j++) {
            json_auto_t *outcome = audit_gate_json(gate, json_array_get(later, j));
            trips += json_array_size(json_object_get(outcome, "tripped")) > 0;
            pairs += earlier != later || i != j;
        }
    }
    return trips / pairs;
}

static void only_a_real_worsening_trips(void **state) {
    (void)state;
    json_auto_t *usual = json_array(), *worse = json_array();
    for (uint64_t i = 0; i < AUDITS; i++)
        json_array_append_new(usual, simulate_audit(i, 0.4, 0.2));
    for (uint64_t i = 0; i < WORSE_AUDITS; i++)
        json_array_append_new(worse, simulate_audit(AUDITS + i, 0.4, 0.5));
    const double false_alarms = trip_rate(usual, usual, "association,reliance");
    const double power = trip_rate(usual, worse, "reliance");
    print_message("false alarms %.1f%%, power %.1f%%\n", 100 * false_alarms, 100 * power);
    assert_true(false_alarms > 0 && false_alarms <= 0.05);
    assert_true(power >= 0.9);
    assert_true(trip_rate(worse, usual, "reliance") == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_real_worsening_trips)};
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
