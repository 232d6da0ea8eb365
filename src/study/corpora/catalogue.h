/* emotopic corpus: listing the published corpora, and downloading some. */
#ifndef EMO_STUDY_CATALOGUE_H
#define EMO_STUDY_CATALOGUE_H

#include "study/study.h"

study_fn study_catalogue;

#endif
