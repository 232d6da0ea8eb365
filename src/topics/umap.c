/* The paper's gradient descent, rearranged so that a vector's lanes are different points:
 *
 * - In an epoch a point moves only itself, and sees the others where the last epoch left them.
 * - The paper samples an edge as often as its weight says, pulls both its ends, and pushes one end
 *   away from five random points. So each point gets two pulls for five pushes, at a rate in step
 *   with its degree. That rate does not move the point's equilibrium: here all get the mean rate.
 * - Points are numbered at random, so a run of them from a random offset is a random sample for
 *   each lane, and is read with plain loads. */
#include "topics/umap.h"

#include <glib.h>
#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <string.h>

#include "base/random.h"
#include "topics/spectral.h"
#include "topics/vector.h"

#define INLINE static inline __attribute__((always_inline))

enum { LANES = 128, MOST_WIDTH = 5, PULLS = 2, PUSHES = 5, SCHEDULE = 128, SCHEDULE_STRIDE = 49 };
/* The positions of more points than this do not stay in the cache. */
enum { MOST_CACHED = 100000 };

static const char STAGE[] = "Laying out texts";

typedef struct descent {
    umap_shape shape;
    size_t count, groups, epochs;
    size_t stride; /* of a coordinate in `positions` */
    int steps;     /* in an epoch */
    /* Both are for even and odd epochs. */
    float *positions;  /* [2, width, stride]; after the last, points repeat */
    float *by_point;   /* [2, stride, width]: the same, so that a neighbour costs one cache miss */
    int32_t *schedule; /* [groups, SCHEDULE, LANES]: the neighbours that pull a point, in turn */
    uint64_t seed;
} descent;

INLINE int32_t bits_of(float x) {
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

INLINE float float_of(int32_t bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* x^exponent for x > 0, to about 1 part in 1,000: far finer than the noise of the sampling. */
INLINE float rough_power(float x, float exponent) {
    const int32_t bits = bits_of(x);
    const float t = (float)(bits & 0x7FFFFF) * 0x1p-23F;
    const float logarithm =
        (float)(bits - 0x3F800000) * 0x1p-23F + t * (1 - t) * (0.42286F - 0.15639F * t);
    const int32_t result = (int32_t)(exponent * logarithm * 0x1p23F) + 0x3F800000;
    const float f = (float)(result & 0x7FFFFF) * 0x1p-23F;
    return float_of(result - (int32_t)(f * (1 - f) * (0.30457F + 0.07827F * f) * 0x1p23F));
}

/* To within 4 of 0. Compared as integers, since a compiler may not vectorise a choice of floats. */
INLINE float clip(float x) {
    const int32_t four = 0x40800000, bits = bits_of(x), size = bits & INT32_MAX;
    return float_of((bits & INT32_MIN) | (size < four ? size : four));
}

/* Moves each lane's point toward, or away from, the same lane of `others`. Short loops let the
 * processor overlap their long chains of dependent steps. */
INLINE void move(umap_shape shape, int width, bool pull, float rate, float own[][LANES],
                 const float *others, size_t stride) {
    float squares[LANES], forces[LANES];
    for (int lane = 0; lane < LANES; lane++)
        squares[lane] = 1e-20F;
    for (int axis = 0; axis < width; axis++) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            const float offset = own[axis][lane] - others[axis * stride + lane];
            squares[lane] += offset * offset;
        }
    }
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
        const float square = squares[lane], power = shape.a * rough_power(square, shape.b);
        forces[lane] = pull ? -2 * shape.b * power / (square * (1 + power))
                            : 2 * shape.b / ((0.001F + square) * (1 + power));
    }
    for (int axis = 0; axis < width; axis++) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++)
            own[axis][lane] +=
                rate * clip(forces[lane] * (own[axis][lane] - others[axis * stride + lane]));
    }
}

static float *positions_at(const descent *self, size_t epoch) {
    return self->positions + epoch % 2 * self->shape.width * self->stride;
}

static float *by_point_at(const descent *self, size_t epoch) {
    return self->by_point + epoch % 2 * self->shape.width * self->stride;
}

/* Writes one coordinate of the points from `first` on, wherever they repeat. */
static void store(const descent *self, size_t epoch, int axis, size_t first, const float *values,
                  size_t count) {
    float *coordinate = positions_at(self, epoch) + axis * self->stride;
    float *spaced = by_point_at(self, epoch) + first * self->shape.width + axis;
    for (size_t i = 0; i < count; i++)
        spaced[i * self->shape.width] = values[i];
    for (; first < self->stride; first += self->count)
        memcpy(coordinate + first, values, MIN(count, self->stride - first) * sizeof *values);
}

static const int32_t *targets_at(const descent *self, size_t group, size_t turn) {
    return self->schedule + (group * SCHEDULE + turn % SCHEDULE) * LANES;
}

/* While one push is worked out, memory fetches the next one's points, and a share of those that
 * pull in the next step. */
INLINE void read_ahead(const descent *self, int width, size_t epoch, const float *pushing,
                       const int32_t *pulling) {
    enum { LINE_FLOATS = 16 };
    for (int axis = 0; axis < width; axis++)
        for (int lane = 0; lane <= LANES; lane += LINE_FLOATS)
            __builtin_prefetch(pushing + axis * self->stride + lane);
    const float *by_point = by_point_at(self, epoch);
    for (int lane = 0; lane < LANES / 2; lane++)
        __builtin_prefetch(by_point + (size_t)pulling[lane] * width, 0, 2);
}

