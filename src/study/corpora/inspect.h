/* inspect: what the reader made of a file. */
#ifndef EMO_STUDY_INSPECT_H
#define EMO_STUDY_INSPECT_H

#include "study/study.h"

study_fn study_inspect;

#endif
