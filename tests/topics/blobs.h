/* Seeded points with known clusters. */
#ifndef EMO_TESTS_TOPICS_BLOBS_H
#define EMO_TESTS_TOPICS_BLOBS_H

#include <stdint.h>

#include "base/memory.h"
#include "support/check.h"
#include "topics/topics.h"

/* Point p is centre p % blobs plus normal noise of deviation `spread`; centres are standard normal.
 * Released with free(). */
float *blobs_new(size_t count, int width, int blobs, double spread, uint64_t seed);

double distance_between(const point_set *points, size_t a, size_t b);

/* Checks that no cluster has points of two blobs, and returns the number of outliers. */
size_t assert_clusters_are_pure(const int32_t *clusters, size_t count, int blobs);

#endif
