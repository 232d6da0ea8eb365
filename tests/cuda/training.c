/* Twenty steps of the real training loop: against the CPU, replayed and direct, side by side, and
 * moved between devices half-way. */
#include <string.h>

#include "rig.h"
#include "train/trainer.h"

enum { LABELS = 3, TOPICS = 2, WORDS = 40, EPOCHS = 10, HALF_WAY = 10, SIDE_BY_SIDE = 3 };

typedef struct fit {
    encoder_config encoder;
    int batch, longest; /* an epoch has two batches */
    float learning_rate;
    FILE *save_to, *load_from;
} fit;

static const fit tiny = {{2, 32, 1, 48, WORDS, 32, 1, 2, 1e-5F, .1F, .1F, .1F, POOLING_FIRST},
                         .batch = 3,
                         .longest = 18,
                         .learning_rate = 2e-3F};
static const fit wide = {{3, 768, 12, 3072, WORDS, 64, 1, 2, 1e-5F, .1F, .1F, .1F, POOLING_FIRST},
                         .batch = 16,
                         .longest = 54,
                         .learning_rate = 2e-5F};

/* A text's label sets which words it has, so that the loss falls. */
static token_list *draw_texts(rig *r, size_t count, int longest) {
    token_list *texts = host_array(1, sizeof *texts);
    *texts = (token_list){count, host_array(count + 1, sizeof(size_t)),
                          host_array(count * longest, sizeof(int32_t))};
    for (size_t t = 0; t < count; t++) {
        texts->starts[t + 1] = texts->starts[t] + 2 + rng_below(&r->random, longest - 1);
        for (size_t i = texts->starts[t]; i < texts->starts[t + 1]; i++)
            texts->ids[i] = (int32_t)(2 + t % LABELS * 8 + rng_below(&r->random, 16));
    }
    return texts;
}

static emo_status save_half_way(void *file, trainer *loop, emo_error *error) {
    const bool due = trainer_report(loop).steps == HALF_WAY && ftell(file) == 0;
    return due ? trainer_save(loop, file, error) : EMO_OK;
}

static void keep_outcome(rig *r, const model *network, const trainer *loop, model_inputs inputs) {
    float *losses = keep_host(r, "losses", EPOCHS);
    for (int epoch = 0; epoch < EPOCHS; epoch++)
        losses[epoch] = (float)trainer_report(loop).history[epoch].train_loss;
    AUTO(predictor) runner = NULL;
    const size_t count = inputs.tokens->texts;
    float *logits = keep_host(r, "logits", count * LABELS);
    MUST(predictor_new(network, false, &runner, &error));
    MUST(predictor_run(runner, inputs, NULL, count, logits, NULL, "", &error));
}

static void run_fit(rig *r, const void *variant) {
    const fit *f = variant;
    const size_t count = 2 * (size_t)f->batch;
    AUTO(token_list) texts = draw_texts(r, count, f->longest);
    AUTO_FREE float *labels = host_array(count * LABELS, sizeof *labels);
    AUTO_FREE int32_t *rows = host_array(count, sizeof *rows);
    AUTO_FREE int32_t *topics = host_array(count, sizeof *topics);
    for (size_t i = 0; i < count; i++) {
        labels[i * LABELS + i % LABELS] = 1;
        rows[i] = (int32_t)i;
        topics[i] = (int32_t)(i % TOPICS);
    }
    const head_config head = {LABELS, .1F, 1, {{f->encoder.width, ACTIVATION_TANH, .1F}}, TOPICS};
    const model_setup setup = {{f->encoder, .head = head}, r->precision, .trainable = true};
    const train_data data = {.inputs.tokens = texts,
                             .target_count = 1,
                             .targets = {{TASK_SINGLE, LABELS, labels, 1, NULL}},
                             .topics = topics,
                             .train_rows = rows,
                             .train_count = count};
    const train_recipe recipe = {
        EPOCHS,        f->batch,     .learning_rate = f->learning_rate, .weight_decay = .1F,
        .max_norm = 1, .lambda = .1F};
    const train_hooks hooks = {.checkpoint = save_half_way, .context = f->save_to};
    AUTO(model) network = NULL;
    AUTO(trainer) loop = NULL;
    MUST(model_new(r->stream, &setup, &network, &error));
    MUST(trainer_new(network, &data, &recipe, &loop, &error));
    if (f->load_from) {
        rewind(f->load_from);
        MUST(trainer_load(loop, f->load_from, &error));
    }
    MUST(trainer_run(loop, f->save_to ? &hooks : NULL, &error));
    keep_outcome(r, network, loop, data.inputs);
}

static void judge_pair(checker *c, const char *name, const rig *expected, const rig *actual,
                       double tolerance) {
    const char *worst;
    const double error = difference(expected, actual, &worst);
    judge(c, name, worst, error, tolerance);
}

static void run_directly(stream *queue, uint64_t key, void (*work)(void *), void *context) {
    (void)queue, (void)key;
    work(context);
}

static void check_replay(checker *c, const fit *f, const rig *replayed) {
    compute_ops direct = *c->card->ops;
    direct.replay = run_directly;
    AUTO(rig) r = rig_new(c->card, PRECISION_BF16);
    r->stream->ops = &direct;
    run_fit(r, f);
    judge_pair(c, "direct steps equal replayed ones", replayed, r, 0);
}

/* Each thread sets up, captures and frees while the others do. */
static void check_side_by_side(checker *c, const fit *f, const rig *alone) {
#pragma omp parallel num_threads(SIDE_BY_SIDE)
    for (int round = 0; round < (c->large ? 4 : 1); round++) {
        AUTO(rig) r = rig_new(c->card, PRECISION_BF16);
        run_fit(r, f);
#pragma omp critical
        judge_pair(c, "a fit beside others equals one alone", alone, r, 0);
    }
}

static rig *fit_on(device *place, fit f, FILE *save_to, FILE *load_from) {
    rig *r = rig_new(place, PRECISION_BF16);
    f.save_to = save_to;
    f.load_from = load_from;
    run_fit(r, &f);
    return r;
}

static void check_fit(checker *c, const char *name, const fit *f) {
    /* Rounding errors grow from step to step. */
    const tolerances drift = {50 * ONE_OPERATION.fp32, 2 * ONE_OPERATION.bf16};
    compare(c, name, run_fit, f, drift);
    FILE *of_card = present(tmpfile()), *of_cpu = present(tmpfile());
    AUTO(rig) card = fit_on(c->card, *f, of_card, NULL);
    AUTO(rig) cpu = fit_on(c->cpu, *f, of_cpu, NULL);
    AUTO(rig) resumed = fit_on(c->card, *f, NULL, of_card);
    AUTO(rig) to_cpu = fit_on(c->cpu, *f, NULL, of_card);
    AUTO(rig) to_card = fit_on(c->card, *f, NULL, of_cpu);
    fclose(of_card);
    fclose(of_cpu);
    const float *losses = card->results[0].values;
    judge(c, "the last loss, as a share of the first", "", losses[EPOCHS - 1] / losses[0], 0.9);
    judge_pair(c, "a resumed fit equals an unbroken one", card, resumed, 0);
    judge_pair(c, "a checkpoint moves from the card to the CPU", card, to_cpu, drift.bf16);
    judge_pair(c, "a checkpoint moves from the CPU to the card", cpu, to_card, drift.bf16);
    check_replay(c, f, card);
    check_side_by_side(c, f, card);
}

void check_training(checker *c) {
    check_fit(c, "20 steps of a tiny encoder", &tiny);
    if (c->large)
        check_fit(c, "20 steps of an encoder of width 768", &wide);
}
