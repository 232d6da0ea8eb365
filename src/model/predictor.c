#include "model/predictor.h"

#include <omp.h>

#include "model/pass.h"

enum { FEATURE_BATCH = 256 };

/* A stream and its activations, both made when first needed. */
typedef struct lane {
    stream *stream;
    pass *pass;
} lane;

struct predictor {
    const model *model;
    int batch_rows;
    int side_lanes;
    lane *lanes; /* [0] borrows the model's stream; the side lanes follow */
};

typedef struct batch {
    size_t first;
    int count;
    batch_shape shape;
} batch;

/* One call of predictor_run. */
typedef struct job {
    model_inputs inputs;
    const int32_t *items;
    size_t count;
    float *out;
    batch *batches;
    size_t batch_count;
    batch_shape capacity;
    const progress *listener;
    const char *stage;
    size_t next_batch, done; /* shared between lanes, like the next two */
    emo_status status;
    emo_error *error;
} job;

emo_status predictor_new(const model *network, bool spread, predictor **out, emo_error *error) {
    const device_plan plan =
        network->stream->ops->plan(network->stream->device, WORKLOAD_INFERENCE, 0);
    AUTO(predictor) runner = NULL;
    TRY_ALLOC(runner, 1, error);
    *runner = (predictor){network, plan.batch_rows, spread ? plan.streams : 0, NULL};
    TRY_ALLOC(runner->lanes, runner->side_lanes + 1, error);
    runner->lanes[0].stream = network->stream;
    *out = TAKE(runner);
    return EMO_OK;
}

void predictor_free(predictor *runner) {
    if (!runner)
        return;
    for (int i = 0; runner->lanes && i <= runner->side_lanes; i++) {
        pass_free(runner->lanes[i].pass);
        if (i > 0)
            stream_free(runner->lanes[i].stream);
    }
    free(runner->lanes);
    free(runner);
}

static batch cut_batch(const predictor *runner, const job *work, size_t first) {
    const int most_texts = work->inputs.tokens ? runner->batch_rows : FEATURE_BATCH;
    batch next = {.first = first, .shape.longest = 1};
    int rows = 0;
    while (first + next.count < work->count && next.count < most_texts) {
        const int length = input_length(work->inputs, work->items[first + next.count]);
        if (next.count > 0 && rows + length > runner->batch_rows)
            break;
        rows += length;
        next.count++;
        next.shape.longest = larger(next.shape.longest, length);
    }
    const stream *queue = runner->model->stream;
    next.shape.rows =
        work->inputs.tokens ? queue->ops->round_rows(queue->device, larger(rows, 1)) : 0;
    next.shape.texts = queue->ops->round_rows(queue->device, next.count);
    return next;
}

static void cut_batches(const predictor *runner, job *work) {
    for (size_t first = 0; first < work->count;) {
        const batch next = work->batches[work->batch_count++] = cut_batch(runner, work, first);
        work->capacity.rows = larger(work->capacity.rows, next.shape.rows);
        work->capacity.texts = larger(work->capacity.texts, next.shape.texts);
        first += next.count;
    }
}

static emo_status prepare_lane(const model *network, lane *way, batch_shape needed,
                               emo_error *error) {
    if (!way->stream)
        TRY(network->stream->ops->stream_new(network->stream->device, &way->stream, error));
    if (way->pass) {
        const batch_shape held = way->pass->capacity;
        if (held.rows >= needed.rows && held.texts >= needed.texts)
            return EMO_OK;
        needed.rows = larger(needed.rows, held.rows);
        needed.texts = larger(needed.texts, held.texts);
        pass_free(TAKE(way->pass));
    }
    return pass_new(network, way->stream, false, needed, &way->pass, error);
}

static emo_status run_batch(const model *network, lane *way, job *work, const batch *next,
                            emo_error *error) {
    TRY(prepare_lane(network, way, work->capacity, error));
    TRY(pass_load(way->pass, work->inputs, work->items + next->first, next->count, next->shape,
                  error));
    pass_forward(way->pass, NULL);
    const size_t width = model_output_width(&network->config);
    TRY(way->stream->ops->download(way->stream, work->out + next->first * width,
                                   way->pass->head.logits, next->count * width * sizeof(float),
                                   error));
    size_t done = 0;
#pragma omp atomic capture
    done = work->done += next->count;
    return progress_report(work->listener, work->stage, (double)done, (double)work->count, error);
}

/* Takes batches until none is left. A failure leaves none for the other lanes. */
static void run_lane(const model *network, lane *way, job *work) {
    emo_error error = {0};
    while (true) {
        size_t index = 0;
#pragma omp atomic capture
        index = work->next_batch++;
        if (index >= work->batch_count)
            return;
        const emo_status status = run_batch(network, way, work, &work->batches[index], &error);
        if (status == EMO_OK)
            continue;
#pragma omp atomic write
        work->next_batch = work->batch_count;
#pragma omp critical(emo_predictor)
        work->status = FAIL(work->error, status, "%s", error.message);
    }
}

emo_status predictor_run(predictor *runner, model_inputs inputs, const int32_t *items, size_t count,
                         float *out, const progress *listener, const char *stage,
                         emo_error *error) {
    AUTO_FREE int32_t *in_order = NULL;
    if (!items) {
        TRY_ALLOC(in_order, count, error);
        for (size_t i = 0; i < count; i++)
            in_order[i] = (int32_t)i;
    }
    AUTO_FREE batch *batches = NULL;
    TRY_ALLOC(batches, count, error);
    if (!model_reads_tokens(&runner->model->config))
        inputs.tokens = NULL;
    job work = {.inputs = inputs,
                .items = items ? items : in_order,
                .count = count,
                .out = out,
                .batches = batches,
                .listener = listener,
                .stage = stage,
                .error = error};
    cut_batches(runner, &work);
    /* With too few batches to go round, one stream that spreads each operation is quicker. */
    if (runner->side_lanes < 2 || work.batch_count < 2 * (size_t)runner->side_lanes) {
        run_lane(runner->model, &runner->lanes[0], &work);
    } else {
#pragma omp parallel num_threads(runner->side_lanes)
        run_lane(runner->model, &runner->lanes[1 + omp_get_thread_num()], &work);
    }
    return work.status;
}
