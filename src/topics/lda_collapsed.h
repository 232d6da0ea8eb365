/* Fitting LDA by collapsed variational Bayes of order zero, CVB0. */
#ifndef EMO_TOPICS_LDA_COLLAPSED_H
#define EMO_TOPICS_LDA_COLLAPSED_H

#include "topics/lda.h"

/* It keeps a float for each entry of the matrix and each topic. */
emo_status lda_fit_collapsed(const word_counts *matrix, uint64_t seed, const progress *listener,
                             lda_model *model, emo_error *error);

#endif
