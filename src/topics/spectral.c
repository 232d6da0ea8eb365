/* Chebyshev-filtered subspace iteration (Zhou and Saad 2007), for a fixed number of rounds: a start
 * needs smooth directions, not converged ones. */
#include "topics/spectral.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "topics/vector.h"

enum {
    WIDTH = SPECTRAL_WIDTH,
    ROUNDS = 8,
    DEGREE = 12,
    POINTS_PER_RUN = 2048,
    AHEAD = 4,
    LINE_EDGES = 16
};

typedef double block_row[WIDTH];

/* One connected component. The blocks have a row for each point of the graph. */
typedef struct component {
    const fuzzy_graph *graph;
    const int32_t *points;
    size_t count;
    block_row *vectors, *spare;
} component;

/* A point's edges are found in three dependent steps through memory, so each is asked for ahead. */
static inline __attribute__((always_inline)) void read_ahead(const component *part, size_t i,
                                                             block_row *from, block_row *to) {
    const fuzzy_graph *graph = part->graph;
    if (i + 3 * AHEAD >= part->count || graph->count <= NEIGHBOURS) /* too few edges */
        return;
    __builtin_prefetch(&graph->starts[part->points[i + 3 * AHEAD]]);
    const int32_t later = part->points[i + 2 * AHEAD], soon = part->points[i + AHEAD];
    for (size_t edge = graph->starts[later]; edge < graph->starts[later + 1]; edge += LINE_EDGES) {
        __builtin_prefetch(&graph->targets[edge]);
        __builtin_prefetch(&graph->weights[edge]);
    }
    __builtin_prefetch(&graph->degrees[later]);
    __builtin_prefetch(from[later]);
    __builtin_prefetch(to[later]);
    for (size_t edge = graph->starts[soon]; edge < graph->starts[soon] + NEIGHBOURS; edge++)
        __builtin_prefetch(from[graph->targets[edge]]);
}

/* With W the weights and D the degrees, to = gain (D⁻¹W - shift) from - keep to. The eigenvectors
 * of D⁻¹W are those of the normalised adjacency over √D, and orthogonal under D. */
VECTORISED static void multiply_run(const component *part, size_t first, block_row *from,
                                    block_row *to, double gain, double shift, double keep) {
    const fuzzy_graph *graph = part->graph;
    for (size_t i = first; i < first + POINTS_PER_RUN && i < part->count; i++) {
        const int32_t point = part->points[i];
        read_ahead(part, i, from, to);
        block_row sum = {0};
        for (size_t edge = graph->starts[point]; edge < graph->starts[point + 1]; edge++) {
            const double weight = graph->weights[edge], *other = from[graph->targets[edge]];
#pragma omp simd
            for (int j = 0; j < WIDTH; j++)
                sum[j] += weight * other[j];
        }
        const double share = 1 / (double)graph->degrees[point];
#pragma omp simd
        for (int j = 0; j < WIDTH; j++)
            to[point][j] = gain * (share * sum[j] - shift * from[point][j]) - keep * to[point][j];
    }
}

static void multiply(const component *part, block_row *from, block_row *to, double gain,
                     double shift, double keep) {
#pragma omp parallel for schedule(dynamic) if (part->count > 2 * POINTS_PER_RUN)
    for (size_t first = 0; first < part->count; first += POINTS_PER_RUN)
        multiply_run(part, first, from, to, gain, shift, keep);
}

/* Damps the eigenvalues from -1 to `cut`. DEGREE is even, so the result ends in `vectors`. */
static void filter(const component *part, double cut) {
    const double centre = (cut - 1) / 2, radius = (cut + 1) / 2;
    multiply(part, part->vectors, part->spare, 1 / radius, centre, 0);
    for (int degree = 2; degree <= DEGREE; degree++)
        if (degree % 2)
            multiply(part, part->vectors, part->spare, 2 / radius, centre, 1);
        else
            multiply(part, part->spare, part->vectors, 2 / radius, centre, 1);
}

/* Takes from column `later` its part along column `earlier`, or along the constant vector (-1). */
static void project_out(const component *part, int later, int earlier) {
    double product = 0, square = 0;
    for (size_t i = 0; i < part->count; i++) {
        const double *row = part->vectors[part->points[i]];
        const double along = earlier < 0 ? 1 : row[earlier];
        const double degree = part->graph->degrees[part->points[i]];
        product += degree * along * row[later];
        square += degree * along * along;
    }
    const double share = square > 0 ? product / square : 0;
    for (size_t i = 0; i < part->count; i++) {
        double *row = part->vectors[part->points[i]];
        row[later] -= share * (earlier < 0 ? 1 : row[earlier]);
    }
}

