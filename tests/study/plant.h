/* Audits of planted corpora. The embeddings are made up here, so that what a classifier can see is
 * known: a noisy sign of the labels, and perhaps a clear one of the topic. */
#ifndef EMO_TESTS_STUDY_PLANT_H
#define EMO_TESTS_STUDY_PLANT_H

#include "study/audit/audit.h"
#include "support/result.h"

typedef struct plant {
    task_kind task;
    size_t rows;
    double dose; /* the share of rows whose topic follows their labels; the others draw one */
    double label_signal, topic_signal;
    size_t copies;  /* of the first row, after the others */
    bool own_signs; /* each topic shows the labels in its own way */
    bool discovered, reversed;
    const char *methods;
    int sample;
    int draw; /* each gives other rows and another seed */
} plant;

static const plant USUAL = {TASK_SINGLE, 2000, 0.5, 1.5, 4, .methods = "baseline"};

settings settings_for(const plant *design);

/* Writes the corpus to the current folder and audits it. `output` is NULL, or keeps the fits. */
emo_status try_audit(const plant *design, const settings *options, const char *output,
                     const progress *listener, json_t *result, emo_error *error);

json_t *audit(plant design);

#endif
