/* The commands that make and use classifiers. See docs/training.md. */
#ifndef EMO_STUDY_TRAINING_H
#define EMO_STUDY_TRAINING_H

#include "study/study.h"

/* The version of their JSON results. */
enum { TRAINING_FORMAT = 1 };

study_fn study_train;
study_fn study_predict;
study_fn study_evaluate;

#endif
