/* Every parameter's gradient against finite differences, with dropout on and its masks fixed. */
#include <math.h>

#include "base/random.h"
#include "support/check.h"
#include "train/batches.h"
#include "train/toy.h"

/* Leaves the gradients in the model. */
static double loss_and_gradients(trainer *loop) {
    stream *queue = loop->model->stream;
    const head_config *head = &loop->model->config.head;
    const train_batch batch = batches_at(loop, 0);
    loss_totals totals[TOTALS] = {{0}};
    assert_ok(
        pass_load(loop->pass, loop->data.inputs, loop->items, batch.count, batch.shape, &error));
    objective_fill(head, &loop->data, loop->order, batch.count, batch.count,
                   loop->host_step->objective);
    queue->ops->upload(queue, loop->step, loop->host_step, step_bytes(loop));
    queue->ops->upload(queue, loop->totals, totals, sizeof totals);
    pass_forward(loop->pass, &loop->step->values);
    objective_apply(queue, head, &loop->data, batch.count, loop->step->objective, &loop->pass->head,
                    loop->totals);
    pass_backward(loop->pass, &loop->step->values);
    assert_ok(queue->ops->download(queue, totals, loop->totals, sizeof totals, &error));
    return (double)totals[TOTAL_TASKS].loss + totals[TOTAL_ADVERSARY].loss;
}

/* Adds `factor` times `direction` to a parameter; without a direction, noise of that size. */
static void move(const model *network, int index, const float *direction, double factor) {
    AUTO_FREE float *values = NULL;
    assert_ok(model_read_param(network, index, SLOT_VALUE, &values, &error));
    rng random = rng_derive(1, "noise", index);
    for (size_t i = 0; i < model_param_size(network, index); i++)
        values[i] += (float)(factor * (direction ? direction[i] : rng_normal(&random)));
    network->stream->ops->params_write(network->stream, network->params, index, SLOT_VALUE, values);
}

static void check_gradients(const toy *corpus, model_config config, double step) {
    AUTO(model) network = toy_model(corpus, config, PRECISION_FP32, true);
    AUTO(trainer) loop = NULL;
    assert_ok(trainer_new(network, &corpus->data, &corpus->recipe, &loop, &error));
    batches_order(loop, 0);
    /* A reversal of +1 makes the update the gradient of the two losses' sum. */
    loop->host_step->values = (step_values){.dropout_key = 77, .reversal = 1};
    for (int index = 0; index < network->param_count; index++)
        move(network, index, NULL, 0.15);

    for (int index = 0; index < network->param_count; index++) {
        loss_and_gradients(loop);
        AUTO_FREE float *gradient = NULL;
        assert_ok(model_read_param(network, index, SLOT_GRADIENT, &gradient, &error));
        double norm = 0;
        for (size_t i = 0; i < model_param_size(network, index); i++)
            norm = hypot(norm, gradient[i]);
        assert_true(norm > 1e-3);
        move(network, index, gradient, step / norm);
        const double above = loss_and_gradients(loop);
        move(network, index, gradient, -2 * step / norm);
        const double below = loss_and_gradients(loop);
        move(network, index, gradient, step / norm);
        assert_near((above - below) / (2 * step), norm, 5e-7 / step + 2e-3 * norm);
    }
}

static void an_encoder_matches_finite_differences(void **state) {
    check_gradients(*state, toy_config(true, true), 5e-3);
}

/* ReLU and the maximum have kinks, which only a short step stays clear of. */
static void a_cnn_matches_finite_differences(void **state) {
    model_config config = toy_config(false, true);
    config.cnn = (cnn_config){.filters = 10, .vocabulary = 40, .width = 12};
    check_gradients(*state, config, 2e-4);
}

static void a_bag_of_words_matches_finite_differences(void **state) {
    toy weighted = *(const toy *)*state;
    const size_t count = weighted.texts.starts[TOY_ROWS];
    AUTO_FREE float *weights = array_new(count, sizeof *weights);
    rng random = rng_derive(1, "weights", 0);
    for (size_t i = 0; i < count; i++)
        weights[i] = (float)rng_uniform(&random);
    weighted.data.inputs.weights = weights;
    model_config config = toy_config(false, true);
    config.bag = (bag_config){.vocabulary = 40, .width = 5};
    config.head.hidden_count = 0;
    check_gradients(&weighted, config, 5e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_encoder_matches_finite_differences),
        cmocka_unit_test(a_cnn_matches_finite_differences),
        cmocka_unit_test(a_bag_of_words_matches_finite_differences),
    };
    return cmocka_run_group_tests(tests, toy_new, toy_free);
}
