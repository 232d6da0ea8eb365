/* Setting a trainer up, and taking it down. */
#include "train/batches.h"

static emo_status start_at_prior(const trainer *loop, emo_error *error) {
    const model *network = loop->model;
    AUTO_FREE float *bias = NULL;
    TRY_ALLOC(bias, network->config.head.outputs, error);
    objective_prior(&loop->data, bias);
    network->stream->ops->params_write(network->stream, network->params,
                                       model_module(network, MODULE_OUTPUT, 0).bias, SLOT_VALUE,
                                       bias);
    return EMO_OK;
}

static emo_status prepare_steps(trainer *loop, emo_error *error) {
    stream *queue = loop->model->stream;
    TRY_ALLOC(loop->order, loop->data.train_count, error);
    TRY_ALLOC(loop->items, loop->data.train_count, error);
    TRY(pass_new(loop->model, queue, true, batches_capacity(loop), &loop->pass, error));
    loop->host_step = array_new(step_bytes(loop), 1);
    loop->step = queue->ops->allocate(queue, step_bytes(loop));
    loop->totals = queue->ops->allocate(queue, TOTALS * sizeof *loop->totals);
    if (!loop->host_step || !loop->step || !loop->totals)
        return FAIL_MEMORY(error, "a batch's labels");
    return EMO_OK;
}

static emo_status prepare_validation(trainer *loop, emo_error *error) {
    const size_t count = loop->data.validation_count;
    TRY_ALLOC(loop->validation_items, count, error);
    TRY_ALLOC(loop->validation_logits, count * loop->model->config.head.outputs, error);
    batches_find_inputs(&loop->data, loop->data.validation_rows, count, loop->validation_items);
    return predictor_new(loop->model, false, &loop->validator, error);
}

emo_status trainer_new(model *network, const train_data *data, const train_recipe *recipe,
                       trainer **out, emo_error *error) {
    if (data->train_count == 0)
        return FAIL(error, EMO_BAD_INPUT, "no rows are left to train on");
    if (recipe->epochs < 1 || recipe->epochs > MAX_EPOCHS || recipe->batch_size < 1)
        return FAIL(error, EMO_BAD_INPUT,
                    "training needs 1 to %d epochs and a batch of at least 1, not %d and %d",
                    MAX_EPOCHS, recipe->epochs, recipe->batch_size);
    AUTO(trainer) loop = NULL;
    TRY_ALLOC(loop, 1, error);
    *loop = (trainer){.model = network, .data = *data, .recipe = *recipe, .at.best_epoch = -1};
    if (!model_reads_tokens(&network->config))
        loop->data.inputs.tokens = NULL;
    if ((size_t)recipe->batch_size > data->train_count)
        loop->recipe.batch_size = (int)data->train_count;
    loop->epoch_steps = (data->train_count - 1) / loop->recipe.batch_size + 1;
    TRY_ALLOC(loop->history, recipe->epochs, error);
    TRY(prepare_steps(loop, error));
    TRY(prepare_validation(loop, error));
    if (recipe->start_at_prior && network->output_is_new)
        TRY(start_at_prior(loop, error));
    *out = TAKE(loop);
    return EMO_OK;
}

void trainer_free(trainer *loop) {
    if (!loop)
        return;
    stream *queue = loop->model->stream;
    if (loop->snapshot)
        fclose(loop->snapshot);
    predictor_free(loop->validator);
    pass_free(loop->pass);
    queue->ops->release(queue, loop->step);
    queue->ops->release(queue, loop->totals);
    free(loop->host_step);
    free(loop->order);
    free(loop->items);
    free(loop->history);
    free(loop->validation_items);
    free(loop->validation_logits);
    free(loop);
}

train_report trainer_report(const trainer *loop) {
    return (train_report){.epochs = (int)loop->at.epochs,
                          .best_epoch = larger((int)loop->at.best_epoch, 0),
                          .steps = loop->at.steps,
                          .tokens = loop->at.tokens,
                          .seconds = loop->at.seconds,
                          .diverged = loop->diverged,
                          .history = loop->history};
}
