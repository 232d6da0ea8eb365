/* --lambda-sweep: gradient reversal at several strengths. Each fit of the plan is run at all of
 * them, and takes the one that does best on its own validation rows. So neither its test rows nor
 * its held-out topic have a say. */
#ifndef EMO_STUDY_AUDIT_SWEEP_H
#define EMO_STUDY_AUDIT_SWEEP_H

#include "study/audit/audit_scores.h"

enum { MOST_LAMBDAS = 12 };

typedef struct lambda_list {
    size_t count;
    float values[MOST_LAMBDAS]; /* rising */
} lambda_list;

/* Numbers joined by commas; NULL gives an empty list. */
emo_status lambdas_parse(const char *text, lambda_list *out, emo_error *error);

typedef struct audit_sweep {
    size_t count;
    fit_material materials[MOST_LAMBDAS];
    method_scores *scores[MOST_LAMBDAS]; /* had every fit taken that strength */
    size_t chosen[MOST_LAMBDAS];         /* the fits that did */
    size_t commonest;
} audit_sweep;

typedef struct sweep_request {
    const audit_subject *subject;
    const audit_plan *plan;
    const constant_scores *constant;
    const folder *place; /* may be NULL */
} sweep_request;

/* Replaces each of one method's `fits` by its best variant, which borrows from `out`. */
emo_status audit_sweep_run(const sweep_request *request, fit *fits, const progress *listener,
                           audit_sweep **out, emo_error *error);
void audit_sweep_free(audit_sweep *sweep);
DEFINE_AUTO(audit_sweep)

#endif
