/* One step of topic modelling on a raw float32 matrix, for bench/topics.py and the checks against
 * Python's libraries. It writes a raw array and prints the seconds that the step took. */
#include <stdio.h>
#include <string.h>

#include "store/file.h"
#include "topics/hdbscan.h"
#include "topics/leace.h"
#include "topics/umap.h"

static const char USAGE[] =
    "bench_topics STEP INPUT WIDTH OUTPUT A B C, where STEP A B C is one of\n"
    "  neighbours MOST_EXACT 0 0 (0: as the commands do)\n"
    "  umap DIMENSIONS SEED 0\n"
    "  hdbscan MIN_SIZE MIN_SAMPLES SPLIT_ABOVE\n"
    "  leace CONCEPTS 0 0 (INPUT: all points, then all concepts)\n";

/* Each step fills `out` with `*values` items of four bytes. */
typedef emo_status step_fn(const point_set *points, const int *numbers, void *out, size_t *values,
                           emo_error *error);

static emo_status run_neighbours(const point_set *points, const int *numbers, void *out,
                                 size_t *values, emo_error *error) {
    AUTO(neighbours) near = NULL;
    TRY(neighbours_find(points, NEIGHBOURS, numbers[0] ? numbers[0] : MOST_EXACT, NULL, &near,
                        error));
    *values = points->count * NEIGHBOURS;
    memcpy(out, near->indices, *values * sizeof *near->indices);
    return EMO_OK;
}

static emo_status run_umap(const point_set *points, const int *numbers, void *out, size_t *values,
                           emo_error *error) {
    const umap_shape shape = numbers[0] == 2 ? UMAP_FOR_MAP : UMAP_FOR_CLUSTERS;
    AUTO(fuzzy_graph) graph = NULL;
    TRY(fuzzy_graph_new(points, NULL, &graph, error));
    *values = points->count * shape.width;
    return umap_layout(graph, shape, numbers[1], NULL, out, error);
}

static emo_status run_hdbscan(const point_set *points, const int *numbers, void *out,
                              size_t *values, emo_error *error) {
    AUTO(hierarchy) tree = NULL;
    size_t count = 0;
    TRY(hierarchy_new(points, numbers[1], NULL, &tree, error));
    *values = points->count;
    return hierarchy_clusters(tree, (cluster_rule){numbers[0], numbers[2]}, out, &count, error);
}

static emo_status run_leace(const point_set *points, const int *numbers, void *out, size_t *values,
                            emo_error *error) {
    const int width = points->width - numbers[0];
    const point_set own = {points->count, width, points->values};
    const point_set concepts = {points->count, numbers[0], point_at(&own, own.count)};
    *values = points->count * width;
    return leace_erase(&own, &concepts, out, error);
}

static const struct {
    const char *name;
    step_fn *run;
} STEPS[] = {{"neighbours", run_neighbours},
             {"umap", run_umap},
             {"hdbscan", run_hdbscan},
             {"leace", run_leace}};

static emo_status run(step_fn *step, char **arguments, emo_error *error) {
    g_autoptr(GMappedFile) input = NULL;
    AUTO_FREE float *out = NULL;
    int numbers[3];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = (int)strtol(arguments[3 + i], NULL, 10);
    TRY(file_map(arguments[0], &input, error));
    const int width = (int)strtol(arguments[1], NULL, 10);
    const point_set points = {g_mapped_file_get_length(input) / sizeof(float) / width, width,
                              (const float *)g_mapped_file_get_contents(input)};
    TRY_ALLOC(out, points.count * MAX(width, NEIGHBOURS), error);
    size_t values = 0;
    const double start = clock_seconds();
    TRY(step(&points, numbers, out, &values, error));
    printf("%f\n", clock_seconds() - start);
    return file_write(arguments[2], FILE_QUICK, out, values * sizeof *out, error);
}

int main(int argc, char **argv) {
    emo_error error = {0};
    for (size_t i = 0; argc == 8 && i < COUNT_OF(STEPS); i++)
        if (!strcmp(argv[1], STEPS[i].name)) {
            if (run(STEPS[i].run, argv + 2, &error) == EMO_OK)
                return 0;
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
    fputs(USAGE, stderr);
    return 2;
}
