/* A study is a list of fits. A fit trains one classifier on some rows and answers others. */
#ifndef EMO_STUDY_FIT_H
#define EMO_STUDY_FIT_H

#include "stats/sample.h"
#include "study/classifiers/classifier.h"

/* What many fits share. All of it is borrowed. */
typedef struct fit_material {
    const classifier *model;
    const classifier_inputs *inputs;
    size_t rows;
    const int32_t *input_of; /* [rows]: each row's text in `inputs` */
    target goal;
    bool calibrate;     /* answer as a saved model would, with a threshold for each label */
    target second_goal; /* with `calibrate`: learnt beside `goal`, unless it has no labels */

    const int32_t *topics; /* [rows] for an adversary, with -1 to leave a row out; or NULL */
    int topic_count;
    float lambda;
    bool ramp_lambda;
    fit_fix fix;
} fit_material;

/* Changes with everything in the material that can change an answer. */
content_key fit_material_key(const fit_material *material);

typedef struct fit_rows {
    row_list train, validation, test;
} fit_rows;

typedef struct fit {
    const fit_material *material;
    fit_rows rows;
    uint64_t seed;
    content_key key;
    bool probed; /* see fit_probe.h */
} fit;

/* `material_key` is the material's, which is slow to make again for every fit. */
fit fit_plan(const fit_material *material, const content_key *material_key, fit_rows rows,
             uint64_t seed);

/* Shares, 0 to 1, of the test rows whose topic is named right. */
typedef struct probe_scores {
    double accuracy;    /* by the probe */
    double from_labels; /* from their true labels alone */
} probe_scores;

typedef struct fit_facts {
    double adversary_accuracy; /* 0 to 1 on the training rows; NaN without an adversary */
    double seconds;            /* in training steps */
    uint64_t tokens;
    uint32_t epoch;     /* the one kept, from 1 */
    uint32_t restarted; /* 1 if a first try collapsed */
    probe_scores probe; /* NaN unless the fit is probed */
} fit_facts;

typedef struct fit_result {
    fit_facts facts;
    /* Decided answers, [validation rows and then test rows, labels]: one-hot, 0 or 1, or ratings.
     * Those for a second goal follow in a table of their own. */
    float *answers;
    float *scores; /* with `calibrate`: probabilities or ratings, likewise; they follow `answers` */
} fit_result;

/* With room for the fit's answers. */
emo_status fit_result_new(const fit *planned, fit_result **out, emo_error *error);
void fit_result_free(fit_result *result);
DEFINE_AUTO(fit_result)

static inline size_t fit_answer_count(const fit *planned) {
    return (planned->rows.validation.count + planned->rows.test.count) *
           (size_t)(planned->material->goal.labels + planned->material->second_goal.labels);
}

/* Of its answers and its scores together. */
static inline size_t fit_value_count(const fit *planned) {
    return fit_answer_count(planned) * (planned->material->calibrate ? 2 : 1);
}

/* The training half of the fit, for a caller that keeps the model. */
fit_job fit_job_of(const fit *planned);

/* The same fit, followed by a probe if its material has topics. */
fit fit_with_probe(fit planned);

/* Trains and answers, on `queue`, which is on the classifier's device. */
emo_status fit_run(const fit *planned, stream *queue, const progress *listener, fit_result **out,
                   emo_error *error);

/* Copies the answers to their rows in [material->rows, labels] tables. `validation` may be NULL. */
void fit_scatter(const fit *planned, const fit_result *result, float *validation, float *test);

typedef struct fit_outputs {
    const float *answers, *scores; /* [rows, labels] */
} fit_outputs;

typedef struct fit_tables {
    fit_outputs validation, test;
} fit_tables;

/* The parts of a calibrated fit's result that are about its goal (0) or its second goal (1). */
fit_tables fit_target(const fit *planned, const fit_result *result, int index);

/* Whether every test row got the same answer, though their labels differ. */
bool fit_collapsed(const fit *planned, const fit_result *result);

#endif
