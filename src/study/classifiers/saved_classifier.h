/* A classifier from a folder or the hub, ready to answer. */
#ifndef EMO_STUDY_SAVED_CLASSIFIER_H
#define EMO_STUDY_SAVED_CLASSIFIER_H

#include "study/classifiers/classifier.h"

/* For one thread at a time; it spreads its work over the whole device. */
typedef struct saved_classifier saved_classifier;

/* Opens options->model. It also reads device, precision and max_length, and for a frozen
 * classifier encoder and no_cache. */
emo_status saved_classifier_open(const settings *options, const progress *listener,
                                 saved_classifier **out, emo_error *error);
void saved_classifier_free(saved_classifier *self);
DEFINE_AUTO(saved_classifier)

const classifier_info *saved_classifier_info(const saved_classifier *self);

/* `logits` receives [count, the labels of all targets] finite numbers, released with free(). The
 * number of texts that were too long is added to `cut`. */
emo_status saved_classifier_run(saved_classifier *self, embed_request request,
                                const progress *listener, float **logits, size_t *cut,
                                emo_error *error);

/* The width of the vectors that it reads; 0 if it reads texts. */
int saved_classifier_features(const saved_classifier *self);

/* The same for [count, that width] values. */
emo_status saved_classifier_run_features(saved_classifier *self, const float *features,
                                         size_t count, float **logits, emo_error *error);

#endif
