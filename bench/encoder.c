/* Times the numeric core alone, on random weights and texts of log-normal length.
 *
 *   bench_encoder train|predict|embed [NAME=VALUE ...]
 *
 * Prints one JSON object. `fits` above 1 trains that many models side by side, as a study does.
 * `warm_up=1` runs one untimed fit first, which loads a card's kernels. */
#include <math.h>
#include <string.h>

#include "base/random.h"
#include "compute/device.h"
#include "train/trainer.h"

enum { LABELS = 7, USED_WORDS = 9000 };

typedef struct bench {
    device *device;
    model_setup setup;
    int batch, epochs, fits;
    token_list *texts;
} bench;

static const char *argument(char **arguments, const char *name, const char *fallback) {
    const size_t length = strlen(name);
    for (; *arguments; arguments++)
        if (strncmp(*arguments, name, length) == 0 && (*arguments)[length] == '=')
            return *arguments + length + 1;
    return fallback;
}

static double number(char **arguments, const char *name, const char *fallback) {
    return strtod(argument(arguments, name, fallback), NULL);
}

static emo_status draw_texts(token_list *texts, double mean, double spread, emo_error *error) {
    rng random = rng_derive(1, "texts", 0);
    TRY_ALLOC(texts->starts, texts->texts + 1, error);
    for (size_t t = 0; t < texts->texts; t++) {
        const double length = mean * exp(spread * rng_normal(&random) - spread * spread / 2);
        texts->starts[t + 1] = texts->starts[t] + (size_t)fmin(fmax(round(length), 3), 512);
    }
    TRY_ALLOC(texts->ids, texts->starts[texts->texts], error);
    for (size_t i = 0; i < texts->starts[texts->texts]; i++)
        texts->ids[i] = 4 + (int32_t)rng_below(&random, USED_WORDS);
    return EMO_OK;
}

static model_config config_of(const char *name, bool classifier) {
    const encoder_config base = {12, 768, 12, 3072, 50265, 514, 1, 2, 1e-5F, .1F, .1F, .1F, 0};
    const encoder_config minilm = {6, 384, 12, 1536, 30522, 512, 2, 0, 1e-12F, .1F, .1F, .1F, 0};
    model_config config = {.encoder = strcmp(name, "minilm") == 0 ? minilm : base};
    config.encoder.pooling = classifier ? POOLING_FIRST : POOLING_MEAN;
    if (classifier)
        config.head =
            (head_config){LABELS, 0.1F, 1, {{config.encoder.width, ACTIVATION_TANH, 0.1F}}, 0};
    return config;
}

/* One fit from nothing, with its set-up; `step_seconds` leaves the set-up out. */
static emo_status fit(const bench *b, double *step_seconds, emo_error *error) {
    const size_t count = b->texts->texts;
    AUTO_FREE float *labels = NULL;
    AUTO_FREE int32_t *rows = NULL;
    TRY_ALLOC(labels, count * LABELS, error);
    TRY_ALLOC(rows, count, error);
    for (size_t r = 0; r < count; r++) {
        labels[r * LABELS + r % LABELS] = 1;
        rows[r] = (int32_t)r;
    }
    const train_data data = {.inputs.tokens = b->texts,
                             .target_count = 1,
                             .targets = {{TASK_SINGLE, LABELS, labels, 1, NULL}},
                             .train_rows = rows,
                             .train_count = count};
    const train_recipe recipe = {.epochs = b->epochs,
                                 .batch_size = b->batch,
                                 .learning_rate = 2e-5F,
                                 .weight_decay = 0.01F,
                                 .max_norm = 1};
    AUTO(stream) queue = NULL;
    AUTO(model) network = NULL;
    AUTO(trainer) loop = NULL;
    TRY(b->device->ops->stream_new(b->device, &queue, error));
    TRY(model_new(queue, &b->setup, &network, error));
    TRY(trainer_new(network, &data, &recipe, &loop, error));
#pragma omp barrier
    TRY(trainer_run(loop, NULL, error));
    *step_seconds = trainer_report(loop).seconds;
    return EMO_OK;
}

static emo_status time_training(const bench *b, double *seconds, emo_error *error) {
    if (b->fits == 1)
        return fit(b, seconds, error);
#pragma omp parallel num_threads(b->fits)
    {
        double own = 0;
        emo_error failure;
        if (fit(b, &own, &failure) != EMO_OK) {
            fprintf(stderr, "%s\n", failure.message);
            _Exit(1);
        }
#pragma omp critical
        *seconds = fmax(*seconds, own);
    }
    return EMO_OK;
}

/* One run warms up, and `epochs` more are timed. */
static emo_status time_inference(const bench *b, double *seconds, emo_error *error) {
    AUTO(stream) queue = NULL;
    AUTO(model) network = NULL;
    AUTO(predictor) runner = NULL;
    AUTO_FREE float *out = NULL;
    TRY_ALLOC(out, b->texts->texts * model_output_width(&b->setup.config), error);
    TRY(b->device->ops->stream_new(b->device, &queue, error));
    TRY(model_new(queue, &b->setup, &network, error));
    TRY(predictor_new(network, true, &runner, error));
    for (int epoch = 0; epoch <= b->epochs; epoch++) {
        const double start = clock_seconds();
        TRY(predictor_run(runner, (model_inputs){.tokens = b->texts}, NULL, b->texts->texts, out,
                          NULL, "", error));
        *seconds += epoch ? clock_seconds() - start : 0;
    }
    return EMO_OK;
}

static emo_status measure(const char *mode, char **arguments, emo_error *error) {
    const bool training = strcmp(mode, "train") == 0;
    AUTO(device) place = NULL;
    AUTO(token_list) texts = NULL;
    TRY(device_open(argument(arguments, "device", "cpu"), NULL, NULL, &place, error));
    TRY_ALLOC(texts, 1, error);
    texts->texts = (size_t)number(arguments, "texts", "320");
    TRY(draw_texts(texts, number(arguments, "length", "27"), number(arguments, "spread", "0.55"),
                   error));
    bench b = {.device = place,
               .setup = {.config = config_of(argument(arguments, "model", "base"),
                                             strcmp(mode, "embed") != 0),
                         .trainable = training,
                         .texts = texts},
               .batch = (int)number(arguments, "batch", "16"),
               .epochs = (int)number(arguments, "epochs", "1"),
               .fits = training ? (int)number(arguments, "fits", "1") : 1,
               .texts = texts};
    TRY(device_precision(place, argument(arguments, "precision", "auto"), &b.setup.precision,
                         error));
    double seconds = 0, unused = 0;
    if (training && number(arguments, "warm_up", "0"))
        TRY(fit(&b, &unused, error));
    TRY(training ? time_training(&b, &seconds, error) : time_inference(&b, &seconds, error));
    const double tokens = (double)texts->starts[texts->texts] * b.epochs * b.fits;
    printf(
        "{\"device\": \"%s\", \"tokens\": %.0f, \"seconds\": %.4f, \"tokens_per_second\": %.0f}\n",
        place->name, tokens, seconds, tokens / seconds);
    return EMO_OK;
}

int main(int count, char **arguments) {
    if (count < 2) {
        fputs(
            "usage: bench_encoder train|predict|embed [model=base|minilm] [precision=auto]\n"
            "  [device=cpu] [texts=320] [length=27] [spread=0.55] [batch=16] [epochs=1] [fits=1]\n"
            "  [warm_up=0]\n",
            stderr);
        return 2;
    }
    emo_error error;
    if (measure(arguments[1], arguments + 2, &error) == EMO_OK)
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
