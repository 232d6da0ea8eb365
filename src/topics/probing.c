/* An inverted file (Jégou, Douze and Schmid 2011), joined with itself. A point probes each cell
 * whose centre is at most `reach` times as far as its own cell's, as in SPANN (Chen et al. 2021),
 * and two points meet if either probes the other's cell.
 *
 * How far that must reach depends on the encoder and the texts. So a sample of the points gets its
 * exact neighbours first, and the reach is the least that would have found enough of them. */
#include "topics/probing.h"

#include <math.h>
#include <string.h>

#include "base/arrays.h"
#include "topics/cells.h"
#include "topics/vector.h"

static const double WANTED_RECALL = 0.97, CELLS_PER_ROOT = 2;
/* Distances to centres below this are rounding errors. */
static const float LEAST_DISTANCE = 1e-6F;

/* Points without structure would have to meet nearly all others, so a point meets at most
 * MOST_MET on average. That costs about a third of what embedding its text did. */
enum { SAMPLED = 1024, MOST_MET = 1 << 16 };
/* The probes of this many points are held at a time, as a bit for each point and cell. */
enum { BATCH = 32 * POINTS_PER_TASK, WORD_BITS = 64, BATCH_WORDS = BATCH / WORD_BITS };

typedef struct search {
    nearest_lists *lists;
    cells *division;
    point_list ordered; /* all points, cell by cell */
    point_list sample;
    float reach;
    point_list batch;
    uint64_t *probes; /* [cells, BATCH_WORDS] */
} search;

static size_t cell_count(const search *self) {
    return self->division->members->topic_count;
}

static float own_distance(const search *self, int32_t point) {
    return fmaxf(1 - self->division->cosines[point], LEAST_DISTANCE);
}

/* Comparing each point with those beside it fills its list, whatever its cell's size. */
static emo_status meet_beside(multiplier *own, size_t task, const void *context, emo_error *error) {
    const search *self = context;
    const size_t first = MIN(task * TILE_ROWS, self->ordered.count - TILE_ROWS);
    const point_list run = list_part(self->ordered, first, TILE_ROWS);
    return nearest_compare(self->lists, own, run, run, error);
}

static emo_status meet_sample(multiplier *own, size_t task, const void *context, emo_error *error) {
    const search *self = context;
    const point_list some = list_part(self->ordered, task * POINTS_PER_TASK, POINTS_PER_TASK);
    return nearest_compare(self->lists, own, some, self->sample, error);
}

/* The reach at which the point probes the cell. */
static float reach_to(const search *self, int32_t point, int32_t cell) {
    const directions *points = self->lists->from, *centres = self->division->centres;
    const float product =
        vector_dot(point_at(&points->points, (size_t)point),
                   point_at(&centres->points, (size_t)cell), points->points.width);
    return (1 - product / points->lengths[point] / centres->lengths[cell]) /
           own_distance(self, point);
}

/* For each true neighbour of the sample, the reach at which it is found; rising. */
static void list_needs(const search *self, float *needs) {
    const size_t k = (size_t)self->lists->k;
    const int32_t *cell_of = self->division->of_point;
    for (size_t slot = 0; slot < self->sample.count * k; slot++) {
        const int32_t point = self->sample.ids[slot / k];
        const int32_t other = self->lists->indices[point * k + slot % k];
        needs[slot] =
            fminf(reach_to(self, point, cell_of[other]), reach_to(self, other, cell_of[point]));
    }
    qsort(needs, self->sample.count * k, sizeof *needs, compare_floats);
}

/* `reaches` is [sample, cells]. */
static double mean_met(const search *self, const float *reaches, float reach) {
    size_t met = 0;
    for (size_t i = 0; i < self->sample.count; i++)
        for (size_t cell = 0; cell < cell_count(self); cell++)
            met += *reaches++ <= reach ? cell_size(self->division, cell) : 0;
    return (double)met / (double)self->sample.count;
}

static emo_status choose_reach(search *self, double *recall, emo_error *error) {
    const size_t pairs = self->sample.count * self->lists->k, columns = cell_count(self);
    AUTO_FREE float *needs = NULL;
    AUTO_FREE float *reaches = NULL;
    TRY_ALLOC(needs, pairs, error);
    TRY_ALLOC(reaches, self->sample.count * columns, error);
    list_needs(self, needs);
    for (size_t at = 0; at < self->sample.count * columns; at++)
        reaches[at] = reach_to(self, self->sample.ids[at / columns], (int32_t)(at % columns));
    const size_t step = pairs / 200 + 1;
    size_t found = (size_t)(WANTED_RECALL * (double)pairs);
    while (found >= step && mean_met(self, reaches, needs[found]) > MOST_MET)
        found -= step;
    /* A little more than 1, so that rounding keeps no point out of its own cell. */
    self->reach = fmaxf(needs[found], 1.001F);
    while (found < pairs && needs[found] <= self->reach)
        found++;
    *recall = (double)found / (double)pairs;
    return EMO_OK;
}

