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

static float *downloaded(const toy *corpus, const float *memory, size_t count) {
    float *values = array_new(count, sizeof *values);
    assert_ok(corpus->stream->ops->download(corpus->stream, values, memory, count * sizeof *values,
                                            &error));
    return values;
}

static double cross_entropy_of(const float *logits, const float *offsets, int count, int truth) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += exp((double)logits[i] + offsets[i]);
    return log(sum) - logits[truth] - offsets[truth];
}

/* From the logits of a step without them, which has the same dropout. */
static void weights_and_offsets_give_the_losses_of_their_definition(void **state) {
    enum { OUTPUTS = TOY_LABELS + 1, BATCH = 8 };
    toy fixed = *(const toy *)*state;
    float weights[TOY_ROWS][OUTPUTS], offsets[TOY_ROWS][OUTPUTS], told[TOY_ROWS][TOY_TOPICS];
    rng random = rng_derive(1, "offsets", 0);
    for (int row = 0; row < TOY_ROWS; row++)
        for (int i = 0; i < OUTPUTS; i++) {
            weights[row][i] = i < TOY_LABELS ? 0.5F + (float)(row % 3) : (float)(row % 2);
            offsets[row][i] = (float)rng_normal(&random);
            told[row][i % TOY_TOPICS] = (float)rng_normal(&random);
        }
    AUTO(model) network = toy_model(&fixed, toy_config(false, true), PRECISION_FP32, true);
    AUTO(trainer) plain = NULL;
    AUTO(trainer) loop = NULL;
    assert_ok(trainer_new(network, &fixed.data, &fixed.recipe, &plain, &error));
    fixed.data.row_weights = weights[0];
    fixed.data.offsets = offsets[0];
    fixed.data.topic_offsets = told[0];
    assert_ok(trainer_new(network, &fixed.data, &fixed.recipe, &loop, &error));
    batches_order(plain, 0);
    batches_order(loop, 0);
    loss_and_gradients(plain);
    AUTO_FREE float *logits = downloaded(&fixed, plain->pass->head.logits, BATCH * OUTPUTS);
    AUTO_FREE float *guesses =
        downloaded(&fixed, plain->pass->head.topic_logits, BATCH * TOY_TOPICS);
    double sum = 0;
    for (int i = 0; i < BATCH; i++) {
        const int row = loop->order[i], label = (int)(2 * fixed.ratings[row]);
        const double miss =
            logits[i * OUTPUTS + TOY_LABELS] + offsets[row][TOY_LABELS] - fixed.ratings[row];
        sum += weights[row][0] *
               cross_entropy_of(logits + i * OUTPUTS, offsets[row], TOY_LABELS, label);
        sum += fixed.data.targets[1].weight * weights[row][TOY_LABELS] * miss * miss;
        sum += cross_entropy_of(guesses + i * TOY_TOPICS, told[row], TOY_TOPICS, fixed.topics[row]);
    }
    assert_near(loss_and_gradients(loop), sum / BATCH, 1e-5);
    check_gradients(&fixed, toy_config(false, true), 5e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_encoder_matches_finite_differences),
        cmocka_unit_test(a_cnn_matches_finite_differences),
        cmocka_unit_test(a_bag_of_words_matches_finite_differences),
        cmocka_unit_test(weights_and_offsets_give_the_losses_of_their_definition),
    };
    return cmocka_run_group_tests(tests, toy_new, toy_free);
}
