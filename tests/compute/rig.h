/* What the tests of the CPU's operations share. Its device memory is ordinary memory, so they use
 * exact-sized allocations, whose edges the sanitizers watch. */
#ifndef EMO_TESTS_COMPUTE_RIG_H
#define EMO_TESTS_COMPUTE_RIG_H

#include <math.h>

#include "base/random.h"
#include "compute/compute.h"
#include "compute/scalar.h"
#include "support/check.h"

typedef struct rig {
    const compute_ops *ops;
    device *device;
    stream *stream;
    precision precision;
    dtype type;
    rng random;
    step_values step;
    void *owned[512];
    size_t owned_count;
    uint64_t digest; /* of all that was compared */
} rig;

typedef struct rig_test {
    void (*check)(rig *);
    precision last;
} rig_test;

/* A cmocka test that runs `check` on every instruction set here, in each precision up to `last`, on
 * one thread and on three, and insists that the threads change no bit. */
#define RIG_TEST(check, last)                                                                      \
    {                                                                                              \
#check, on_every_rig, NULL, NULL, &(rig_test) {                                            \
            check, last                                                                            \
        }                                                                                          \
    }
void on_every_rig(void **state);

/* Zeroed, and freed after the test. */
void *rig_array(rig *, size_t count, size_t size);
/* Normal values that `type` holds exactly. */
double *random_values(rig *, dtype type, size_t count, double deviation);
void *stored(rig *, dtype, const double *values, size_t count);
/* Filled with NaN, so that a place that is never written shows. */
void *unwritten(rig *, dtype, size_t count);

/* `values` has one array for each spec. The caller frees the result. */
params *params_from(rig *, const param_spec *specs, int count, bool trainable,
                    double *const *values);
float *read_slot(rig *, params *, int index, param_slot, size_t count);

double mask_factor(const dropout *, size_t index);

/* Each value must be within a share of the expected values' largest: by default what rounding in
 * the rig's type explains. */
#define assert_values(r, kind, actual, expected, count)                                            \
    assert_within(r, kind, actual, expected, count, (r)->type == DTYPE_F32 ? 1e-5 : 1.2e-2)
#define assert_within(r, type, actual, expected, count, share)                                     \
    check_values(r, type, actual, expected, count, share, __FILE__, __LINE__)
void check_values(rig *, dtype, const void *actual, const double *expected, size_t count,
                  double share, const char *file, int line);

#endif
