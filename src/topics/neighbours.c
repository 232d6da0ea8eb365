#include "topics/neighbours.h"

#include <math.h>

#include "topics/probing.h"

/* With the points in a ring, a block meets the half that follows it. So every pair meets, and all
 * tasks cost the same. */
static emo_status meet_half(multiplier *own, size_t task, const void *context, emo_error *error) {
    nearest_lists *lists = (nearest_lists *)context;
    const point_list all = list_all(lists->from);
    const point_list block = list_part(all, task * TILE_ROWS, TILE_ROWS);
    const size_t wanted = MIN(block.count + all.count / 2, all.count);
    const point_list later = list_part(all, task * TILE_ROWS, wanted);
    TRY(nearest_compare(lists, own, later, block, error));
    return nearest_compare(lists, own, list_part(all, 0, wanted - later.count), block, error);
}

emo_status neighbours_find(const point_set *points, int k, size_t most_exact,
                           const progress *listener, neighbours **out, emo_error *error) {
    AUTO(neighbours) found = NULL;
    AUTO(directions) units = NULL;
    AUTO(nearest_lists) lists = NULL;
    TRY_ALLOC(found, 1, error);
    *found = (neighbours){.count = points->count, .k = k, .recall = 1};
    TRY(directions_new(points, &units, error));
    TRY(nearest_lists_new(units, k, &lists, error));
    const cosine_job all_pairs = {.tasks = round_up(points->count, TILE_ROWS) / TILE_ROWS,
                                  .width = points->width,
                                  .run = meet_half,
                                  .context = lists,
                                  .listener = listener,
                                  .stage = "Finding neighbours",
                                  .share = 1};
    TRY(points->count <= most_exact ? cosines_run(&all_pairs, error)
                                    : probe_cells(lists, &all_pairs, &found->recall, error));
    found->indices = TAKE(lists->indices);
    found->distances = TAKE(lists->cosines);
    for (size_t slot = 0; slot < points->count * k; slot++)
        found->distances[slot] = fmaxf(0, 1 - found->distances[slot]);
    *out = TAKE(found);
    return EMO_OK;
}

void neighbours_free(neighbours *self) {
    if (!self)
        return;
    free(self->indices);
    free(self->distances);
    free(self);
}
