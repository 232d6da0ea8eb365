#include "blobs.h"

#include <math.h>

#include "base/random.h"

float *blobs_new(size_t count, int width, int blobs, double spread, uint64_t seed) {
    float *values = array_new(count * width, sizeof *values);
    rng noise = rng_derive(seed, "noise", 0);
    for (size_t point = 0; point < count; point++) {
        rng centre = rng_derive(seed, "centre", point % blobs);
        for (int i = 0; i < width; i++)
            values[point * width + i] = (float)(rng_normal(&centre) + spread * rng_normal(&noise));
    }
    return values;
}

double distance_between(const point_set *points, size_t a, size_t b) {
    double square = 0;
    for (int i = 0; i < points->width; i++)
        square += pow((double)point_at(points, a)[i] - point_at(points, b)[i], 2);
    return sqrt(square);
}

size_t assert_clusters_are_pure(const int32_t *clusters, size_t count, int blobs) {
    AUTO_FREE size_t *last_member = array_new(count, sizeof *last_member);
    size_t outliers = 0;
    for (size_t point = 0; point < count; point++)
        if (clusters[point] == OUTLIER)
            outliers++;
        else
            last_member[clusters[point]] = point;
    for (size_t point = 0; point < count; point++)
        if (clusters[point] != OUTLIER)
            assert_int_equal(last_member[clusters[point]] % blobs, point % blobs);
    return outliers;
}
