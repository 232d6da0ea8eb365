/* Cross-validation of one or more tasks on the same folds. */
#ifndef EMO_STUDY_CROSSVAL_H
#define EMO_STUDY_CROSSVAL_H

#include "study/classifiers/targets.h"
#include "study/tasks/second_step.h"

/* Reads DATA. The paper's CNN gets enISEAR as the paper had it, with the leak in its masks. */
emo_status crossval_read(const settings *options, const progress *listener, corpus **out,
                         emo_error *error);

/* Fills in `result`, which docs/training.md and docs/appraisal.md describe. Finished fits are kept
 * in `place`, unless that is NULL. */
emo_status crossval_corpus(const settings *options, const corpus *data, const folder *place,
                           const progress *listener, json_t *result, emo_error *error);

/* The rest is shared by the files of this study. */

/* One task in one fold. */
typedef struct task_fold {
    fit planned;
    fit_result *result;
    fit_material material; /* of a second step, whose inputs differ between folds */
    classifier_inputs *inputs;
} task_fold;

typedef struct task_run {
    task_setup setup;
    task_fold *folds;
    float *answers;    /* [tested rows, its first target's labels] */
    float *appraisals; /* [tested rows, appraisals]: those predicted on the way, or NULL */
} task_run;

typedef struct crossval {
    task_list tasks;
    task_basis basis;
    int rounds, fold_count; /* the folds of all rounds */
    fit_rows *folds;
    int32_t *rows;   /* for each fold, all rows: to train on, for validation, to test */
    int32_t *tested; /* the test rows of all folds, end to end */
    size_t tested_count;

    task_run runs[TASK_END];
    task_fold *inner; /* [fold_count, INNER_FOLDS], for PIPELINE_PREDICTED */
    int32_t *inner_rows;
} crossval;

/* The paper's scores for gold appraisals are beyond any function of the majority's 0s and 1s, and
 * are matched by a model that reads the counts of votes. So its recipe reads those, if DATA has
 * them. */
static inline bool crossval_reads_votes(const crossval *self, task_id id) {
    return id == APPRAISAL_TO_EMOTION && self->basis.chosen->hofmann &&
           self->basis.data->appraisals.votes;
}

/* Runs the fits that read texts, then those that read their answers, and fills in the runs. */
emo_status crossval_run(crossval *self, const folder *place, const progress *listener,
                        emo_error *error);

/* Adds `tasks` and `comparisons`, and the first task's scores at the top level. */
emo_status crossval_score(const crossval *self, json_t *result, emo_error *error);

/* Adds `profiles` and `examples`, for the tasks that give any. */
emo_status crossval_illustrate(const crossval *self, json_t *result, emo_error *error);

#endif