static void orthonormalise(const component *part) {
    for (int column = 0; column < WIDTH; column++) {
        for (int earlier = -1; earlier < column; earlier++)
            project_out(part, column, earlier);
        double square = 0;
        for (size_t i = 0; i < part->count; i++) {
            const double value = part->vectors[part->points[i]][column];
            square += part->graph->degrees[part->points[i]] * value * value;
        }
        const double scale = square > 0 ? 1 / sqrt(square) : 0;
        for (size_t i = 0; i < part->count; i++)
            part->vectors[part->points[i]][column] *= scale;
    }
}

/* Rayleigh-Ritz: turns the columns into estimates of eigenvectors, by falling eigenvalue. */
static emo_status rotate(const component *part, double *least_value, emo_error *error) {
    double small[WIDTH][WIDTH] = {0}, values[WIDTH];
    multiply(part, part->vectors, part->spare, 1, 0, 0);
    for (size_t i = 0; i < part->count; i++) {
        const int32_t point = part->points[i];
        for (int a = 0; a < WIDTH; a++)
            for (int b = 0; b < WIDTH; b++)
                small[a][b] +=
                    part->graph->degrees[point] * part->vectors[point][a] * part->spare[point][b];
    }
    if (LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'U', WIDTH, small[0], WIDTH, values))
        return FAIL(error, EMO_FAILED, "UMAP's start did not converge: try another --seed");
    for (size_t i = 0; i < part->count; i++) {
        double *row = part->vectors[part->points[i]];
        block_row rotated = {0};
        for (int a = 0; a < WIDTH; a++)
            for (int b = 0; b < WIDTH; b++)
                rotated[a] += small[WIDTH - 1 - a][b] * row[b];
        memcpy(row, rotated, sizeof rotated);
    }
    *least_value = values[0];
    return EMO_OK;
}

/* A component too small to have WIDTH directions of its own keeps its random ones. */
static emo_status solve(const component *part, emo_error *error) {
    double cut = 0.5;
    for (int round = 0; round < ROUNDS && part->count > WIDTH + 1; round++) {
        filter(part, fmax(cut, 0));
        orthonormalise(part);
        TRY(rotate(part, &cut, error));
    }
    return EMO_OK;
}

/* Components lie on a sunflower spiral, each with an area in step with its size. */
static void place(const component *part, size_t ordinal, size_t points_before, float *positions) {
    const double radius = sqrt((double)part->count), golden_angle = M_PI * (3 - sqrt(5));
    const double distance = ordinal ? 1.5 * sqrt((double)points_before) + radius : 0;
    const block_row centre = {distance * cos(golden_angle * (double)ordinal),
                              distance * sin(golden_angle * (double)ordinal)};
    for (int column = 0; column < WIDTH; column++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < part->count; i++) {
            low = fmin(low, part->vectors[part->points[i]][column]);
            high = fmax(high, part->vectors[part->points[i]][column]);
        }
        const double scale = high > low ? 2 * radius / (high - low) : 0;
        for (size_t i = 0; i < part->count; i++) {
            const size_t point = part->points[i];
            const double offset = part->vectors[point][column] - (low + high) / 2;
            positions[point * WIDTH + column] = (float)(centre[column] + scale * offset);
        }
    }
}

/* Lists the points that `first` reaches, and marks them. */
static size_t gather_component(const fuzzy_graph *graph, size_t first, bool *seen,
                               int32_t *points) {
    size_t count = 0;
    points[count++] = (int32_t)first;
    seen[first] = true;
    for (size_t i = 0; i < count; i++)
        for (size_t edge = graph->starts[points[i]]; edge < graph->starts[points[i] + 1]; edge++)
            if (!seen[graph->targets[edge]]) {
                seen[graph->targets[edge]] = true;
                points[count++] = graph->targets[edge];
            }
    return count;
}

emo_status spectral_start(const fuzzy_graph *graph, uint64_t seed, float *positions,
                          emo_error *error) {
    AUTO_FREE block_row *room = NULL;
    AUTO_FREE int32_t *points = NULL;
    AUTO_FREE bool *seen = NULL;
    TRY_ALLOC_DENSE(room, 2 * graph->count + 1, error);
    /* Rows are read at random, so each is to fill one cache line, not parts of two. */
    block_row *vectors = (block_row *)((char *)room + -(uintptr_t)room % sizeof *room);
    block_row *spare = vectors + graph->count;
    TRY_ALLOC(points, graph->count, error);
    TRY_ALLOC(seen, graph->count, error);
    rng stream = rng_derive(seed, "spectral start", 0);
    for (size_t point = 0; point < graph->count; point++)
        for (int column = 0; column < WIDTH; column++)
            vectors[point][column] = rng_uniform(&stream) - 0.5;

    size_t ordinal = 0, placed = 0;
    for (size_t first = 0; first < graph->count; first++) {
        if (seen[first])
            continue;
        const component part = {graph, points, gather_component(graph, first, seen, points),
                                vectors, spare};
        TRY(solve(&part, error));
        place(&part, ordinal++, placed, positions);
        placed += part.count;
    }
    return EMO_OK;
}
