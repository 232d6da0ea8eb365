/* What a classifier's outputs mean, and how they become answers. */
#ifndef EMO_STORE_CLASSIFIER_INFO_H
#define EMO_STORE_CLASSIFIER_INFO_H

#include "store/json_file.h"
#include "train/trainer.h"

typedef struct target_info {
    const char *name; /* "label", "appraisal" */
    task_kind task;
    int count;
    char *const *labels;
    const float *thresholds; /* [count], for TASK_MULTI; NULL: 0.5 for all */
    float temperature;       /* 1 leaves the logits as they are */
} target_info;

/* Targets take the head's outputs in order. */
typedef struct classifier_info {
    int target_count; /* 0: the model is no classifier */
    target_info targets[MAX_TARGETS];
    int max_length;   /* in tokens, special ones included */
    json_t *training; /* an object that is stored as it is, or NULL */
} classifier_info;

#endif
