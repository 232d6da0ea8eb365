/* All that one audit holds, from its subject to its scores. */
#ifndef EMO_STUDY_AUDIT_STATE_H
#define EMO_STUDY_AUDIT_STATE_H

#include "study/audit/audit_sample.h"
#include "study/audit/audit_sweep.h"
#include "study/audit/given/given_answers.h"
#include "study/fixes/method.h"

typedef struct audit_state {
    const classifier *model;      /* borrowed */
    const given_answers *given;   /* borrowed; in place of `model` */
    size_t cut;                   /* texts too long for the classifier */
    audit_subject *whole;         /* all rows: what is said about the data */
    audit_sample *sampled;        /* NULL unless the classifiers get only some of them */
    const audit_subject *subject; /* one of the two: what is said about classifiers */
    audit_plan *plan;
    method_list methods;
    classifier_inputs *inputs;
    method_setup setups[METHOD_COUNT];
    fit *fits; /* [methods, plan->fits] */
    constant_scores *constant;
    audit_sweep *sweep; /* NULL unless an adversary's strength was chosen */
    method_scores *scores[METHOD_COUNT];
} audit_state;

#endif
