/* The paper's gradient descent, rearranged so that a vector's lanes are different points:
 *
 * - In an epoch a point moves only itself, and sees the others where the last epoch left them.
 * - The paper samples an edge as often as its weight says, pulls both its ends, and pushes one end
 *   away from five random points. So each point gets two pulls for five pushes, at a rate in step
 *   with its degree. That rate does not move the point's equilibrium: here all get the mean rate.
 * - Points are numbered at random, so a run of them from a random offset is a random sample for
 *   each lane, and is read with plain loads. */
#include "topics/umap.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "topics/spectral.h"
#include "topics/vector.h"

#define INLINE static inline __attribute__((always_inline))

enum { LANES = 64, MOST_WIDTH = 5, PULLS = 2, PUSHES = 5, SCHEDULE = 128, SCHEDULE_STRIDE = 49 };

typedef struct descent {
    umap_shape shape;
    size_t count, groups;
    size_t stride;     /* of a coordinate in `now` and `next` */
    int steps;         /* in an epoch */
    float *now, *next; /* [width, stride]; points repeat from the first after the last */
    int32_t *schedule; /* [groups, SCHEDULE, LANES]: the neighbours that pull a point, in turn */
    uint64_t seed;
} descent;

/* x^exponent for x > 0, to about 1 part in 1,000: far finer than the noise of the sampling. */
INLINE float rough_power(float x, float exponent) {
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    const float t = (float)(bits & 0x7FFFFF) * 0x1p-23F;
    const float logarithm =
        (float)(bits - 0x3F800000) * 0x1p-23F + t * (1 - t) * (0.42286F - 0.15639F * t);
    const int32_t result = (int32_t)(exponent * logarithm * 0x1p23F) + 0x3F800000;
    const float f = (float)(result & 0x7FFFFF) * 0x1p-23F;
    const int32_t mended = result - (int32_t)(f * (1 - f) * (0.30457F + 0.07827F * f) * 0x1p23F);
    memcpy(&x, &mended, sizeof x);
    return x;
}

/* Moves each lane's point toward, or away from, the same lane of `others`. */
INLINE void move(umap_shape shape, int width, bool pull, float rate, float own[][LANES],
                 const float *others, size_t stride) {
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
        float square = 1e-20F;
#pragma GCC unroll 5
        for (int axis = 0; axis < width; axis++) {
            const float offset = own[axis][lane] - others[axis * stride + lane];
            square += offset * offset;
        }
        const float power = shape.a * rough_power(square, shape.b);
        const float force = pull ? -2 * shape.b * power / (square * (1 + power))
                                 : 2 * shape.b / ((0.001F + square) * (1 + power));
#pragma GCC unroll 5
        for (int axis = 0; axis < width; axis++) {
            const float gradient = force * (own[axis][lane] - others[axis * stride + lane]);
            const float floored = gradient < -4 ? -4 : gradient;
            own[axis][lane] += rate * (floored > 4 ? 4 : floored);
        }
    }
}

INLINE void step_group(const descent *self, int width, size_t group, int epoch, float rate) {
    const size_t stride = self->stride, first = group * LANES;
    float own[MOST_WIDTH][LANES], pulling[MOST_WIDTH][LANES];
    rng stream = rng_derive(self->seed, "umap pushes", epoch * self->groups + group);
    for (int axis = 0; axis < width; axis++)
        memcpy(own[axis], self->now + axis * stride + first, sizeof *own);
    size_t turn = (size_t)epoch * self->steps * PULLS;
    for (int step = 0; step < self->steps; step++) {
        for (int pull = 0; pull < PULLS; pull++) {
            const int32_t *targets = self->schedule + (group * SCHEDULE + turn++ % SCHEDULE) * LANES;
            for (int lane = 0; lane < LANES; lane++)
#pragma GCC unroll 5
                for (int axis = 0; axis < width; axis++)
                    pulling[axis][lane] = self->now[axis * stride + targets[lane]];
            move(self->shape, width, true, rate, own, pulling[0], LANES);
        }
        for (int push = 0; push < PUSHES; push++) {
            /* At the group's own offset a point would flee from where it has just been. */
            const size_t offset = (first + 1 + rng_below(&stream, self->count - 1)) % self->count;
            move(self->shape, width, false, rate, own, self->now + offset, stride);
        }
    }
    for (int axis = 0; axis < width; axis++)
        memcpy(self->next + axis * stride + first, own[axis], sizeof *own);
}

VECTORISED static void run_group(const descent *self, size_t group, int epoch, float rate) {
    if (self->shape.width == 2)
        step_group(self, 2, group, epoch, rate);
    else
        step_group(self, MOST_WIDTH, group, epoch, rate);
}

