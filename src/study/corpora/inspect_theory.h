/* A corpus's appraisal profiles beside those of Smith and Ellsworth (1985). */
#ifndef EMO_STUDY_INSPECT_THEORY_H
#define EMO_STUDY_INSPECT_THEORY_H

#include "corpus/corpus.h"
#include "study/study.h"

/* `means` is [labels, appraisals]. Adds nothing unless they share an appraisal and three emotions.
 */
void inspect_theory(const corpus *data, const double *means, study_output *output);

#endif
