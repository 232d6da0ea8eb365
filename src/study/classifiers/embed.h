/* The `embed` study: a corpus's sentence embeddings as a NumPy file. */
#ifndef EMO_STUDY_EMBED_H
#define EMO_STUDY_EMBED_H

#include "study/study.h"

study_fn study_embed;

#endif
