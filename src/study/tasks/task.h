/* What --task names: ways from a text, through appraisals or not, to its label. Most are those of
 * Hofmann et al. 2020, figure 1. See docs/appraisal.md. */
#ifndef EMO_STUDY_TASK_H
#define EMO_STUDY_TASK_H

#include "corpus/corpus.h"
#include "study/fits/fit.h"

/* A task comes after those that it builds on. */
typedef enum task_id {
    NO_TASK,
    TEXT_TO_EMOTION,
    TEXT_TO_APPRAISAL,
    PIPELINE,
    PIPELINE_PREDICTED,
    APPRAISAL_TO_EMOTION,
    MULTITASK,
    JOINT,
    ENSEMBLE,
    ORACLE,
    ENSEMBLE_ORACLE,
    TASK_END,
} task_id;

typedef enum task_reading {
    READS_NOTHING, /* it only chooses among other tasks' answers, and is told which is right */
    READS_TEXTS,
    READS_APPRAISALS,
} task_reading;

typedef struct task_spec {
    const char *name, *description;
    task_reading reads; /* of the task's own fit */
    task_id input;      /* the task that it builds on */
    task_id rival;      /* an oracle's other choice */
    bool needs_classes; /* one label for each row */
    bool only_crossval; /* it is a yardstick, not a model to save */
    int hofmann_epochs;
    double hofmann_f1; /* the paper's Tables 4 and 5, or 0 */
} task_spec;

const task_spec *task_at(task_id id);

/* NO_TASK for an unknown name, and for NULL. */
task_id task_find(const char *name);

typedef struct task_list {
    int count;
    task_id asked[TASK_END];
    bool needed[TASK_END]; /* those, and all that they build on */
    bool reads_texts, uses_appraisals;
} task_list;

/* From --task, or else what the data and the recipe suggest. `saving` is for train. */
emo_status tasks_choose(const settings *options, const corpus *data, bool saving, task_list *out,
                        emo_error *error);

/* Opens the classifier; or, if no task reads texts, the one for appraisals. */
emo_status tasks_open(const task_list *tasks, const settings *options, classifier_kind usual,
                      const corpus *data, const progress *listener, classifier **out,
                      emo_error *error);

/* The share of training rows to set aside: none for a recipe that keeps its last epoch. */
static inline double validation_share(const settings *options, const classifier *chosen) {
    return chosen->recipe.choice == KEEP_LAST ? 0 : options->validation_share;
}

/* What all tasks of one run share. All of it is borrowed. */
typedef struct task_basis {
    const corpus *data;
    const classifier_info *info; /* the labels, if there are any, and then the appraisals */
    const fit_job *job;
    const classifier *chosen;
    const classifier_inputs *inputs; /* of the texts; NULL if no task reads them */
} task_basis;

/* One task's own fit, but for its rows. `material` points into it, so it must not be moved. A task
 * that reads appraisals still needs its inputs. */
typedef struct task_setup {
    classifier model;
    classifier_info info;
    fit_material material;
    float *class_weights;
} task_setup;

emo_status task_setup_init(task_setup *self, task_id id, const task_basis *basis, emo_error *error);
void task_setup_clear(task_setup *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(task_setup, task_setup_clear)

#endif
