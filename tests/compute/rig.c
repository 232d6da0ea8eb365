#include "compute/rig.h"

#include <omp.h>

static uint64_t run_once(void (*test)(rig *), device *place, precision kind, int threads) {
    rig r = {.ops = place->ops,
             .device = place,
             .precision = kind,
             .type = place->ops->activation_type(place, kind),
             .random = rng_derive(1, "operations", 0),
             .step.dropout_key = 77};
    omp_set_num_threads(threads);
    assert_ok(r.ops->stream_new(place, &r.stream, &error));
    test(&r);
    assert_ok(r.ops->finish(r.stream, &error));
    stream_free(r.stream);
    while (r.owned_count)
        free(r.owned[--r.owned_count]);
    return r.digest;
}

void on_every_rig(void **state) {
    const rig_test *test = *state;
    const char *caps[] = {
        "ALL", "SSE41", "AVX2", "AVX2_VNNI", "AVX512_CORE", "AVX512_CORE_VNNI", "AVX512_CORE_BF16"};
    device previous = {0};
    /* oneDNN reads its cap only once, so its uncapped turn comes first. */
    for (size_t i = 0; i < COUNT_OF(caps); i++) {
        AUTO(device) place = NULL;
        setenv("ONEDNN_MAX_CPU_ISA", caps[i], 1);
        setenv("EMOTOPIC_PRODUCTS", i == 0 ? "onednn" : "tile", 1);
        assert_ok(cpu_device_new(&place, &error));
        if (strcmp(place->name, previous.name) == 0)
            continue;
        previous = *place;
        for (precision kind = PRECISION_FP32; kind <= test->last; kind++)
            if (kind != PRECISION_INT8 || place->ops->supports(place, kind))
                assert_int_equal(run_once(test->check, place, kind, 1),
                                 run_once(test->check, place, kind, 3));
    }
}

void *rig_array(rig *r, size_t count, size_t size) {
    assert_true(r->owned_count < COUNT_OF(r->owned));
    return r->owned[r->owned_count++] = array_new(count, size);
}

/* A sum of three uniform values is near enough to normal, and much quicker to draw. */
double *random_values(rig *r, dtype type, size_t count, double deviation) {
    double *values = rig_array(r, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        const double sum =
            rng_uniform(&r->random) + rng_uniform(&r->random) + rng_uniform(&r->random);
        const float value = (float)((2 * sum - 3) * deviation);
        values[i] = type == DTYPE_F32 ? value : bf16_to_float(float_to_bf16(value));
    }
    return values;
}

void *stored(rig *r, dtype type, const double *values, size_t count) {
    void *array = rig_array(r, count, dtype_size(type));
    for (size_t i = 0; i < count; i++) {
        if (type == DTYPE_F32)
            ((float *)array)[i] = (float)values[i];
        else
            ((uint16_t *)array)[i] = float_to_bf16((float)values[i]);
    }
    return array;
}

void *unwritten(rig *r, dtype type, size_t count) {
    return memset(rig_array(r, count, dtype_size(type)), 0xFF, count * dtype_size(type));
}

params *params_from(rig *r, const param_spec *specs, int count, bool trainable,
                    double *const *values) {
    params *set = NULL;
    assert_ok(r->ops->params_new(r->stream, specs, count, trainable, &set, &error));
    for (int i = 0; i < count; i++)
        r->ops->params_write(
            r->stream, set, i, SLOT_VALUE,
            stored(r, DTYPE_F32, values[i], (size_t)specs[i].rows * specs[i].columns));
    return set;
}

float *read_slot(rig *r, params *set, int index, param_slot slot, size_t count) {
    float *values = unwritten(r, DTYPE_F32, count);
    assert_ok(r->ops->params_read(r->stream, set, index, slot, values, &error));
    return values;
}

double mask_factor(const dropout *site, size_t index) {
    if (site->rate == 0)
        return 1;
    return dropout_factor(dropout_mask_of(site->step->dropout_key, site->site, site->rate),
                          (uint32_t)index);
}

void check_values(rig *r, dtype type, const void *actual, const double *expected, size_t count,
                  double share, const char *file, int line) {
    double largest = 1e-2;
    for (size_t i = 0; i < count; i++)
        largest = fabs(expected[i]) > largest ? fabs(expected[i]) : largest;
    for (size_t i = 0; i < count; i++) {
        const float value = type == DTYPE_F32 ? ((const float *)actual)[i]
                                              : bf16_to_float(((const uint16_t *)actual)[i]);
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        r->digest = r->digest * 1000003 + bits;
        if (fabs(value - expected[i]) <= share * largest)
            continue;
        print_error("%s, precision %d: value %zu of %zu\n", r->device->name, r->precision, i,
                    count);
        check_near(value, expected[i], share * largest, file, line);
    }
}
