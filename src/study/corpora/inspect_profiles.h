/* Each label's appraisal profile, alone and beside Smith and Ellsworth's. */
#ifndef EMO_STUDY_INSPECT_PROFILES_H
#define EMO_STUDY_INSPECT_PROFILES_H

#include "corpus/corpus.h"
#include "study/study.h"

/* Adds nothing unless the corpus has both labels and appraisals. */
emo_status inspect_profiles(const corpus *data, study_output *output, emo_error *error);

#endif
