/* LEACE, least-squares concept erasure (Belrose et al. 2023): the least change to a set of points
 * after which no linear model can tell anything about a concept from them. */
#ifndef EMO_TOPICS_LEACE_H
#define EMO_TOPICS_LEACE_H

#include "base/memory.h"
#include "topics/topics.h"

/* The affine map that erases. */
typedef struct eraser eraser;

/* `concepts` has a row for each point, and its columns may depend on each other, as one-hot labels
 * do. */
emo_status eraser_new(const point_set *points, const point_set *concepts, eraser **out,
                      emo_error *error);
void eraser_free(eraser *self);
DEFINE_AUTO(eraser)

/* For any points of that width. `erased` is shaped like them, and may be their own values. */
void eraser_apply(const eraser *self, const point_set *points, float *erased);

/* Makes a dense layer, with weights [outputs, width], answer a point as it did the erased point. */
void eraser_fold(const eraser *self, int outputs, float *weight, float *bias);

/* Finds the eraser of these points and applies it to them. */
emo_status leace_erase(const point_set *points, const point_set *concepts, float *erased,
                       emo_error *error);

#endif
