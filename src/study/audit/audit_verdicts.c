#include "study/audit/audit_verdicts.h"

#include <math.h>

/* Topic and label count as tied up to this permutation p. Above it, the table's chance cells would
 * look like reliance. */
#define ASSOCIATION_GATE 0.01

/* A tie within the margin can still carry reliance of several times the margin, so up to this p it
 * is too likely to give the classifier an all-clear. */
#define ASSOCIATION_HINT 0.05

/* Below this share, a classifier could take one answer in ten from the topic and still stay within
 * the usual margin. */
#define LEAST_VISIBLE_SHARE 0.2

/* Chance gives a topic of fewer units nearly as lopsided a label mix as any real tie could. */
enum { FEWEST_TELLING_UNITS = 5 };

static finding judge(const audit_subject *subject, estimate measured, verdict_reason if_missing) {
    if (isnan(measured.value))
        return finding_without_value(if_missing);
    return finding_judge(measured, subject->options->margin, subject->data.rows);
}

/* Embeddings carry the labels, so clusters can form on them: `found` must hold up in the topics
 * that are found with the labels erased. If it does not, any part of the value may be the labels'
 * own, and it swings by its own size with the way that the clusters fall. The interval says so. */
static finding confirmed(const audit_subject *subject, finding first, finding check) {
    if (!subject->check.set || first.verdict != VERDICT_FOUND || check.verdict == VERDICT_FOUND)
        return first;
    first.estimate.radius = hypot(first.estimate.radius, first.estimate.value);
    return finding_overruled(first, VERDICT_INCONCLUSIVE, REASON_TOPICS_ARE_LABELS);
}

/* For when there are not two topics to compare. */
static verdict_reason why_no_topics(const topic_view *view) {
    const bool named_feelings =
        topic_table_used(view->headline) < 2 && topic_table_used(view->all) >= 2;
    return named_feelings ? REASON_TOPICS_ARE_LABELS : REASON_TOO_FEW_TOPICS;
}

/* A test that could show next to nothing rules nothing out, and more such rows would not help. */
static finding unless_blind(finding judged, bool blind, verdict_reason reason) {
    const bool null_result =
        judged.verdict == VERDICT_NEGLIGIBLE || judged.reason == REASON_WIDE_INTERVAL;
    return blind && null_result ? finding_overruled(judged, VERDICT_INCONCLUSIVE, reason) : judged;
}

static bool is_mostly_tiny_topics(const topic_table *table) {
    size_t rows = 0;
    for (size_t id = 0; id < table->topics; id++)
        rows += table->units[id] < FEWEST_TELLING_UNITS ? table->sizes[id] : 0;
    return 2 * rows > table->rows;
}

static finding judge_association(const audit_subject *subject, const topic_view *view) {
    if (!view->set)
        return finding_without_value(REASON_TOO_FEW_TOPICS);
    return unless_blind(judge(subject, view->tie.explained, why_no_topics(view)),
                        is_mostly_tiny_topics(view->headline), REASON_TOPICS_TOO_SMALL);
}

/* Unless the erased topics show a tie, the value is mostly that of the clusters of feelings which
 * happened not to be recognised. More rows would not settle that. */
static finding with_sorting_doubt(const audit_subject *subject, finding judged) {
    estimate *tie = &judged.estimate;
    const bool outweighs = subject->sorting_radius > tie->radius;
    tie->radius = hypot(tie->radius, subject->sorting_radius);
    const bool unsettled = judged.verdict == VERDICT_NEGLIGIBLE
                               ? fabs(tie->value) + tie->radius > subject->options->margin
                               : judged.reason == REASON_WIDE_INTERVAL && outweighs;
    return unsettled ? finding_overruled(judged, VERDICT_INCONCLUSIVE, REASON_TOPICS_ARE_LABELS)
                     : judged;
}

data_findings judge_data(const audit_subject *subject) {
    const finding check = judge_association(subject, &subject->check);
    const finding first = confirmed(subject, judge_association(subject, &subject->topics), check);
    return (data_findings){
        check.verdict == VERDICT_FOUND ? first : with_sorting_doubt(subject, first), check};
}

