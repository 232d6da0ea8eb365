/* emotopic agreement: Cohen's kappa between annotators' files, and against their majority. */
#ifndef EMO_STUDY_AGREEMENT_H
#define EMO_STUDY_AGREEMENT_H

#include "study/study.h"

study_fn study_agreement;

#endif