INLINE void step_group(const descent *self, int width, size_t group, size_t epoch) {
    const size_t stride = self->stride, first = group * LANES;
    const float *now = positions_at(self, epoch), rate = 1 - (float)epoch / (float)self->epochs;
    const float *by_point = by_point_at(self, epoch), *pushing[PUSHES];
    float own[MOST_WIDTH][LANES], pulling[MOST_WIDTH][LANES];
    rng stream = rng_derive(self->seed, "umap pushes", epoch * self->groups + group);
    for (int axis = 0; axis < width; axis++)
        memcpy(own[axis], now + axis * stride + first, sizeof *own);
    size_t turn = epoch * self->steps * PULLS;
    for (int step = 0; step < self->steps; step++) {
        for (int pull = 0; pull < PULLS; pull++) {
            const int32_t *targets = targets_at(self, group, turn++);
            for (int lane = 0; lane < LANES; lane++)
#pragma GCC unroll 5
                for (int axis = 0; axis < width; axis++)
                    pulling[axis][lane] = by_point[(size_t)targets[lane] * width + axis];
            move(self->shape, width, true, rate, own, pulling[0], LANES);
        }
        /* At the group's own offset a point would flee from where it has just been. */
        for (int push = 0; push < PUSHES; push++)
            pushing[push] = now + (first + 1 + rng_below(&stream, self->count - 1)) % self->count;
        for (int push = 0; push < PUSHES; push++) {
            if (self->count > MOST_CACHED && push < 2 * PULLS)
                read_ahead(self, width, epoch, pushing[push + 1],
                           targets_at(self, group, turn + push / 2) + push % 2 * LANES / 2);
            move(self->shape, width, false, rate, own, pushing[push], stride);
        }
    }
    for (int axis = 0; axis < width; axis++)
        store(self, epoch + 1, axis, first, own[axis], MIN(LANES, self->count - first));
}

VECTORISED static void run_group(const descent *self, size_t group, size_t epoch) {
    if (self->shape.width == 2)
        step_group(self, 2, group, epoch);
    else
        step_group(self, MOST_WIDTH, group, epoch);
}

/* The count of finished groups, which threads wait for. */
typedef struct tally {
    atomic_size_t finished;
    GMutex lock;
    GCond epoch_ended;
} tally;

/* With a core for each thread the wait is for one group, and far shorter than a sleep. Any longer,
 * and the thread with that group lacks a core, which this one should give up. */
static void await(tally *done, size_t wanted) {
    const double patience = 100e-6;
    if (done->finished >= wanted)
        return;
    for (const double start = omp_get_wtime(); omp_get_wtime() - start < patience;)
        if (done->finished >= wanted)
            return;
    g_mutex_lock(&done->lock);
    while (done->finished < wanted)
        g_cond_wait(&done->epoch_ended, &done->lock);
    g_mutex_unlock(&done->lock);
}

static void count_finished(tally *done, size_t groups) {
    if (++done->finished % groups)
        return;
    g_mutex_lock(&done->lock);
    g_cond_broadcast(&done->epoch_ended);
    g_mutex_unlock(&done->lock);
}

/* Threads take groups in order, and wait only for groups that have been begun. With a barrier
 * after each epoch they would also wait for threads that a busy machine has put to sleep. */
static emo_status descend(const descent *self, const progress *listener, emo_error *error) {
    const size_t groups = self->groups, total = groups * self->epochs;
    atomic_size_t begun = 0;
    tally done = {0};
    g_mutex_init(&done.lock);
    g_cond_init(&done.epoch_ended);
    emo_status status = EMO_OK;
#pragma omp parallel num_threads(MIN(omp_get_max_threads(), (int)(groups + 1) / 2))
    for (size_t task = begun, reported = 0; task < total; task = begun) {
        const size_t epoch = task / groups;
        await(&done, epoch * groups);
        if (atomic_compare_exchange_strong(&begun, &task, task + 1)) {
            run_group(self, task % groups, epoch);
            count_finished(&done, groups);
        }
        if (omp_get_thread_num() == 0 && epoch > reported) {
            reported = epoch;
            status = progress_report(listener, STAGE, (double)epoch, (double)self->epochs, error);
            if (status != EMO_OK)
                begun = total;
        }
    }
    g_cond_clear(&done.epoch_ended);
    g_mutex_clear(&done.lock);
    TRY(status);
    return progress_report(listener, STAGE, (double)self->epochs, (double)self->epochs, error);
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
        turns[(phase + sample * SCHEDULE_STRIDE) % SCHEDULE * LANES] =
            numbers[graph->targets[edge]];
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
        for (size_t point = 0; point < self->count; point++) {
            const float value = scale * (spectral[point * SPECTRAL_WIDTH + axis] - low) +
                                1e-3F * (float)rng_uniform(stream);
            store(self, 0, axis, numbers[point], &value, 1);
        }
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
    TRY_ALLOC_DENSE(buffers, 4 * stride * shape.width, error);
    TRY_ALLOC_DENSE(schedule, padded * SCHEDULE, error);
    TRY_ALLOC(numbers, count, error);
    descent state = {.shape = shape,
                     .count = count,
                     .groups = padded / LANES,
                     .epochs = count <= 10000 ? 500 : 200,
                     .stride = stride,
                     .steps = mean_degree(graph),
                     .positions = buffers,
                     .by_point = buffers + 2 * stride * shape.width,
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
            positions[point * shape.width + axis] =
                positions_at(&state, state.epochs)[axis * stride + numbers[point]];
    return EMO_OK;
}