VECTORISED static void mark_tile(const void *context, const cosine_tile *tile) {
    const search *self = context;
    for (size_t row = 0; row < tile->rows.count; row++) {
        const size_t place = (size_t)(tile->rows.ids - self->batch.ids) + row;
        const float least = 1 - self->reach * own_distance(self, tile->rows.ids[row]);
        for (size_t first = 0; first < tile->stride; first += RUN) {
            uint32_t hits = run_hits(tile->values + row * tile->stride + first, least, NULL);
            for (hits &= run_columns(tile, first); hits; hits &= hits - 1) {
                const size_t cell = (size_t)tile->columns.ids[first + __builtin_ctz(hits)];
                self->probes[cell * BATCH_WORDS + place / WORD_BITS] |= 1ULL << place % WORD_BITS;
            }
        }
    }
}

static emo_status mark_probes(multiplier *own, size_t task, const void *context, emo_error *error) {
    const search *self = context;
    return cosines_visit(own, list_part(self->batch, task * POINTS_PER_TASK, POINTS_PER_TASK),
                         list_all(self->division->centres), mark_tile, self, error);
}

static emo_status meet_cell(multiplier *own, size_t cell, const void *context, emo_error *error) {
    const search *self = context;
    const uint64_t *words = self->probes + cell * BATCH_WORDS;
    size_t count = 0;
    for (size_t word = 0; word < BATCH_WORDS; word++)
        count += __builtin_popcountll(words[word]);
    AUTO_FREE int32_t *visitors = NULL;
    TRY_ALLOC(visitors, count, error);
    for (size_t word = 0, next = 0; word < BATCH_WORDS; word++)
        for (uint64_t bits = words[word]; bits; bits &= bits - 1)
            visitors[next++] = self->batch.ids[word * WORD_BITS + __builtin_ctzll(bits)];
    const point_list members = list_part(self->ordered, self->division->members->starts[cell],
                                         cell_size(self->division, cell));
    return nearest_compare(self->lists, own, (point_list){members.from, visitors, count}, members,
                           error);
}

/* Runs the next `share` of the stage. */
static emo_status run_step(cosine_job *job, size_t items, size_t per_task, cosine_task *run,
                           double share, emo_error *error) {
    job->tasks = round_up(items, per_task) / per_task;
    job->run = run;
    job->done += job->share;
    job->share = share;
    return cosines_run(job, error);
}

emo_status probe_cells(nearest_lists *lists, const cosine_job *stage, double *recall,
                       emo_error *error) {
    const size_t count = lists->from->points.count;
    const size_t columns = (size_t)(CELLS_PER_ROOT * sqrt((double)count));
    AUTO(cells) division = NULL;
    AUTO_FREE uint64_t *probes = NULL;
    cosine_job job = *stage;
    job.share = 0.125;
    TRY(cells_new(lists->from, columns, &job, &division, error));
    TRY_ALLOC(probes, columns * BATCH_WORDS, error);

    /* Even steps through the cells give each its share of the sample. */
    int32_t sample[SAMPLED];
    search self = {.lists = lists,
                   .division = division,
                   .ordered = {lists->from, division->members->texts, count},
                   .sample = {lists->from, sample, MIN(SAMPLED, count)},
                   .probes = probes};
    for (size_t i = 0; i < self.sample.count; i++)
        sample[i] = self.ordered.ids[i * count / self.sample.count];
    job.context = &self;
    TRY(run_step(&job, count, TILE_ROWS, meet_beside, 0.0625, error));
    TRY(run_step(&job, count, POINTS_PER_TASK, meet_sample, 0.0625, error));
    TRY(choose_reach(&self, recall, error));

    for (size_t first = 0; first < count; first += BATCH) {
        self.batch = list_part(self.ordered, first, BATCH);
        const double share = 0.75 * (double)self.batch.count / (double)count;
        memset(probes, 0, columns * BATCH_WORDS * sizeof *probes);
        TRY(run_step(&job, self.batch.count, POINTS_PER_TASK, mark_probes, 0, error));
        TRY(run_step(&job, columns, 1, meet_cell, share, error));
    }
    return progress_report(job.listener, job.stage, 1, 1, error);
}
