/* How topic and label go together in one fit's training rows, in the forms that the fixes take.
 * Only training rows are counted, and the tables have values for all of the job's rows. They are
 * released with free(). */
#ifndef EMO_STUDY_FIT_TIE_H
#define EMO_STUDY_FIT_TIE_H

#include "study/classifiers/classifier.h"

/* train_data's `row_weights` under which topic and label are independent, to the power of the fix's
 * strength. Rows without a topic weigh 1. */
emo_status tie_weights(const fit_job *job, float **weights, emo_error *error);

/* train_data's `offsets`: what a model that knows only the topic adds to the best constant answer's
 * logits or ratings, times the fix's strength. 0 for rows without a topic. */
emo_status tie_offsets(const fit_job *job, float **offsets, emo_error *error);

/* [job->rows, topics]: the least-squares guess at each row's one-hot topic from its first target's
 * labels. For single labels that is P(topic | label); for others it may leave 0 to 1. */
emo_status tie_expected_topics(const fit_job *job, float **expected, emo_error *error);

#endif
