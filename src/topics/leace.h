/* LEACE, least-squares concept erasure (Belrose et al. 2023): the least change to a set of points
 * after which no linear model can tell anything about a concept from them. */
#ifndef EMO_TOPICS_LEACE_H
#define EMO_TOPICS_LEACE_H

#include "base/error.h"
#include "topics/topics.h"

/* `concepts` has a row for each point, and its columns may depend on each other, as one-hot labels
 * do. `erased` is shaped like the points. */
emo_status leace_erase(const point_set *points, const point_set *concepts, float *erased,
                       emo_error *error);

#endif
