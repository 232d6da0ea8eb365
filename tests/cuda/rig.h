/* A scenario does the same seeded work on any device and keeps its results. The rig runs it on the
 * CPU and on the card, and compares. */
#ifndef EMO_TESTS_CUDA_RIG_H
#define EMO_TESTS_CUDA_RIG_H

#include "base/random.h"
#include "compute/compute.h"

enum { MOST_RESULTS = 64, MOST_BUFFERS = 32 };

typedef struct outcome {
    const char *name;
    size_t count;
    float *values;
} outcome;

typedef struct rig {
    stream *stream;
    const compute_ops *ops;
    precision precision;
    dtype type;
    rng random;
    params *params;
    const param_spec *specs;
    int buffer_count, result_count;
    void *buffers[MOST_BUFFERS];
    outcome results[MOST_RESULTS];
} rig;

typedef void scenario(rig *, const void *variant);

typedef struct checker {
    device *cpu, *card;
    bool large; /* also take the sizes of real models */
    int checks, failures;
} checker;

/* Ends the program if `call`, which may use `&error`, fails. */
#define MUST(call)                                                                                 \
    do {                                                                                           \
        emo_error error;                                                                           \
        must((call), &error);                                                                      \
    } while (0)
void must(emo_status status, const emo_error *error);
void *present(void *pointer); /* ends the program on NULL */
void *host_array(size_t count, size_t size);

rig *rig_new(device *place, precision kind);
void rig_free(rig *r);
DEFINE_AUTO(rig)

/* Device memory, released with the rig. */
void *copy_of(rig *r, const void *host, size_t bytes);
void *normal_values(rig *r, dtype type, size_t count);
void *poisoned(rig *r, dtype type, size_t count);
dropout some_dropout(rig *r, float rate);

/* Matrices get a spread that keeps activations near 1. `specs` must outlive their use. */
params *random_params(rig *r, const param_spec *specs, int count, bool trainable);
void write_random(rig *r, int index, param_slot slot, float spread);

float *keep_host(rig *r, const char *name, size_t count); /* for the caller to fill */
void keep(rig *r, const char *name, dtype type, const void *memory, size_t count);
void keep_param(rig *r, const char *name, int index, param_slot slot);

/* The largest relative error of any result; with equal bits, 0. */
double difference(const rig *expected, const rig *actual, const char **worst);

/* Prints a line, and counts a failure unless `error` is at most `tolerance`. */
void judge(checker *c, const char *name, const char *detail, double error, double tolerance);

typedef struct tolerances {
    double fp32, bf16;
} tolerances;

/* TF32 would be 0.0003 off, and so fail as fp32. bf16 has 8 bits: two devices that round
 * differently are 0.008 apart, and a result may be rounded twice on its way. */
#define ONE_OPERATION ((tolerances){2e-5, 1.6e-2})

/* In both precisions: the card must agree with the CPU, and repeat its own bits. */
void compare(checker *c, const char *name, scenario *run, const void *variant, tolerances allowed);

void check_shortage(checker *c);
void check_operations(checker *c);
void check_training(checker *c);

#endif
