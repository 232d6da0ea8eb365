/* Why a model answered as it did. Every figure comes from running that model on changed input. */
#ifndef EMO_STUDY_EXPLAIN_H
#define EMO_STUDY_EXPLAIN_H

#include "study/tasks/task_model.h"

/* One answer. `text` is NULL for a model that reads only appraisals, and `grounds` for one that
 * reads none. */
typedef struct answer_case {
    const char *text;
    const float *logits, *grounds;
} answer_case;

/* Fills in `explanation`, an object that docs/appraisal.md describes. */
emo_status explain(task_model *saved, answer_case given, json_t *explanation, emo_error *error);

/* Its parts. The first adds `words`; the second `change`, and with it `reason` and a `weight` for
 * each entry of `appraisals`. */
emo_status explain_words(task_model *saved, const char *text, json_t *explanation,
                         emo_error *error);
emo_status explain_second_step(task_model *saved, answer_case given, json_t *explanation,
                               emo_error *error);

#endif
