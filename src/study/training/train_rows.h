/* The rows of one `train` run: DATA's, with validation rows held out of them or read from a file.
 */
#ifndef EMO_STUDY_TRAIN_ROWS_H
#define EMO_STUDY_TRAIN_ROWS_H

#include "study/classifiers/targets.h"
#include "study/tasks/task.h"

typedef struct train_rows {
    corpus *data;
    task_list tasks;
    classifier_info info; /* its targets */
    fit_job job;          /* its data, rows, seed and adversary */
    const char **texts;   /* the inputs that job.data.input_of names */
    size_t text_count;

    corpus *validation; /* of --validation; its rows and texts follow those of `data` */
    int32_t *rows, *input_of, *topics;
    float *values[MAX_LABEL_SETS];
} train_rows;

emo_status train_rows_read(const settings *options, const progress *listener, train_rows **out,
                           emo_error *error);

/* Without a validation file, sets about `share` of the rows aside. */
emo_status train_rows_divide(train_rows *self, double share, emo_error *error);

void train_rows_free(train_rows *self);
DEFINE_AUTO(train_rows)

#endif
