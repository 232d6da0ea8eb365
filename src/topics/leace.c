/* With S the covariance of the points x and C their covariance with the concepts, the paper's
 * theorem 4.2 is  x - S^½ P S^-½ (x - mean),  where P projects onto the columns of S^-½ C. That
 * equals  x - C (C' S⁻¹ C)⁺ C' S⁻¹ (x - mean),  which needs no root of S, only its Cholesky factor.
 */
#include "topics/leace.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "topics/vector.h"

enum { CHUNK = 128 };

/* Added to S as a share of its mean variance. The erasure is exact whatever it is. */
static const double RIDGE = 1e-7;
/* A direction of the concepts that the points explain less than this share of the best is noise. */
static const double NEGLIGIBLE = 1e-9;

/* Moments of the points and the concepts side by side: `width` columns, then `concepts` more. */
typedef struct moments {
    int width, concepts;
    double *means;
    double *scatter; /* [width + concepts, width]: the lower half of S, then C', both times n */
} moments;

VECTORISED static double dot(const double *a, const double *b, int count) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void add_means(const point_set *points, double *means) {
    for (size_t point = 0; point < points->count; point++)
        for (int column = 0; column < points->width; column++)
            means[column] += point_at(points, point)[column];
    for (int column = 0; column < points->width; column++)
        means[column] /= (double)points->count;
}

static void centre_and_transpose(const point_set *points, size_t first, int count,
                                 const double *means, double *columns) {
    for (int i = 0; i < count; i++)
        for (int column = 0; column < points->width; column++)
            columns[column * CHUNK + i] = point_at(points, first + i)[column] - means[column];
}

static emo_status measure(const point_set *points, const point_set *concepts, const moments *out,
                          emo_error *error) {
    const int width = out->width, all = width + out->concepts;
    AUTO_FREE double *columns = NULL;
    TRY_ALLOC(columns, (size_t)all * CHUNK, error);
    add_means(points, out->means);
    add_means(concepts, out->means + width);
    for (size_t first = 0; first < points->count; first += CHUNK) {
        const int count = points->count - first < CHUNK ? (int)(points->count - first) : CHUNK;
        centre_and_transpose(points, first, count, out->means, columns);
        centre_and_transpose(concepts, first, count, out->means + width, columns + width * CHUNK);
        for (int a = 0; a < all; a++)
            for (int b = 0; b <= a && b < width; b++)
                out->scatter[a * width + b] += dot(columns + a * CHUNK, columns + b * CHUNK, count);
    }
    return EMO_OK;
}

/* Sets `solved`, [concepts, width], to (S⁻¹ C)'. Destroys S. */
static bool solve(const moments *found, double *solved) {
    const int width = found->width;
    double trace = 0;
    for (int i = 0; i < width; i++)
        trace += found->scatter[i * width + i];
    for (int i = 0; i < width; i++)
        found->scatter[i * width + i] += trace > 0 ? RIDGE * trace / width : 1;
    memcpy(solved, found->scatter + width * width, sizeof *solved * found->concepts * width);
    return !LAPACKE_dposv(LAPACK_COL_MAJOR, 'U', width, found->concepts, found->scatter, width,
                          solved, width);
}

/* Row r of `out` is `matrix`, [concepts, width], weighted by eigenvector r over its value's root.
 */
static void combine(const moments *found, const double *vectors, const double *values,
                    const double *matrix, double *out) {
    const int concepts = found->concepts, width = found->width;
    for (int r = 0; r < concepts; r++) {
        if (!(values[r] > NEGLIGIBLE * values[concepts - 1] && values[r] > 0))
            continue;
        for (int c = 0; c < concepts; c++) {
            const double weight = vectors[r * concepts + c] / sqrt(values[r]);
            for (int i = 0; i < width; i++)
                out[r * width + i] += weight * matrix[c * width + i];
        }
    }
}

