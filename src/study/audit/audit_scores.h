/* From one method's finished fits to its numbers. Verdicts are audit_verdicts.h's. */
#ifndef EMO_STUDY_AUDIT_SCORES_H
#define EMO_STUDY_AUDIT_SCORES_H

#include "stats/gap.h"
#include "study/audit/audit_details.h"
#include "study/audit/audit_plan.h"
#include "study/fits/runner.h"

/* One set of answers, scored on the tested rows. */
typedef struct answer_scores {
    float *answers; /* [rows, labels] */
    metrics *metrics;
    double plain, balanced, against_topic;
    size_t against_topic_rows;
} answer_scores;

/* The best constant answer, which every score is set beside. */
typedef struct constant_scores {
    answer_scores scores;
    double by_topic[MOST_HELD_OUT];
    double in_topic;
} constant_scores;

emo_status constant_scores_new(const audit_subject *subject, const audit_plan *plan,
                               constant_scores **out, emo_error *error);
void constant_scores_free(constant_scores *constant);
DEFINE_AUTO(constant_scores)

typedef struct method_scores {
    answer_scores seen; /* of the model that saw every topic */
    double validation_balanced, validation_reliance;
    double *validation_by_fit; /* [plan->fits]: the same of each fit, on its own rows */
    double adversary_accuracy; /* in points; NaN without an adversary */
    probe_scores probe;        /* the mean over folds */
    estimate over_constant;    /* the plain score less the constant answer's */
    estimate balanced_gain;    /* over the baseline; NaN for the baseline */

    size_t runs;
    gap_matrix **matrices;    /* [runs] */
    estimate gap, excess_gap; /* NaN without two counted topics, or without a control */

    estimate reliance, reliance_check; /* before the gate */
    estimate *reliance_by_label;
    double reliance_visible; /* the share of the leanings in which reliance can show */
    double reliance_noise;   /* the share of random labels that would give all of it */

    bool *collapsed; /* [plan->fits] */
    size_t collapsed_count, restarted;
    bool in_sample; /* the scorer's */
} method_scores;

/* What the scoring of all methods shares. */
typedef struct audit_scorer {
    const audit_subject *subject;
    const audit_plan *plan;
    const constant_scores *constant;
    const fit *fits; /* [methods, plan->fits] */
    finished_fits *finished;
    audit_details *details; /* receives the answers */

    /* For a plan without fits: [rows, labels] answers, and whether they come from a classifier that
     * was trained on those rows. */
    const float *given;
    bool in_sample;
} audit_scorer;

/* `baseline` is NULL for the baseline itself. */
emo_status method_scores_new(const audit_scorer *scorer, size_t method_index,
                             const method_scores *baseline, method_scores **out, emo_error *error);
void method_scores_free(method_scores *scores);
DEFINE_AUTO(method_scores)

#endif
