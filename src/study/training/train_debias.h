/* train --debias: finds the topics, chooses the fix if asked to, and puts it in the run's job. */
#ifndef EMO_STUDY_TRAIN_DEBIAS_H
#define EMO_STUDY_TRAIN_DEBIAS_H

#include "study/audit/audit.h"
#include "study/fixes/method.h"
#include "study/training/train_rows.h"

/* Refuses what cannot work, before anything is read or written. */
emo_status debias_check_options(const settings *options, emo_error *error);

/* All of it is borrowed. */
typedef struct debias_request {
    const settings *options;
    train_rows *rows;
    const classifier *chosen;
    const classifier_inputs *inputs; /* of rows->texts; NULL if no task reads them */
    const folder *place;             /* keeps the fits that choose a fix */
    GPtrArray *leftovers;            /* receives their paths */
} debias_request;

typedef struct debiasing {
    topic_set *topics;
    method_setup setup; /* its material has the inputs to train on */
    json_t *record;     /* what the model says of its fix */
} debiasing;

/* Changes rows->job, which then borrows from `out`. */
emo_status debiasing_new(const debias_request *request, const progress *listener, debiasing **out,
                         emo_error *error);
void debiasing_free(debiasing *self);
DEFINE_AUTO(debiasing)

/* Says what was done, for a terminal. */
void debiasing_summarise(const debiasing *self, GString *summary);

#endif
