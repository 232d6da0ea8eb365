#include <math.h>

#include "model/scores.h"
#include "support/check.h"
#include "train/toy.h"

enum { MANY = 3000 };

/* Alone, in one batch, or spread over the threads with thousands of others. */
static void an_answer_does_not_depend_on_the_batch(void **state) {
    const toy *corpus = *state;
    /* The order of real sums may follow the batch's size; sums of integers are exact. */
    const double tolerance[] = {1e-5, 0.05, 0};
    int32_t items[MANY];
    for (int i = 0; i < MANY; i++)
        items[i] = i * 7 % TOY_ROWS;
    for (int trial = 0; trial < 9; trial++) {
        const precision kind = trial / 3;
        if (!corpus->device->ops->supports(corpus->device, kind))
            continue;
        model_config config = {.encoder = toy_config(true, false).encoder};
        config.encoder.pooling = trial % 3;
        const int width = model_output_width(&config);
        AUTO(model) network = toy_model(corpus, config, kind, false);
        AUTO(predictor) runner = NULL;
        AUTO_FREE float *alone = array_new(TOY_ROWS, width * sizeof(float));
        AUTO_FREE float *many = array_new(MANY, width * sizeof(float));
        assert_ok(predictor_new(network, true, &runner, &error));
        for (int row = 0; row < TOY_ROWS; row++)
            assert_ok(predictor_run(runner, corpus->data.inputs, &row, 1, alone + row * width, NULL,
                                    "", &error));
        assert_ok(predictor_run(runner, corpus->data.inputs, items, MANY, many, NULL, "", &error));
        for (int i = 0; i < MANY * width; i++)
            assert_near(many[i], alone[items[i / width] * width + i % width], tolerance[kind]);
        assert_true(fabsf(alone[0]) > 1e-4F);
    }
}

static void tokens_that_the_encoder_lacks_are_refused(void **state) {
    const toy *corpus = *state;
    AUTO(model) network = toy_model(corpus, toy_config(true, false), PRECISION_FP32, false);
    AUTO(predictor) runner = NULL;
    assert_ok(predictor_new(network, true, &runner, &error));
    int32_t ids[30] = {0, 4000};
    size_t starts[] = {0, 2};
    const model_inputs inputs = {.tokens = &(token_list){1, starts, ids}};
    float out[TOY_LABELS + 1];
    assert_fails(predictor_run(runner, inputs, NULL, 1, out, NULL, "", &error), EMO_BAD_INPUT,
                 "token 4000");
    starts[1] = COUNT_OF(ids);
    assert_fails(predictor_run(runner, inputs, NULL, 1, out, NULL, "", &error), EMO_BAD_INPUT,
                 "at most 20");
}

static void scores_are_tempered_probabilities(void **state) {
    (void)state;
    float single[] = {1000, 1000 + 2 * logf(3)}, multi[] = {0, 2 * logf(3)};
    logits_to_scores(TASK_SINGLE, single, 2, 2);
    logits_to_scores(TASK_MULTI, multi, 2, 2);
    assert_near(single[1], 0.75, 1e-4);
    assert_near(multi[0], 0.5, 1e-6);
    assert_near(multi[1], 0.75, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_answer_does_not_depend_on_the_batch),
        cmocka_unit_test(tokens_that_the_encoder_lacks_are_refused),
        cmocka_unit_test(scores_are_tempered_probabilities),
    };
    return cmocka_run_group_tests(tests, toy_new, toy_free);
}
