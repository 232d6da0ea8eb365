/* The rules that turn an audit's numbers into verdicts. */
#ifndef EMO_STUDY_AUDIT_VERDICTS_H
#define EMO_STUDY_AUDIT_VERDICTS_H

#include "study/audit/audit_scores.h"

/* More than this share of collapsed fits makes a method's findings invalid. */
#define MOST_COLLAPSED 0.1

typedef struct data_findings {
    finding association;
    finding check; /* the association of the topics found with the labels erased */
} data_findings;

data_findings judge_data(const audit_subject *subject);

typedef struct method_findings {
    finding gap, excess_gap, reliance;
    finding reliance_check;
} method_findings;

method_findings judge_method(const audit_subject *subject, const audit_plan *plan,
                             const method_scores *scores);

#endif
