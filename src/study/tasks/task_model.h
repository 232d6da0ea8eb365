/* A saved model of any task: a classifier of texts, a second step, or one after the other. */
#ifndef EMO_STUDY_TASK_MODEL_H
#define EMO_STUDY_TASK_MODEL_H

#include "study/classifiers/saved_classifier.h"
#include "study/tasks/second_step.h"

/* Where a model of two steps keeps the second, which is a model folder of its own. */
#define SECOND_STEP_FOLDER "second-step"

/* For one thread at a time. */
typedef struct task_model {
    task_id task;         /* NO_TASK for a model from elsewhere */
    classifier_info info; /* of the logits that it gives: the labels', then any appraisals' */
    int outputs;

    saved_classifier *text, *step; /* one of them may be NULL */
    target_info appraisals;        /* those that it reads or predicts; the count may be 0 */
    appraisal_scale scale;
    char **appraisal_names;
} task_model;

emo_status task_model_open(const settings *options, const progress *listener, task_model **out,
                           emo_error *error);
void task_model_free(task_model *self);
DEFINE_AUTO(task_model)

/* A new object for a saved model's `training`, from which task_model_open learns the above. */
json_t *task_model_json(task_id id, const corpus *data);

/* As saved_classifier_run. If there is a second step, `grounds`, unless NULL, receives for each
 * text what task_model_decide takes, released with free(). */
emo_status task_model_run(task_model *self, embed_request request, const progress *listener,
                          float **logits, float **grounds, size_t *cut, emo_error *error);

/* The values in one text's grounds: its appraisals, then for a joint model its labels' scores. */
static inline int task_model_grounds(const task_model *self) {
    return self->appraisals.count + (self->task == JOINT ? self->info.targets[0].count : 0);
}

/* The second step alone. `logits` receives [count, labels], released with free(). */
emo_status task_model_decide(task_model *self, const float *grounds, size_t count, float **logits,
                             emo_error *error);

/* The grounds of a model without a first step: `data`'s appraisals, released with free(). */
emo_status task_model_read_grounds(const task_model *self, const corpus *data, float **grounds,
                                   emo_error *error);

/* The same from one line of numbers. */
emo_status task_model_parse_grounds(const task_model *self, const char *line, size_t number,
                                    float *grounds, emo_error *error);

#endif
