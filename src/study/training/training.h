/* The commands that make and use classifiers. See docs/training.md. */
#ifndef EMO_STUDY_TRAINING_H
#define EMO_STUDY_TRAINING_H

#include "study/study.h"

study_fn study_train;
study_fn study_predict;
study_fn study_evaluate;

#endif
