/* Approximate neighbours: each point is compared only with the points of the cells near it. */
#ifndef EMO_TOPICS_PROBING_H
#define EMO_TOPICS_PROBING_H

#include "topics/nearest.h"

/* Fills every list. `recall` receives the share of the true neighbours that this finds, as measured
 * on a sample of the points. `stage` says where progress goes. Needs k < TILE_ROWS < the points. */
emo_status probe_cells(nearest_lists *lists, const cosine_job *stage, double *recall,
                       emo_error *error);

#endif