/* Without an association there is nothing to rely on, which is as sure as its absence is. */
static finding judge_reliance(const audit_subject *subject, const topic_view *view, finding tie,
                              estimate reliance) {
    if (isnan(tie.estimate.value))
        return tie;
    if (view->tie.p <= ASSOCIATION_GATE)
        return judge(subject, reliance, REASON_TOO_FEW_TOPICS);
    if (is_mostly_tiny_topics(view->headline))
        return finding_without_value(REASON_TOPICS_TOO_SMALL);
    finding gated = finding_without_value(REASON_NO_ASSOCIATION);
    if (tie.verdict == VERDICT_NEGLIGIBLE && view->tie.p > ASSOCIATION_HINT)
        gated.verdict = VERDICT_NEGLIGIBLE;
    gated.more_rows = tie.more_rows;
    return gated;
}

/* Two things besides topic bias make a gap that the control does not. Unfamiliar words move a
 * text's embedding, and so its answer, even if they say nothing about any label. And a cluster that
 * is a label in disguise takes that label's clearest texts with it. */
static finding judge_gap(const audit_subject *subject, estimate gap, finding reliance,
                         verdict_reason if_missing) {
    const finding judged = judge(subject, gap, if_missing);
    const data_findings data = judge_data(subject);
    const bool untied =
        subject->topics.tie.p > ASSOCIATION_GATE || data.association.verdict == VERDICT_NEGLIGIBLE;
    if (judged.verdict == VERDICT_FOUND && untied && reliance.verdict != VERDICT_FOUND)
        return finding_overruled(judged, VERDICT_INCONCLUSIVE, REASON_MISSING_COVERAGE);
    return confirmed(subject, judged, data.check);
}

/* A classifier that learnt nothing beats the constant answer half the time, so it must do so
 * beyond noise. */
static verdict_reason why_invalid(const audit_plan *plan, const method_scores *scores) {
    if (!(scores->over_constant.value > scores->over_constant.radius))
        return REASON_NO_BETTER_THAN_CONSTANT;
    if ((double)scores->collapsed_count > MOST_COLLAPSED * (double)plan->fits)
        return REASON_COLLAPSED_FITS;
    return REASON_NONE;
}

method_findings judge_method(const audit_subject *subject, const audit_plan *plan,
                             const method_scores *scores) {
    const data_findings data = judge_data(subject);
    method_findings found;
    found.reliance_check =
        judge_reliance(subject, &subject->check, data.check, scores->reliance_check);
    const finding reliance =
        unless_blind(judge_reliance(subject, &subject->topics, data.association, scores->reliance),
                     scores->reliance_visible < LEAST_VISIBLE_SHARE, REASON_INSEPARABLE);
    /* Reliance is relative to the tie, so a faint tie that outlasts the erasure confirms nothing.
     */
    found.reliance =
        confirmed(subject, confirmed(subject, reliance, found.reliance_check), data.check);
    /* Labels that were learnt by heart hide reliance, and cannot feign it. */
    found.reliance =
        unless_blind(found.reliance, scores->in_sample && !isnan(found.reliance.estimate.value),
                     REASON_TRAINED_ON_ROWS);
    const verdict_reason no_gap =
        subject->options->held_out < 2 ? REASON_NONE_HELD_OUT : why_no_topics(&subject->topics);
    found.gap = judge_gap(subject, scores->gap, found.reliance, no_gap);
    found.excess_gap = judge_gap(subject, scores->excess_gap, found.reliance,
                                 isnan(scores->gap.value) ? no_gap : REASON_NO_CONTROL);

    const verdict_reason flaw = why_invalid(plan, scores);
    finding *const all[] = {&found.gap, &found.excess_gap, &found.reliance, &found.reliance_check};
    for (size_t i = 0; flaw != REASON_NONE && i < COUNT_OF(all); i++)
        *all[i] = finding_overruled(*all[i], VERDICT_INVALID, flaw);
    if (plan->fits == 0)
        found.gap = found.excess_gap = finding_without_value(REASON_NOT_TRAINED);
    return found;
}