/* Factors the erasure as  writes' reads,  both [concepts, width]. */
static emo_status factor(const moments *found, double *reads, double *writes, emo_error *error) {
    const int concepts = found->concepts, width = found->width;
    const double *cross = found->scatter + width * width;
    AUTO_FREE double *solved = NULL;
    AUTO_FREE double *small = NULL;
    AUTO_FREE double *values = NULL;
    TRY_ALLOC(solved, (size_t)concepts * width, error);
    TRY_ALLOC(small, (size_t)concepts * concepts, error);
    TRY_ALLOC(values, concepts, error);
    const bool solvable = solve(found, solved);
    for (int a = 0; a < concepts; a++)
        for (int b = 0; b <= a; b++)
            small[a * concepts + b] = dot(cross + a * width, solved + b * width, width);
    if (!solvable || LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'U', concepts, small, concepts, values))
        return FAIL(error, EMO_FAILED, "cannot erase anything from vectors that are not finite");
    combine(found, small, values, solved, reads);
    combine(found, small, values, cross, writes);
    return EMO_OK;
}

/* x becomes  x - writes' reads (x - means). */
struct eraser {
    int width, concepts;
    double *means;
    double *reads, *writes; /* [concepts, width] */
};

emo_status eraser_new(const point_set *points, const point_set *concepts, eraser **out,
                      emo_error *error) {
    const size_t width = points->width, all = width + concepts->width;
    AUTO(eraser) self = NULL;
    AUTO_FREE double *scatter = NULL;
    TRY_ALLOC(self, 1, error);
    *self = (eraser){.width = points->width, .concepts = concepts->width};
    TRY_ALLOC(self->means, all, error);
    TRY_ALLOC(self->reads, concepts->width * width, error);
    TRY_ALLOC(self->writes, concepts->width * width, error);
    TRY_ALLOC(scatter, all * width, error);
    const moments found = {points->width, concepts->width, self->means, scatter};
    TRY(measure(points, concepts, &found, error));
    TRY(factor(&found, self->reads, self->writes, error));
    *out = TAKE(self);
    return EMO_OK;
}

void eraser_free(eraser *self) {
    if (!self)
        return;
    free(self->means);
    free(self->reads);
    free(self->writes);
    free(self);
}

/* Each row of `reads` is blind to the other rows of `writes`, so they can be taken one by one. */
VECTORISED static void erase_point(const eraser *self, float *point) {
    const int width = self->width;
    const double *reads = self->reads, *writes = self->writes;
    for (int r = 0; r < self->concepts; r++, reads += width, writes += width) {
        double amount = 0;
#pragma omp simd reduction(+ : amount)
        for (int i = 0; i < width; i++)
            amount += reads[i] * (point[i] - self->means[i]);
#pragma omp simd
        for (int i = 0; i < width; i++)
            point[i] -= (float)(amount * writes[i]);
    }
}

void eraser_apply(const eraser *self, const point_set *points, float *erased) {
    memmove(erased, points->values, points->count * points->width * sizeof *erased);
#pragma omp parallel for
    for (size_t point = 0; point < points->count; point++)
        erase_point(self, erased + point * points->width);
}

void eraser_fold(const eraser *self, int outputs, float *weight, float *bias) {
    const int width = self->width;
    for (int output = 0; output < outputs; output++, weight += width) {
        const double *reads = self->reads, *writes = self->writes;
        for (int r = 0; r < self->concepts; r++, reads += width, writes += width) {
            double amount = 0;
            for (int i = 0; i < width; i++)
                amount += weight[i] * writes[i];
            for (int i = 0; i < width; i++)
                weight[i] -= (float)(amount * reads[i]);
            bias[output] += (float)(amount * dot(reads, self->means, width));
        }
    }
}

emo_status leace_erase(const point_set *points, const point_set *concepts, float *erased,
                       emo_error *error) {
    AUTO(eraser) found = NULL;
    TRY(eraser_new(points, concepts, &found, error));
    eraser_apply(found, points, erased);
    return EMO_OK;
}
