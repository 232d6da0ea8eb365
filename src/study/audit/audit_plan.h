/* Which rows each of an audit's fits trains on, validates on and answers. Every method follows the
 * same plan.
 *
 * A *model* is one fit for each fold that is run; together they answer every tested row once. The
 * first model sees all topics. Then comes one for each held-out topic of each *run*: run 0 has the
 * real topics, and the later ones are controls, with topics shuffled among rows of like labels. */
#ifndef EMO_STUDY_AUDIT_PLAN_H
#define EMO_STUDY_AUDIT_PLAN_H

#include "study/audit/audit_subject.h"
#include "study/fits/fit.h"

/* A topic is held out if it is among the largest and has enough units to be scored. */
enum { MOST_HELD_OUT = 40, FEWEST_HELD_OUT_UNITS = 10, USUAL_AUDIT_FOLDS = 3 };

typedef struct audit_plan {
    int folds, folds_run;
    double validation_share; /* of the rows outside a fold */
    size_t runs;             /* 1 + controls; 0 if fewer than two topics can be held out */
    size_t held_out;         /* 0 if `runs` is */
    int32_t held_out_ids[MOST_HELD_OUT];
    bool counted[MOST_HELD_OUT]; /* in the headline: the topic does not name feelings */
    int32_t *columns; /* [runs, rows]: the place of the row's topic among those held out, or -1 */
    int32_t *fold_of; /* [rows]; `folds` for a surplus row */
    row_list tested;  /* the rows of the folds that are run */
    row_list validating; /* the rows that validate in any of them */

    size_t fits;    /* of one method: models × folds_run */
    fit_rows *rows; /* [fits] */
    int32_t *lists; /* what all the row lists point into */
} audit_plan;

/* Unless --folds is given, `costly` fits test only the first fold, and the thesis's recipe three of
 * ten. */
emo_status audit_plan_new(const audit_subject *subject, bool costly, audit_plan **out,
                          emo_error *error);
void audit_plan_free(audit_plan *plan);
DEFINE_AUTO(audit_plan)

static inline size_t plan_model(const audit_plan *plan, size_t run, size_t held_out) {
    return 1 + run * plan->held_out + held_out;
}

/* Where a fit stands in the plan. */
typedef struct fit_place {
    size_t run, fold;
    int column; /* of the topic that it lacks; -1 for none */
} fit_place;

fit_place plan_place(const audit_plan *plan, size_t fit_index);

static inline bool plan_tests(const audit_plan *plan, size_t row) {
    return plan->fold_of[row] < plan->folds_run;
}

/* Writes one method's `plan->fits` fits, model by model. */
void audit_plan_fits(const audit_plan *plan, const fit_material *material, uint64_t seed,
                     fit *fits);

#endif
