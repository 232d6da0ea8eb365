/* The nearest other points that each point has met so far. Candidates are totally ordered, so the
 * lists depend on which pairs were compared, and not on which thread did so, or when. */
#ifndef EMO_TOPICS_NEAREST_H
#define EMO_TOPICS_NEAREST_H

#include <glib.h>

#include "topics/cosines.h"

enum { NEAREST_LOCKS = 4096 };

typedef struct nearest_lists {
    const directions *from;
    int k;
    int32_t *indices;      /* [count, k]; -1 where nothing has come yet */
    float *cosines;        /* [count, k], falling; of two that are equal, the lower index first */
    _Atomic float *bounds; /* each point's k-th cosine, which can be read without its lock */
    GMutex locks[NEAREST_LOCKS];
} nearest_lists;

emo_status nearest_lists_new(const directions *from, int k, nearest_lists **out, emo_error *error);
void nearest_lists_free(nearest_lists *self);
DEFINE_AUTO(nearest_lists)

/* Offers the rows to the columns, and the columns to the rows. A pair may meet more than once. */
emo_status nearest_compare(nearest_lists *self, multiplier *own, point_list rows,
                           point_list columns, emo_error *error);

#endif