static void wrap_around(const descent *self) {
    for (int axis = 0; axis < self->shape.width; axis++) {
        float *values = self->now + axis * self->stride;
        for (size_t i = self->count; i < self->stride; i++)
            values[i] = values[i - self->count];
    }
}

static emo_status descend(descent *self, const progress *listener, emo_error *error) {
    const int epochs = self->count <= 10000 ? 500 : 200;
    for (int epoch = 0; epoch < epochs; epoch++) {
        const float rate = 1 - (float)epoch / (float)epochs;
        wrap_around(self);
#pragma omp parallel for schedule(dynamic, 4) if (self->groups > 16)
        for (size_t group = 0; group < self->groups; group++)
            run_group(self, group, epoch, rate);
        float *done = self->next;
        self->next = self->now;
        self->now = done;
        if ((epoch + 1) % 20 == 0)
            TRY(progress_report(listener, "Laying out texts", epoch + 1, epochs, error));
    }
    return EMO_OK;
}

/* Systematic sampling gives each edge its share of a point's turns. A stride near the golden
 * section of the schedule spreads those turns evenly over time. */
static void schedule_point(const descent *self, const fuzzy_graph *graph, const int32_t *numbers,
                           size_t point, rng *stream) {
    const size_t number = numbers[point], phase = rng_below(stream, SCHEDULE);
    int32_t *turns = self->schedule + number / LANES * SCHEDULE * LANES + number % LANES;
    const double jitter = rng_uniform(stream), spacing = graph->degrees[point] / SCHEDULE;
    size_t edge = graph->starts[point];
    double reached = graph->weights[edge];
    for (size_t sample = 0; sample < SCHEDULE; sample++) {
        while (reached < ((double)sample + jitter) * spacing && edge + 1 < graph->starts[point + 1])
            reached += graph->weights[++edge];
        turns[(phase + sample * SCHEDULE_STRIDE) % SCHEDULE * LANES] = numbers[graph->targets[edge]];
    }
}

/* The spectral start, stretched to 10 along each axis, with noise to part points that coincide. */
static emo_status start(const descent *self, const fuzzy_graph *graph, const int32_t *numbers,
                        rng *stream, emo_error *error) {
    AUTO_FREE float *spectral = NULL;
    TRY_ALLOC(spectral, self->count * SPECTRAL_WIDTH, error);
    TRY(spectral_start(graph, self->seed, spectral, error));
    for (int axis = 0; axis < self->shape.width; axis++) {
        float low = INFINITY, high = -INFINITY;
        for (size_t point = 0; point < self->count; point++) {
            low = fminf(low, spectral[point * SPECTRAL_WIDTH + axis]);
            high = fmaxf(high, spectral[point * SPECTRAL_WIDTH + axis]);
        }
        const float scale = high > low ? 10 / (high - low) : 0;
        for (size_t point = 0; point < self->count; point++)
            self->now[axis * self->stride + numbers[point]] =
                scale * (spectral[point * SPECTRAL_WIDTH + axis] - low) +
                1e-3F * (float)rng_uniform(stream);
    }
    return EMO_OK;
}

static int mean_degree(const fuzzy_graph *graph) {
    double sum = 0;
    for (size_t point = 0; point < graph->count; point++)
        sum += graph->degrees[point];
    return (int)ceil(sum / (double)graph->count);
}

emo_status umap_layout(const fuzzy_graph *graph, umap_shape shape, uint64_t seed,
                       const progress *listener, float *positions, emo_error *error) {
    const size_t count = graph->count, padded = round_up(count, LANES), stride = padded + LANES;
    AUTO_FREE float *buffers = NULL;
    AUTO_FREE int32_t *schedule = NULL;
    AUTO_FREE int32_t *numbers = NULL;
    TRY_ALLOC(buffers, 2 * stride * shape.width, error);
    TRY_ALLOC(schedule, padded * SCHEDULE, error);
    TRY_ALLOC(numbers, count, error);
    descent state = {.shape = shape,
                     .count = count,
                     .groups = padded / LANES,
                     .stride = stride,
                     .steps = mean_degree(graph),
                     .now = buffers,
                     .next = buffers + stride * shape.width,
                     .schedule = schedule,
                     .seed = seed};

    rng stream = rng_derive(seed, "umap", 0);
    for (size_t point = 0; point < count; point++)
        numbers[point] = (int32_t)point;
    rng_shuffle(&stream, numbers, count);
    for (size_t point = 0; point < count; point++)
        schedule_point(&state, graph, numbers, point, &stream);
    TRY(start(&state, graph, numbers, &stream, error));
    TRY(descend(&state, listener, error));
    for (size_t point = 0; point < count; point++)
        for (int axis = 0; axis < shape.width; axis++)
            positions[point * shape.width + axis] = state.now[axis * stride + numbers[point]];
    return EMO_OK;
}
