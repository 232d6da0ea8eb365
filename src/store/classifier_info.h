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
    json_t *words; /* of a model that reads words: {words: [those with the ids 1, 2, ...], ...} */
} classifier_info;

const char *activation_name(activation kind);

/* The two readers leave pointers into the JSON, and into memory that they add to `owned`. */

/* Reads id2label and problem_type of a config.json, for a head with `outputs` outputs. */
emo_status classifier_info_read_hub(const json_t *config, int outputs, GPtrArray *owned,
                                    classifier_info *out, emo_error *error);
void classifier_info_write_hub(const classifier_info *classifier, json_t *config);

/* Reads and writes the members of our own file that describe the classifier and its head. */
emo_status classifier_info_read(json_t *manifest, GPtrArray *owned, classifier_info *out,
                                head_config *head, emo_error *error);
emo_status classifier_info_write(const classifier_info *classifier, const head_config *head,
                                 json_t *manifest, emo_error *error);

#endif
